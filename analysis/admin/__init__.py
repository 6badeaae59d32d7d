from analysis.admin import (  # noqa: F401
    correction_maps,
    power,
    power_page,
    results,
    saliencies,
)
