"""The effects of a study's own token covariates that simulated readers are given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from explainee.wording import listed

# On the latent scale, about one rating point.
TYPICAL_SIZE = 2.0
# The standard deviation between readers, as a share of the effect. At the typical size, that is about as
# much as the published readers' levels vary from one display to the next.
RELATIVE_SD = 0.5


@dataclass(frozen=True)
class OwnBiases:
    """Effects on the latent scale, each under the name of its covariate's column."""

    slopes: Mapping[str, float] = field(default_factory=dict)
    """For a number, the change for one unit of it."""
    levels: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """For a category, what each level adds. Other levels add nothing."""
    neutral: Mapping[str, float] = field(default_factory=dict)
    """The value at which a slope adds nothing, if that is not 0."""

    @classmethod
    def typical(cls, values: Mapping[str, Iterable[str | float]]) -> Self:
        """About one rating point for each covariate that varies, given all the values that it takes.

        A number rises by that much over its range. Of a category, the level that sorts last gains it.
        """
        slopes, levels, neutral = {}, {}, {}
        for name, taken in values.items():
            distinct = set(taken)
            if len(distinct) < 2:
                continue
            if any(isinstance(value, str) for value in distinct):
                levels[name] = {max(map(str, distinct)): TYPICAL_SIZE}
            else:
                numbers = [float(value) for value in distinct]
                slopes[name] = TYPICAL_SIZE / (max(numbers) - min(numbers))
                neutral[name] = (max(numbers) + min(numbers)) / 2
        return cls(slopes, levels, neutral)

    def of_one_reader(self, rng: np.random.Generator) -> Self:
        """Effects that scatter around these."""
        slopes = {name: slope * rng.normal(1, RELATIVE_SD) for name, slope in self.slopes.items()}
        levels = {
            name: {level: effect * rng.normal(1, RELATIVE_SD) for level, effect in effects.items()}
            for name, effects in self.levels.items()
        }
        return replace(self, slopes=slopes, levels=levels)

    def shift(self, words: Mapping[str, Any]) -> np.ndarray:
        """For one row of a ratings table, or for its columns. A covariate that is missing biases nothing."""
        total = np.zeros(())
        for name, slope in self.slopes.items():
            values = np.asarray(words.get(name), dtype=float)
            total = total + np.nan_to_num(slope * (values - self.neutral.get(name, 0)))
        for name, effects in self.levels.items():
            for level, effect in effects.items():
                total = total + effect * (np.asarray(words.get(name), dtype=str) == level)
        return total

    def describe(self) -> list[str]:
        """One sentence for a report's notes, or none if nothing is planted."""
        effects = [f"{slope:+.3g} per unit of {name}" for name, slope in self.slopes.items()]
        for name, levels in self.levels.items():
            effects += [f"{effect:+.3g} where {name} is “{level}”" for level, effect in levels.items()]
        return [f"Planted for the study's own covariates: {listed(effects)}."] if effects else []
