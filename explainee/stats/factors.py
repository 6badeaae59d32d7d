"""Main effects and the interaction of two crossed factors.

Each is a family of single contrasts under Holm's adjustment. A joint Wald test would need a whole clustered
covariance matrix, which a few dozen participants or items estimate too poorly.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, product

import pandas as pd

from explainee.stats.measures import TEST_COLUMNS, clusters_of, holm_family, measure_among
from explainee.stats.ratios import Contrast, Ratio
from explainee.stats.specification import Specification

Cells = Mapping[tuple[str, str], Ratio | Contrast]
Family = dict[tuple[str, str, str, str], Contrast]


@dataclass(frozen=True)
class Crossing:
    factors: tuple[str, str]
    cells: Mapping[str, tuple[str, str]]
    """Each condition's two levels, by its key."""

    @property
    def interaction(self) -> str:
        """Its name in the table of effects."""
        return ":".join(self.factors)


def crossing(specification: Specification) -> Crossing | None:
    """None unless two factors both vary, and every combination of their levels is among the conditions."""
    if len(specification.factors) != 2:
        return None
    (row_name, rows), (column_name, columns) = specification.factors.items()
    cells = {
        key: (rows[key], columns[key]) for key in specification.conditions if key in rows and key in columns
    }
    row_count = len({row for row, _ in cells.values()})
    column_count = len({column for _, column in cells.values()})
    if min(row_count, column_count) < 2 or len(set(cells.values())) < row_count * column_count:
        return None
    return Crossing((row_name, column_name), cells)


def effect_table(specification: Specification, answers: pd.DataFrame) -> pd.DataFrame:
    """Level `second` minus `first`. For the interaction, that difference `at_second` minus `at_first`."""
    columns = ["measure", "effect", "first", "second", "at_first", "at_second", *TEST_COLUMNS]
    crossed = crossing(specification)
    if crossed is None:
        return pd.DataFrame(columns=columns)
    clusters = clusters_of(specification, answers)
    shown = answers[specification.condition.column]
    rows_of_cells = {
        cell: shown.isin([key for key in crossed.cells if crossed.cells[key] == cell]).to_numpy()
        for cell in crossed.cells.values()
    }
    tests = []
    for outcome in specification.outcomes:
        cells = {cell: measure_among(answers, outcome, rows) for cell, rows in rows_of_cells.items()}
        transposed = {(column, row): measure for (row, column), measure in cells.items()}
        families = [
            (crossed.factors[0], _main_effect(cells)),
            (crossed.factors[1], _main_effect(transposed)),
            (crossed.interaction, _interaction(cells)),
        ]
        for effect, family in families:
            tests += [(outcome.column, effect, *test) for test in holm_family(clusters, family)]
    return pd.DataFrame(tests, columns=columns)


def _levels(cells: Cells) -> tuple[list[str], list[str]]:
    rows, columns = zip(*cells, strict=True)
    return list(dict.fromkeys(rows)), list(dict.fromkeys(columns))


def _main_effect(cells: Cells) -> Family:
    """Of the first factor."""
    rows, columns = _levels(cells)
    margins = {row: Contrast.mean([cells[row, column] for column in columns]) for row in rows}
    return {
        (first, second, "", ""): Contrast.between(margins[first], margins[second])
        for first, second in combinations(rows, 2)
    }


def _interaction(cells: Cells) -> Family:
    rows, columns = _levels(cells)
    family = {}
    for (first, second), at in product(combinations(rows, 2), combinations(columns, 2)):
        gaps = [Contrast.between(cells[first, column], cells[second, column]) for column in at]
        family[first, second, *at] = Contrast.between(*gaps)
    return family
