"""How one simulated reader departs from the average one.

The spreads are on a latent scale where 2 is about one rating point. They are set so that one least-squares
fit for each participant finds the same spreads in simulated ratings as in those of Schuff et al. (2022).
Every trait has a mean of zero and is drawn by itself, so the average reader has just the planted biases.
"""

import zlib
from typing import Any, NamedTuple

import numpy as np


class Spread(NamedTuple):
    """A distribution with a mean of zero."""

    sd: float
    skewness: float = 0.0

    def draw(self, rng: np.random.Generator) -> float:
        if not self.skewness:
            return rng.normal(0, self.sd)
        shape = 4 / self.skewness**2
        return float(np.sign(self.skewness) * self.sd * (rng.gamma(shape) - shape) / np.sqrt(shape))


# A reader has a level and a sensitivity to saliency, and departs from both in each condition.
LEVEL = Spread(0.85)
LEVEL_IN_CONDITION = Spread(0.8)
SENSITIVITY = Spread(4.0, skewness=-1.8)
SENSITIVITY_IN_CONDITION = Spread(2.8, skewness=-1.8)

# For one unit of each covariate. The published ratings do not hold the neighbours' saliencies.
SLOPES = {
    # Most readers have hardly any of this bias, and a few have five times the average.
    "word_length": Spread(0.3, skewness=2.6),
    "sentence_length": Spread(0.09, skewness=-1.5),
    "normalized_saliency_rank": Spread(0.6),
    "lemma_polarity": Spread(0.8, skewness=2.0),
    "word_position": Spread(0.065),
}

# A reader's drift is a sum of ever quicker and smaller waves. The slowest is half a wave in 150 trials.
_WAVES = np.arange(1, 9)
_WAVE_SDS = 0.48 / _WAVES**0.7
_DRIFT_TRIALS = 150


class Traits:
    def __init__(self, rng: np.random.Generator) -> None:
        self.slopes = {name: spread.draw(rng) for name, spread in SLOPES.items()}
        self._level = LEVEL.draw(rng)
        self._sensitivity = SENSITIVITY.draw(rng)
        self._wave_sizes = rng.normal(0, _WAVE_SDS)
        self._seed = int(rng.integers(2**63))

    def reading(self, saliency: np.ndarray, conditions: np.ndarray) -> np.ndarray:
        """What their level and their sensitivity add to each rating, given its condition's key."""
        total = np.zeros(())
        for key in np.unique(conditions):
            rng = np.random.default_rng((self._seed, zlib.crc32(key.encode())))
            level = self._level + LEVEL_IN_CONDITION.draw(rng)
            sensitivity = self._sensitivity + SENSITIVITY_IN_CONDITION.draw(rng)
            total = total + (conditions == key) * (level + sensitivity * (saliency - 0.5))
        return total

    def drift(self, trials_before: Any) -> np.ndarray:
        phases = np.pi * (np.asarray(trials_before, dtype=float) + 0.5) / _DRIFT_TRIALS
        return np.nan_to_num(np.cos(np.multiply.outer(phases, _WAVES)) @ self._wave_sizes)
