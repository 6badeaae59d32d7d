"""Means of measures in the cells of a design, and weighted sums of those means with their tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from explainee.analysis.measure import Measure, evaluate
from explainee.stats.regression import MIN_ITEMS, Regression

MIN_TRACKED_RATINGS = 3
_FIGURES = ["estimate", "se", "df", "margin", "p_value", "margin_these_items", "p_these_items"]
Adjusters = Mapping[str, pd.DataFrame]
"""For each covariate's name, the columns of its curve."""


@dataclass(frozen=True)
class Axis:
    """A way to divide the answers, such as by condition."""

    name: str
    column: str
    levels: tuple[str, ...]
    is_number: bool = False
    """If so, the column is standardised and gets a straight line. The two levels name −1 and +1."""

    def at(self, level: str) -> np.ndarray:
        """Return the weights on its columns that give the mean at one level."""
        place = self.levels.index(level)
        return np.array([1.0, 2 * place - 1]) if self.is_number else np.eye(len(self.levels))[place]

    def columns(self, rows: pd.DataFrame) -> np.ndarray:
        if self.is_number:
            return np.column_stack([np.ones(len(rows)), rows[self.column]])
        return 1.0 * (
            pd.Index(self.levels).get_indexer(rows[self.column])[:, None] == range(len(self.levels))
        )


class Cells:
    """The regression of one or more measures on the cells that some axes form.

    A test is a row of weights: one for each measure in each cell, the last axis changing fastest.

    Args:
        rows: The answers, with `participant`, `condition`, perhaps `item`, and the measures' columns.
        parts: The measures. Several are needed for a test of one against another.
        axes: One or two.
        adjusters: The covariates at whose means the cells are compared.
    """

    def __init__(
        self, rows: pd.DataFrame, parts: Sequence[Measure], axes: Sequence[Axis], adjusters: Adjusters
    ) -> None:
        self.parts, self.axes = tuple(parts), tuple(axes)
        tables = [observations(rows, measure, axes) for measure in parts]
        self._table = table = pd.concat(tables)
        self._cells = block_diag(*(_crossed([axis.columns(each) for axis in axes]) for each in tables))
        self._people = pd.factorize(table["participant"])[0]
        self._items = pd.factorize(table["item"])[0] if "item" in table else None
        curves = [curve for name, curve in adjusters.items() if name not in [axis.name for axis in axes]] * (
            parts[0].is_adjusted and not parts[0].by_participant
        )
        covariates = block_diag(*(_centred(curves, each.index) for each in tables))
        self._covariate_count = covariates.shape[1]
        roots = np.sqrt(table["weight"].to_numpy())
        columns = roots[:, None] * np.hstack([self._cells, covariates])
        self._regression = (
            Regression(columns, roots * table["value"].to_numpy(), self._people, self._items)
            if len(table)
            else None
        )

    def test(self, weights: np.ndarray) -> pd.DataFrame:
        """Return a row for each row of weights, with NaN for whatever the answers cannot tell."""
        if self._regression is None:
            return untested(len(weights))
        people, items = (self._present(groups) for groups in (self._people, self._items))
        clusters = np.minimum(people.sum(axis=1), items.sum(axis=1))
        # Where a share does not vary at all, as with 0% against 100%, each cluster counts as one coin toss.
        toss = {"share": 0.25, "head to head": 1}.get(self.parts[0].kind, np.nan)
        if_constant = np.sqrt(toss * weights**2 @ (1 / clusters.clip(min=1)))
        contrasts = np.pad(weights, [(0, 0), (0, self._covariate_count)])
        found, given = (
            self._regression.estimate(contrasts, these_items=each, if_constant=if_constant)
            for each in (False, True)
        )
        sides = [((1.0 * side) @ items > 0).sum(axis=1) for side in (weights > 0, weights < 0)]
        fewest_items = np.where(sides[1] > 0, np.minimum(*sides), sides[0])
        figures = [found.errors, found.df, found.margins(), found.p_values]
        if self._items is not None:
            figures = [np.where(fewest_items >= MIN_ITEMS, each, np.nan) for each in figures]
        table = dict(zip(_FIGURES, [found.values, *figures, given.margins(), given.p_values], strict=True))
        counts = (weights > 0) @ (self._cells != 0).sum(axis=0)
        all_items = ((1.0 * (weights != 0)) @ items > 0).sum(axis=1) * (self._items is not None)
        return pd.DataFrame(table | {"n": counts, "n_items": all_items, "clusters": (weights > 0) @ clusters})

    def _present(self, groups: np.ndarray | None) -> np.ndarray:
        """Return for each cell which participants or items it has. Without items, the participants."""
        groups = self._people if groups is None else groups
        rows, cells = np.nonzero(self._cells)
        present = np.zeros((self._cells.shape[1], groups.max() + 1))
        present[cells, groups[rows]] = 1
        return present


def untested(count: int) -> pd.DataFrame:
    """Return what `Cells.test` gives where there are no answers."""
    return pd.DataFrame(np.nan, range(count), _FIGURES).assign(n=0, n_items=0, clusters=0)


def observations(rows: pd.DataFrame, measure: Measure, axes: Sequence[Axis]) -> pd.DataFrame:
    """Return the answers that count towards a measure, each with its `value` and `weight`."""
    groups = list(dict.fromkeys(["participant", "condition", *(axis.column for axis in axes)]))
    table = rows[groups if measure.by_participant or "item" not in rows else [*groups, "item"]].assign(
        value=measure.values(rows), weight=evaluate(measure.weight, rows) if measure.weight else 1.0
    )
    counts = table["value"].notna() & (table["weight"] > 0)
    for axis in axes:
        counts &= table[axis.column].notna() if axis.is_number else table[axis.column].isin(axis.levels)
    table = table[counts]
    if measure.kind == "tracking":
        table = table.assign(against=evaluate(measure.against, rows)[counts])
        return _rank_correlations(table, groups).rename("value").reset_index().assign(weight=1.0)
    return table.groupby(groups, as_index=False, sort=False).mean() if measure.by_participant else table


def participant_means(rows: pd.DataFrame, measure: Measure, axes: Sequence[Axis]) -> pd.Series:
    """Return each participant's value of a measure in each cell in which they have one."""
    means = []
    for part in measure.parts:
        table = observations(rows, part, axes)
        groups = [table[name] for name in (*(axis.column for axis in axes), "participant")]
        means.append(
            (table["value"] * table["weight"]).groupby(groups).sum() / table.groupby(groups)["weight"].sum()
        )
    return reduce(pd.Series.sub, means).dropna()


def _rank_correlations(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    groups = [table[name] for name in columns]
    ranks = table[["against", "value"]].groupby(groups).rank()
    ranks -= ranks.groupby(groups).transform("mean")
    sums = (ranks**2).assign(both=ranks["against"] * ranks["value"], count=1).groupby(groups).sum()
    sums = sums[(sums["count"] >= MIN_TRACKED_RATINGS) & (sums["against"] > 0)]
    # Somebody who always gives one rating has no correlation, and has read nothing all the same.
    return (sums["both"] / np.sqrt(sums["against"] * sums["value"])).fillna(0)


def _crossed(columns: list[np.ndarray]) -> np.ndarray:
    return reduce(lambda one, other: np.hstack([each[:, None] * other for each in one.T]), columns)


def _centred(curves: list[pd.DataFrame], index: pd.Index) -> np.ndarray:
    if not (curves and len(index)):
        return np.empty((len(index), 0))
    columns = np.hstack([curve.loc[index] for curve in curves])
    return columns - columns.mean(axis=0)
