"""The normal likelihood of a continuous outcome."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from explainee.stats.builtin.arrays import Floats, Integers
from explainee.stats.builtin.likelihood import Slopes

# As a share of the outcome's variance. A model without any error would have infinite information.
LEAST_VARIANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Gaussian:
    """It works in standard units, so that the solver's tolerances mean the same for any outcome."""

    values: Floats
    origin: float
    unit: float
    variance: float = 1.0
    trusted_reach: float = np.inf

    @classmethod
    def of(cls, outcomes: Floats) -> Self:
        origin = float(outcomes.mean())
        unit = float(outcomes.std())
        return cls((outcomes - origin) / unit, origin, unit)

    def of_rows(self, chosen: Integers) -> Self:
        return replace(self, values=self.values[chosen])

    def null_fit(self) -> tuple[float, Floats]:
        return float(self.values.mean()), np.zeros(0)

    def log_likelihood(self, predictor: Floats, free_cuts: Floats) -> Floats:
        return -((self.values - predictor) ** 2 / self.variance + np.log(2 * np.pi * self.variance)) / 2

    def slopes(self, predictor: Floats, free_cuts: Floats) -> Slopes:
        return Slopes(
            score=(self.values - predictor) / self.variance,
            cut_score=np.zeros(0),
            weight=np.full(len(predictor), 1 / self.variance),
            cross_weight=np.zeros((len(predictor), 0)),
            cut_weight=np.zeros((0, 0)),
        )

    def rescaled(self, predictor: Floats, edf: float) -> Self:
        variance = np.sum((self.values - predictor) ** 2) / max(len(predictor) - edf, 1e-3)
        return replace(self, variance=max(float(variance), LEAST_VARIANCE))

    def forecast(self, predictor: Floats, spread: Floats, free_cuts: Floats) -> Floats:
        """Two columns: the mean and the standard deviation, in the outcome's own units."""
        deviation = np.sqrt(spread**2 + self.variance)
        return np.column_stack([self.origin + self.unit * predictor, self.unit * deviation])
