"""The displays side by side: where their curves differ, and which of them removed which bias."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np

from explainee.gamm.effects import Effect, Effects
from explainee.gamm.findings import Finding
from explainee.gamm.tables import ALPHA

Outcome = Literal[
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
    """None for a factor, and for a straight line that the displays share."""
    opposed: bool
    """Whether the words that one display favours are mostly those that the other does not."""

    @property
    def outcome(self) -> Outcome:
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

    @property
    def is_bias(self) -> bool:
        return self.other.is_bias

    def to_json(self) -> dict[str, Any]:
        return {
            "covariate": self.other.covariate,
            "display": self.other.display,
            "outcome": self.outcome if self.is_bias else None,
            "stretches": self.difference.stretches if self.difference else [],
        }


def compare_displays(effects: Effects, findings: list[Finding], seed: int) -> list[Comparison]:
    displays, comparisons = effects.specification.displays, []
    found = {(finding.covariate, finding.display): finding for finding in findings}
    for display, covariate in product(displays[1:], effects.covariates):
        before, after = effects.of(covariate, displays[0]), effects.of(covariate, display)
        smooth = effects.term(covariate, display).kind == "smooth"
        comparisons.append(
            Comparison(
                found[covariate, displays[0]],
                found[covariate, display],
                simultaneous_band(effects.difference(covariate, display), seed) if smooth else None,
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
