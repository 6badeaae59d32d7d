"""The tables of measures and of pairwise tests."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from explainee.report.content import Cell, Grid, Row
from explainee.stats.measures import of_measure
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Outcome, Specification
from explainee.wording import capitalised, counted, listed, p_text

# With more conditions than this, a column for each would fit neither a screen nor a page.
MAX_CONDITION_COLUMNS = 8
MAX_NAMED = 4
SEE_PLAN = "planned"
"""Stands for a planned pair's adjusted p, since a second one would invite a choice between them."""
MEASURES_CAPTION = "Measures by condition, with 95% intervals"
TEST_HEADER = ("Difference", "95% interval", "p", "Holm's p")


def measures(specification: Specification, table: pd.DataFrame, sizes: Mapping[str, str]) -> Grid:
    """`sizes` says for each condition how many answers it has."""
    if len(specification.conditions) > MAX_CONDITION_COLUMNS:
        return _measures_in_rows(specification, table)
    rows = []
    for outcome in specification.outcomes:
        for measure in (outcome, *outcome.yardsticks):
            cells = [Cell(capitalised(measure.label))]
            for each in of_measure(table, measure, specification.conditions).itertuples():
                has_interval = measure is outcome and not math.isnan(each.low)
                interval = shown_interval(each, outcome) if has_interval else ""
                is_left_out = each.Index in measure.left_out_in
                cells.append(Cell("n/a" if is_left_out else shown(each.estimate, outcome), interval))
            rows.append(Row(cells, faint=measure is not outcome, id=measure.column))
    header = [Cell("Measure"), *(Cell(label, sizes[key]) for key, label in specification.conditions.items())]
    alignment = "l" + "r" * len(specification.conditions)
    return Grid("measures", MEASURES_CAPTION, header, alignment, rows, "wide")


def _measures_in_rows(specification: Specification, table: pd.DataFrame) -> Grid:
    rows = []
    for outcome in specification.outcomes:
        for measure in (outcome, *outcome.yardsticks):
            for each in table[table["measure"] == measure.column].itertuples():
                cells = [
                    capitalised(measure.label),
                    specification.conditions[each.condition],
                    shown(each.estimate, outcome),
                    shown_interval(each, outcome) if measure is outcome else "",
                    f"{each.n:,}",
                ]
                rows.append(Row(cells, faint=measure is not outcome))
    header = ["Measure", "Condition", "Estimate", "95% interval", "Answers"]
    return Grid("measures", MEASURES_CAPTION, header, "llrrr", rows, "wide")


def pairwise_tests(specification: Specification, table: pd.DataFrame) -> list[Grid]:
    labels = specification.conditions
    header = ["Comparison", *TEST_HEADER]
    grids = []
    for outcome in specification.outcomes:
        rows = []
        for test in table[table["measure"] == outcome.column].itertuples():
            row = row_of_test([f"{labels[test.second]} − {labels[test.first]}"], test, outcome)
            is_planned = specification.is_planned(outcome.column, test.first, test.second)
            rows.append(Row([*row.cells[:-1], SEE_PLAN]) if is_planned else row)
        grids.append(
            Grid(f"tests-{outcome.column}", capitalised(outcome.label), header, "lrrrr", rows, "folded")
        )
    return grids


def row_of_test(subject: list[str], test: Any, outcome: Outcome) -> Row:
    """The cells of `subject`, and then those under TEST_HEADER."""
    cells = [
        *subject,
        shown_difference(test.difference, outcome),
        _signed_interval(test, outcome),
        p_text(test.p_value, 3),
        p_text(test.p_holm, 3),
    ]
    return Row(cells, strong=test.p_holm < ALPHA)


def few_named(labels: list[str]) -> str:
    """The labels in quotation marks, or their number if a headline has no room for them."""
    if len(labels) > MAX_NAMED:
        return counted(len(labels), "condition")
    return listed(f"“{label}”" for label in labels)


def shown(value: float, outcome: Outcome) -> str:
    return shown_difference(value, outcome) if outcome.minus else _level(value, outcome)


def shown_interval(row: Any, outcome: Outcome) -> str:
    """`row` has `low` and `high`."""
    if outcome.minus or math.isnan(row.low):
        return _signed_interval(row, outcome)
    return f"{_level(row.low, outcome)} to {_level(row.high, outcome)}"


def shown_difference(value: float, outcome: Outcome) -> str:
    if math.isnan(value):
        return "–"
    return ("−" if value < 0 else "+") + shown_size(value, outcome)


def shown_size(difference: float, outcome: Outcome) -> str:
    """Without its sign, for a sentence that says "higher" or "lower"."""
    return _level(abs(difference), outcome).replace("%", " points")


def _signed_interval(row: Any, outcome: Outcome) -> str:
    if math.isnan(row.low):
        return "–"
    low = shown_difference(row.low, outcome).removesuffix(" points")
    return f"{low} to {shown_difference(row.high, outcome)}"


def _level(value: float, outcome: Outcome) -> str:
    if math.isnan(value):
        return "–"
    # A continuous outcome may be a fraction of a price or a sum of money.
    is_small = outcome.family == "continuous" and abs(value) < 1
    pattern = ".1%" if outcome.family == "binary" else ".4f" if is_small else ",.2f"
    return format(value, pattern).replace("-", "−")
