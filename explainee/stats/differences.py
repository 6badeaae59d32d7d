"""The conditions side by side: where their curves differ, and which of them removed which bias."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from explainee.stats.effects import Effect, Effects
from explainee.stats.findings import Finding
from explainee.stats.significance import ALPHA

Change = Literal[
    "removed", "not detected", "remains", "changed", "reversed", "introduced", "appears", "absent"
]

BAND_DRAWS = 10_000


@dataclass(frozen=True, eq=False)
class Difference:
    effect: Effect
    margin: np.ndarray
    """Half the width of a band that holds the whole curve with 95% probability."""

    @property
    def stretches(self) -> list[tuple[float, float]]:
        """The ranges of the covariate over which the band lies on one side of zero."""
        sides = np.sign(self.effect.values) * (np.abs(self.effect.values) > self.margin)
        runs = np.split(np.arange(len(sides)), np.flatnonzero(np.diff(sides)) + 1)
        return [
            (float(self.effect.at[run[0]]), float(self.effect.at[run[-1]])) for run in runs if sides[run[0]]
        ]


@dataclass(frozen=True)
class Comparison:
    reference: Finding
    other: Finding
    difference: Difference | None
    """None for a factor, and for a straight line that the conditions share."""
    opposed: bool
    """Whether the values that one condition favours are mostly those that the other does not."""

    @property
    def outcome(self) -> Change:
        """One significant effect beside one that is not proves no difference, so that is tested too."""
        differs = bool(self.difference and self.difference.stretches)
        match self.reference.significant, self.other.significant:
            case True, False:
                small = self.other.size.points < self.reference.size.points / 2
                return "removed" if differs and small else "not detected"
            case True, True if differs:
                return "reversed" if self.opposed else "changed"
            case True, True:
                return "remains"
            case False, True:
                return "introduced" if differs else "appears"
        return "absent"


def compare_curves(effects: Effects, findings: list[Finding], seed: int) -> list[Comparison]:
    conditions = effects.frame.conditions
    comparisons = []
    found = {(finding.covariate, finding.condition): finding for finding in findings}
    for condition, covariate in product(conditions[1:], effects.covariates):
        before, after = effects.of(covariate, conditions[0]), effects.of(covariate, condition)
        smooth = effects.term(covariate, condition).kind == "smooth"
        comparisons.append(
            Comparison(
                found[covariate, conditions[0]],
                found[covariate, condition],
                simultaneous_band(effects.difference(covariate, condition), seed) if smooth else None,
                opposed=bool(before.shares @ (before.values * after.values) < 0),
            )
        )
    return comparisons


def simultaneous_band(effect: Effect, seed: int) -> Difference:
    """Intervals point by point would mark a stretch somewhere far more often than 5% of the time."""
    variances, directions = np.linalg.eigh(effect.covariance)
    kept = variances > 1e-9 * variances.max()
    root = directions[:, kept] * np.sqrt(variances[kept])
    draws = np.random.default_rng(seed).standard_normal((BAND_DRAWS, kept.sum())) @ root.T
    errors = np.maximum(effect.errors, 1e-9)
    return Difference(effect, errors * np.quantile(np.abs(draws / errors).max(axis=1), 1 - ALPHA))
