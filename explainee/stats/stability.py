"""Whether a term's verdict would survive another, equally good choice of smoothness.

The smoothness criterion has several near-equal optima, between which a signal can move from a covariate's
own curve to its interactions. A verdict that changes among them is fragile.
"""

from dataclasses import dataclass

from explainee.progress import Progress, silent
from explainee.stats import builtin
from explainee.stats.estimate import Estimate
from explainee.stats.frame import ModelFrame
from explainee.stats.regression import ALPHA


@dataclass(frozen=True)
class Verdict:
    """The range of a term's p-value over the reported fit and every near-equal optimum."""

    lowest_p: float
    highest_p: float

    @property
    def stable(self) -> bool:
        return self.highest_p < ALPHA or self.lowest_p >= ALPHA

    def __str__(self) -> str:
        return "stable" if self.stable else "fragile"


@dataclass(frozen=True)
class Stability:
    verdicts: dict[str, Verdict]
    """By label, for every term."""
    near_equal_starts: int

    def describe(self) -> str:
        return (
            f"The built-in engine fitted the model from {builtin.STARTS} starts, of which "
            f"{self.near_equal_starts} ended within {builtin.NEAR_EQUAL:g} REML units of the best. A verdict "
            f"is stable if its p-value is on the same side of {ALPHA:g} in all of these and in the reported "
            "fit, and fragile otherwise."
        )


def assess_stability(
    frame: ModelFrame, estimate: Estimate, *, seed: int = 0, progress: Progress = silent
) -> Stability:
    """A built-in estimate brings its optima along. For one by mgcv, the built-in engine looks for them."""
    optima = estimate.near_optima or builtin.fit_model(frame, seed=seed, progress=progress).near_optima
    verdicts = {}
    for label, term in estimate.terms.items():
        p_values = [term.p_value, *(optimum[label] for optimum in optima)]
        verdicts[label] = Verdict(min(p_values), max(p_values))
    return Stability(verdicts, len(optima))
