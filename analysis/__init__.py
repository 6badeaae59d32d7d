"""Fits, reports, saliencies, correction maps and power planning."""
