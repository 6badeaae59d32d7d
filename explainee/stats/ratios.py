"""Intervals and tests for ratios of sums, where participants and items both recur.

Each ratio is linearised, and its variance is clustered by participant and by item (Cameron, Gelbach and
Miller's two-way estimator). That estimate can fall below either one-way variance, so the largest is used.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
class Contrast:
    """A weighted sum of ratios or of other contrasts, such as a difference in differences."""

    parts: Sequence["Ratio | Contrast"]
    weights: Sequence[float]

    @classmethod
    def between(cls, first: "Ratio | Contrast", second: "Ratio | Contrast") -> "Contrast":
        """Second minus first."""
        return cls((second, first), (1, -1))

    @classmethod
    def mean(cls, parts: Sequence["Ratio | Contrast"]) -> "Contrast":
        """Each part counts alike, however many answers it has."""
        return cls(parts, [1 / len(parts)] * len(parts))

    @property
    def ratios(self) -> list[Ratio]:
        nested = ([part] if isinstance(part, Ratio) else part.ratios for part in self.parts)
        return [ratio for ratios in nested for ratio in ratios]

    @property
    def counted(self) -> np.ndarray:
        return np.any([part.counted for part in self.parts], axis=0)

    @property
    def value(self) -> float:
        return sum(weight * part.value for part, weight in zip(self.parts, self.weights, strict=True))

    @property
    def influences(self) -> np.ndarray:
        weighted = [weight * part.influences for part, weight in zip(self.parts, self.weights, strict=True)]
        return np.sum(weighted, axis=0)


class Inference(NamedTuple):
    """A 95% interval and a two-sided p-value."""

    low: float
    high: float
    p_value: float


UNTESTED = Inference(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Clusters:
    """Each answer's participant and item, as whole numbers from 0."""

    participants: np.ndarray
    items: np.ndarray

    def interval(self, ratio: Ratio, *, is_share: bool) -> tuple[float, float]:
        """95%. A share gets Wilson's interval at its effective sample size, which stays within 0 and 1."""
        fewest = self.fewest(ratio.counted)
        if fewest < MIN_CLUSTERS:
            return math.nan, math.nan
        value = ratio.value
        t = stdtrit(fewest - 1, 0.975)
        if not is_share:
            margin = t * math.sqrt(self.variance(ratio.influences, ratio.counted))
            return value - margin, value + margin
        shrink = t**2 / self._effective_size(ratio)
        half = math.sqrt(shrink * value * (1 - value) + shrink**2 / 4)
        low = (value + shrink / 2 - half) / (1 + shrink)
        high = (value + shrink / 2 + half) / (1 + shrink)
        return max(0, low), min(1, high)

    def compare(self, first: Ratio, second: Ratio) -> Inference:
        """Second minus first."""
        return self.against_zero(Contrast.between(first, second))

    def against_zero(self, contrast: Contrast) -> Inference:
        """The ratio with the fewest participants or items sets the degrees of freedom."""
        fewest = min(self.fewest(ratio.counted) for ratio in contrast.ratios)
        if fewest < MIN_CLUSTERS:
            return UNTESTED
        error = math.sqrt(self.variance(contrast.influences, contrast.counted))
        if error < 1e-10:
            return UNTESTED
        value = contrast.value
        margin = stdtrit(fewest - 1, 0.975) * error
        p_value = float(2 * stdtr(fewest - 1, -abs(value) / error))
        return Inference(value - margin, value + margin, p_value)

    def against_half(self, share: Ratio) -> Inference:
        """The score test that belongs to Wilson's interval, so it also works where all answers agree."""
        fewest = self.fewest(share.counted)
        if fewest < MIN_CLUSTERS:
            return UNTESTED
        error = math.sqrt(0.25 / self._effective_size(share))
        p_value = float(2 * stdtr(fewest - 1, -abs(share.value - 0.5) / error))
        return Inference(*self.interval(share, is_share=True), p_value)

    def fewest(self, rows: np.ndarray) -> int:
        return min(len(np.unique(self.participants[rows])), len(np.unique(self.items[rows])))

    def variance(self, influences: np.ndarray, rows: np.ndarray) -> float:
        pairs = self.participants * (self.items.max() + 1) + self.items
        by_participant, by_item, by_both = (
            _one_way(influences[rows], groups[rows]) for groups in (self.participants, self.items, pairs)
        )
        return max(by_participant + by_item - by_both, by_participant, by_item)

    def _effective_size(self, share: Ratio) -> float:
        """How many independent answers would be as precise."""
        variance = self.variance(share.influences, share.counted)
        # Where all answers agree there is no variance to go by, and each cluster counts as one answer.
        size = share.value * (1 - share.value) / variance if variance > 1e-20 else self.fewest(share.counted)
        return min(size, share.counted.sum())


def _one_way(influences: np.ndarray, groups: np.ndarray) -> float:
    totals = np.bincount(np.unique(groups, return_inverse=True)[1], weights=influences)
    return float(totals @ totals) * len(totals) / (len(totals) - 1)
