"""The one renderer of heatmaps, bars and bias maps: for participants, reports, files and notebooks."""

from explainee.display.pictures import Picture, bars, bias_map, heatmap
from explainee.display.style import FONT_FILE, stylesheet

__all__ = ["FONT_FILE", "Picture", "bars", "bias_map", "heatmap", "stylesheet"]
