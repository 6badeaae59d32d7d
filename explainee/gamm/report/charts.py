"""All of a fit's figures, by the section of the report that shows them."""

from typing import TYPE_CHECKING

from explainee.gamm.report import check_charts, effect_charts
from explainee.gamm.report.canvas import Chart, mark_simulated

if TYPE_CHECKING:
    from explainee.gamm.result import Fit


def all_charts(fit: "Fit") -> dict[str, list[Chart]]:
    sections = {
        "effects": list(effect_charts.partial_effects(fit)),
        "interactions": list(effect_charts.interactions(fit)),
        "differences": list(effect_charts.differences(fit)),
        "validation": list(check_charts.validation(fit)),
        "diagnostics": list(check_charts.diagnostics(fit)),
    }
    if fit.ratings.simulated:
        for charts in sections.values():
            for chart in charts:
                mark_simulated(chart.figure)
    return sections
