"""The nine narrative roles of Biran and McKeown (2017), from a feature's importance and effect."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

HIGH_SHARE = 0.75
"""τ: the features of high importance together hold more than this share of their sign's importance."""


class Role(StrEnum):
    NORMAL_EVIDENCE = "normal evidence"
    EXCEPTIONAL_EVIDENCE = "exceptional evidence"
    CONTRARIAN_EVIDENCE = "contrarian evidence"
    MISSING_EVIDENCE = "missing evidence"
    NEGLIGIBLE = "negligible"
    MISSING_COUNTER_EVIDENCE = "missing counter-evidence"
    CONTRARIAN_COUNTER_EVIDENCE = "contrarian counter-evidence"
    EXCEPTIONAL_COUNTER_EVIDENCE = "exceptional counter-evidence"
    NORMAL_COUNTER_EVIDENCE = "normal counter-evidence"

    @property
    def is_evidence(self) -> bool:
        return self in _TABLE[:, 0]

    @property
    def is_missing(self) -> bool:
        return self in (Role.MISSING_EVIDENCE, Role.MISSING_COUNTER_EVIDENCE)

    @property
    def favours_prediction(self) -> bool:
        """The side it takes in a discourse: counter-evidence that fails to appear is good news."""
        return self.is_evidence or self is Role.MISSING_COUNTER_EVIDENCE


# Rows are importance and columns are effect, each as high positive, low, high negative.
_TABLE = np.array(
    [
        [Role.NORMAL_EVIDENCE, Role.MISSING_EVIDENCE, Role.CONTRARIAN_COUNTER_EVIDENCE],
        [Role.EXCEPTIONAL_EVIDENCE, Role.NEGLIGIBLE, Role.EXCEPTIONAL_COUNTER_EVIDENCE],
        [Role.CONTRARIAN_EVIDENCE, Role.MISSING_COUNTER_EVIDENCE, Role.NORMAL_COUNTER_EVIDENCE],
    ],
    dtype=object,
)


@dataclass(frozen=True)
class Expectation:
    """What the features usually contribute to one class, and what counts as high there."""

    importances: np.ndarray
    positive_threshold: float
    negative_threshold: float
    """A size, so never below zero."""

    @classmethod
    def of(cls, importances: np.ndarray) -> "Expectation":
        positive = _threshold(importances[importances > 0])
        negative = _threshold(-importances[importances < 0])
        return cls(importances, positive or negative, negative or positive)

    def roles(self, effects: np.ndarray) -> list[Role]:
        return _TABLE[self._levels(self.importances), self._levels(effects)].tolist()

    def _levels(self, values: np.ndarray) -> np.ndarray:
        # A value on the threshold is high: equal importances at the edge of the set then share a level.
        positive = (values >= self.positive_threshold) & (values > 0)
        negative = (values <= -self.negative_threshold) & (values < 0)
        return 1 - positive.astype(int) + negative


def _threshold(sizes: np.ndarray) -> float:
    """Midway between the smallest high importance and the largest other one; 0 if there are none."""
    if not len(sizes):
        return 0.0
    ranked = np.append(np.sort(sizes)[::-1], 0.0)
    # The margin keeps a share of exactly τ, as in 0.3 + 0.3 of 0.8, from passing by a rounding error.
    last = int(np.argmax(np.cumsum(ranked) / ranked.sum() > HIGH_SHARE + 1e-12))
    return float(ranked[last] + ranked[last + 1]) / 2
