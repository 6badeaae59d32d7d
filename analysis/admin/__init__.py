from analysis.admin import correction_maps, power, saliencies  # noqa: F401
from analysis.admin import results  # noqa: F401
