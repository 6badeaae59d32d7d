"""The tables of measures and of pairwise tests."""

import math
from collections.abc import Mapping

import pandas as pd

from explainee.report.content import Cell, Grid, Row
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Outcome, Specification
from explainee.wording import capitalised, p_text


def measures(specification: Specification, table: pd.DataFrame, sizes: Mapping[str, str]) -> Grid:
    """`sizes` says for each condition how many answers it has."""
    rows = []
    for outcome in specification.outcomes:
        for measure in (outcome, *outcome.yardsticks):
            cells = [Cell(capitalised(measure.label))]
            for each in table[table["measure"] == measure.column].itertuples():
                has_interval = measure is outcome and not math.isnan(each.low)
                interval = f"{shown(each.low, measure)} to {shown(each.high, measure)}"
                cells.append(Cell(shown(each.estimate, measure), interval if has_interval else ""))
            rows.append(Row(cells, faint=measure is not outcome, id=measure.column))
    header = [Cell("Measure"), *(Cell(label, sizes[key]) for key, label in specification.conditions.items())]
    alignment = "l" + "r" * len(specification.conditions)
    return Grid("measures", "Measures by condition, with 95% intervals", header, alignment, rows, "wide")


def pairwise_tests(specification: Specification, table: pd.DataFrame) -> list[Grid]:
    labels = specification.conditions
    header = ["Comparison", "Difference", "95% interval", "p", "Holm's p"]
    grids = []
    for outcome in specification.outcomes:
        rows = []
        for test in table[table["measure"] == outcome.column].itertuples():
            low = _difference(test.low, outcome).removesuffix(" points")
            cells = [
                f"{labels[test.second]} − {labels[test.first]}",
                _difference(test.difference, outcome),
                "–" if math.isnan(test.p_value) else f"{low} to {_difference(test.high, outcome)}",
                p_text(test.p_value, 3),
                p_text(test.p_holm, 3),
            ]
            rows.append(Row(cells, strong=test.p_holm < ALPHA))
        grids.append(
            Grid(f"tests-{outcome.column}", capitalised(outcome.label), header, "lrrrr", rows, "folded")
        )
    return grids


def shown(value: float, outcome: Outcome) -> str:
    if math.isnan(value):
        return "–"
    # A continuous outcome may be a fraction of a price or a sum of money.
    is_small = outcome.family == "continuous" and abs(value) < 1
    pattern = ".1%" if outcome.family == "binary" else ".4f" if is_small else ",.2f"
    return format(value, pattern).replace("-", "−")


def _difference(value: float, outcome: Outcome) -> str:
    if math.isnan(value):
        return "–"
    return ("−" if value < 0 else "+") + shown(abs(value), outcome).replace("%", " points")
