"""The word-rating studies of Schuff et al. (2022): from a ratings table to a report and a model."""
