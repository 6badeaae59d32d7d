"""What the solver needs to know of an outcome's distribution. `logit` and `gaussian` supply it."""

from dataclasses import dataclass
from typing import Protocol, Self

from explainee.stats.builtin.arrays import Floats, Integers


@dataclass(frozen=True)
class Slopes:
    """The log likelihood's gradient and negative Hessian, by linear predictor and free cut point."""

    score: Floats
    cut_score: Floats
    weight: Floats
    cross_weight: Floats
    cut_weight: Floats


class Likelihood(Protocol):
    """It holds the rows' outcomes. Only an ordinal one has free cut points; the others get none."""

    @property
    def trusted_reach(self) -> float:
        """How far from a predictor the log likelihood still resembles its parabola there."""

    def of_rows(self, chosen: Integers) -> Self: ...

    def null_fit(self) -> tuple[float, Floats]:
        """The intercept and the free cut points of the model without covariates."""

    def log_likelihood(self, predictor: Floats, free_cuts: Floats) -> Floats:
        """Of each row."""

    def slopes(self, predictor: Floats, free_cuts: Floats) -> Slopes: ...

    def rescaled(self, predictor: Floats, edf: float) -> Self:
        """With the residual variance that REML gives this fit. Without such a variance, itself."""

    def forecast(self, predictor: Floats, spread: Floats, free_cuts: Floats) -> Floats:
        """The outcome's distribution in rows whose predictor is normal, with this mean and spread."""
