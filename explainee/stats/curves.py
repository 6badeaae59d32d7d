"""A covariate's effect in the verdicts' regression: a broken line, or a value for each common level.

Its shape is fixed before any answer is looked at, so its test needs no allowance for choosing one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

KNOTS, SIGNAL_KNOTS = 5, 9
# Sizes are read where the answers are: a 40th of them lies beyond each usual end.
TAIL = 40
COMMON_SHARE, COMMON_COUNT = 0.01, 10
WAVE_WEIGHTS = np.array([8, 4, 2, 1])
"""How much a line's trend, its bend and two finer waves count in its test."""


@dataclass(frozen=True, eq=False)
class Line:
    """Its coefficients are its heights at the knots."""

    values: pd.Series
    knot_count: int

    @cached_property
    def knots(self) -> np.ndarray:
        """Evenly spread through the values that occur."""
        distinct = np.unique(self.values)
        return np.unique(distinct[(len(distinct) - 1) * np.arange(self.knot_count) // (self.knot_count - 1)])

    @cached_property
    def usual(self) -> np.ndarray:
        """The values that a size may compare: the usual ends, and the knots between them."""
        margin = (len(self.values) - 1) // TAIL
        low, high = np.sort(self.values)[[margin, -1 - margin]]
        return np.unique(self.knots.clip(low, high)) if low < high else self.knots

    def at(self, points: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(points, self.knots, unit) for unit in np.eye(len(self.knots))])

    @cached_property
    def columns(self) -> np.ndarray:
        return self.at(self.values.to_numpy())

    @cached_property
    def ranks(self) -> np.ndarray:
        """From 0 to 1."""
        return (self.values.rank().to_numpy() - 0.5) / len(self.values)

    @cached_property
    def questions(self) -> np.ndarray:
        """Contrasts that are all zero if the covariate has no effect."""
        waves = np.cos(np.pi * np.outer(1 + np.arange(len(self.weights)), self.ranks))
        return (waves - waves.mean(axis=1, keepdims=True)) @ self.columns / len(self.values)

    @property
    def weights(self) -> np.ndarray:
        return WAVE_WEIGHTS[: len(self.knots) - 1]


@dataclass(frozen=True, eq=False)
class Levels:
    """Rare levels share one coefficient, which is not tested."""

    values: pd.Series

    @cached_property
    def usual(self) -> np.ndarray:
        """The most frequent first."""
        counts = self.values.astype(str).value_counts(sort=False).sort_values(ascending=False, kind="stable")
        common = (counts >= max(COMMON_COUNT, COMMON_SHARE * len(self.values))).sum()
        return counts.index[: max(common, 2)].to_numpy(dtype=object)

    def at(self, points: np.ndarray) -> np.ndarray:
        is_level = points[:, None] == self.usual
        return np.column_stack([is_level, ~is_level.any(axis=1)]).astype(float)

    @cached_property
    def columns(self) -> np.ndarray:
        return self.at(self.values.to_numpy(dtype=object))

    @property
    def questions(self) -> np.ndarray:
        return self.at(self.usual[1:]) - self.at(self.usual[:1])

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.usual) - 1)


Curve = Line | Levels
