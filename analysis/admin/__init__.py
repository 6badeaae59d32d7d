from analysis.admin import correction_maps, saliencies  # noqa: F401
