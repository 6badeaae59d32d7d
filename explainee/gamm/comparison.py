"""The displays side by side: where their curves differ, and which of them removed which bias."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from explainee.gamm.effects import Effect, Effects
from explainee.gamm.findings import Finding
from explainee.gamm.tables import ALPHA

Outcome = Literal["removed", "not detected", "remains", "changed", "introduced", "appears", "absent"]

BAND_DRAWS = 10_000

# By whether the bias is significant in the reference, in the other display, and in their difference.
_OUTCOMES: dict[tuple[bool, bool, bool], Outcome] = {
    (True, False, True): "removed",
    (True, False, False): "not detected",
    (True, True, True): "changed",
    (True, True, False): "remains",
    (False, True, True): "introduced",
    (False, True, False): "appears",
}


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

    @property
    def outcome(self) -> Outcome:
        differs = bool(self.difference and self.difference.stretches)
        return _OUTCOMES.get((self.reference.significant, self.other.significant, differs), "absent")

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
    displays = effects.specification.displays
    found = {(finding.covariate, finding.display): finding for finding in findings}
    return [
        Comparison(
            found[covariate, displays[0]],
            found[covariate, display],
            simultaneous_band(effects.difference(covariate, display), seed)
            if effects.term(covariate, display).kind == "smooth"
            else None,
        )
        for display in displays[1:]
        for covariate in effects.covariates
    ]


def simultaneous_band(effect: Effect, seed: int) -> Difference:
    """Intervals point by point would mark a stretch somewhere far more often than 5% of the time."""
    variances, directions = np.linalg.eigh(effect.covariance)
    kept = variances > 1e-9 * variances.max()
    root = directions[:, kept] * np.sqrt(variances[kept])
    draws = np.random.default_rng(seed).standard_normal((BAND_DRAWS, kept.sum())) @ root.T
    errors = np.maximum(effect.errors, 1e-9)
    return Difference(effect, errors * np.quantile(np.abs(draws / errors).max(axis=1), 1 - ALPHA))
