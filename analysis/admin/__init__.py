from analysis.admin import (  # noqa: F401
    correction_maps,
    power,
    results,
    saliencies,
)
