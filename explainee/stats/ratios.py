"""Intervals and tests for ratios of sums, where participants and items both recur.

Each ratio is linearised, and its variance is clustered by participant and by item (Cameron, Gelbach and
Miller's two-way estimator). That estimate can fall below either one-way variance, so the largest is used.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

MIN_CLUSTERS = 5
"""With fewer participants or items behind an estimate, it gets no interval and no test."""


@dataclass(frozen=True)
class Ratio:
    """Σ numerators / Σ denominators over the answers. An answer that does not count has 0 in both."""

    numerators: np.ndarray
    denominators: np.ndarray

    @property
    def counted(self) -> np.ndarray:
        return self.denominators > 0

    @property
    def value(self) -> float:
        return float(self.numerators.sum() / self.denominators.sum()) if self.counted.any() else math.nan

    @property
    def influences(self) -> np.ndarray:
        return (self.numerators - self.value * self.denominators) / self.denominators.sum()

    def among(self, rows: np.ndarray) -> "Ratio":
        return Ratio(self.numerators * rows, self.denominators * rows)


@dataclass(frozen=True)
class Clusters:
    """Each answer's participant and item, as whole numbers from 0."""

    participants: np.ndarray
    items: np.ndarray

    def interval(self, ratio: Ratio, *, is_share: bool) -> tuple[float, float]:
        """95%. A share gets Wilson's interval at its effective sample size, which stays within 0 and 1."""
        fewest = self._fewest(ratio.counted)
        if fewest < MIN_CLUSTERS:
            return math.nan, math.nan
        value = ratio.value
        variance = self._variance(ratio.influences, ratio.counted)
        t = stdtrit(fewest - 1, 0.975)
        if not is_share:
            return value - t * math.sqrt(variance), value + t * math.sqrt(variance)
        # Where all answers agree there is no variance to go by, and each cluster counts as one answer.
        size = value * (1 - value) / variance if variance > 1e-20 else fewest
        shrink = t**2 / min(size, ratio.counted.sum())
        half = math.sqrt(shrink * value * (1 - value) + shrink**2 / 4)
        low = (value + shrink / 2 - half) / (1 + shrink)
        high = (value + shrink / 2 + half) / (1 + shrink)
        return max(0, low), min(1, high)

    def compare(self, first: Ratio, second: Ratio) -> tuple[float, float, float]:
        """The 95% interval of second minus first, and the two-sided p-value."""
        fewest = min(self._fewest(first.counted), self._fewest(second.counted))
        if fewest < MIN_CLUSTERS:
            return math.nan, math.nan, math.nan
        influences = second.influences - first.influences
        error = math.sqrt(self._variance(influences, first.counted | second.counted))
        if error < 1e-10:
            return math.nan, math.nan, math.nan
        difference = second.value - first.value
        margin = stdtrit(fewest - 1, 0.975) * error
        p_value = float(2 * stdtr(fewest - 1, -abs(difference) / error))
        return difference - margin, difference + margin, p_value

    def _fewest(self, rows: np.ndarray) -> int:
        return min(len(np.unique(self.participants[rows])), len(np.unique(self.items[rows])))

    def _variance(self, influences: np.ndarray, rows: np.ndarray) -> float:
        pairs = self.participants * (self.items.max() + 1) + self.items
        by_participant, by_item, by_both = (
            _one_way(influences[rows], groups[rows]) for groups in (self.participants, self.items, pairs)
        )
        return max(by_participant + by_item - by_both, by_participant, by_item)


def _one_way(influences: np.ndarray, groups: np.ndarray) -> float:
    totals = np.bincount(np.unique(groups, return_inverse=True)[1], weights=influences)
    return float(totals @ totals) * len(totals) / (len(totals) - 1)
