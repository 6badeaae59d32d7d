"""What a word-rating study planned to test, and the marks on everything else."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from explainee.comparison.planned import EXPLORATORY, PlannedComparisons
from explainee.perception.results import Results
from explainee.report.content import Point, Section, Text
from explainee.stats.measures import mark_planned
from explainee.stats.specification import Outcome

BIASES = "biases"
COMPARED = {
    "rating": Outcome("rating", "mean rating", "continuous", "rated the same words [lower|higher]"),
    "tracking": Outcome("tracking", "tracking", "continuous", "read the scores [worse|better]"),
}
BIASES_PLANNED = (
    "The plan names the biases as the primary outcome. Tracking, interactions and comparisons of displays "
    "are exploratory."
)
_ON_BIASES = ("answer", "verdicts", "readers")
_WITHOUT_RESULTS = ("notes", "data", "diagnostics", "sample")


def pair_tests(fit: Results) -> pd.DataFrame:
    """Each measure's pairs are one family for Holm's adjustment."""
    measures = {"rating": fit.means.comparisons, "tracking": fit.tracking.comparisons}
    table = pd.concat(measures, names=["measure"]).reset_index("measure").reset_index(drop=True)
    return mark_planned(table, fit.specification.plan, table["measure"])


def opening(fit: Results) -> list[Text | Point]:
    """What a summary says of the plan, before all other findings."""
    if planned := _comparisons(fit):
        return [*planned.findings(), Text(EXPLORATORY)]
    return []


def plan_method(fit: Results) -> list[str]:
    if planned := _comparisons(fit):
        return [planned.method(), "All other tests are exploratory."]
    return [BIASES_PLANNED] if fit.specification.plan else []


def with_plan(fit: Results, sections: Sequence[Section]) -> list[Section]:
    """The planned result comes first, and every other result's heading calls it exploratory."""
    if fit.specification.plan is None:
        return list(sections)
    planned = _comparisons(fit)
    unmarked = _WITHOUT_RESULTS if planned else _WITHOUT_RESULTS + _ON_BIASES
    answer, *others = [
        each if each.id in unmarked else replace(each, heading=f"{each.heading} (exploratory)")
        for each in sections
    ]
    if planned is None:
        return [replace(answer, blocks=[*answer.blocks, Text(BIASES_PLANNED, "aside")]), *others]
    answer = replace(answer, blocks=[Text(EXPLORATORY, "aside"), *answer.blocks])
    return [Section("planned", "Planned comparisons", planned.blocks()), answer, *others]


def _comparisons(fit: Results) -> PlannedComparisons | None:
    plan = fit.specification.plan
    if plan is None or plan.outcome == BIASES:
        return None
    measure = fit.tracking if plan.outcome == "tracking" else fit.means
    levels = measure.table.set_index("condition")["estimate"]
    return PlannedComparisons(
        plan,
        COMPARED[plan.outcome],
        fit.specification.conditions,
        pair_tests(fit).rename(columns={"lower": "low", "upper": "high"}),
        lambda a, b: (levels.get(a, np.nan), levels.get(b, np.nan)),
    )
