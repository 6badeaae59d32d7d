"""The task of rating one word of a heatmap, a corrected heatmap or a bar chart."""
