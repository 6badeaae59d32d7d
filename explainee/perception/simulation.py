"""Simulated readers, whose biases are known because we plant them."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from explainee.correction.readers import Population
from explainee.perception.columns import BARS, DISPLAY, HEATMAP, SALIENCY, SCALE
from explainee.perception.own_biases import OwnBiases
from explainee.perception.traits import Traits

# The scale of a typical study: white to full red moves a reader from the first rating to the last.
CUT_POINTS = np.array([-1.0, 1.0, 3.0, 5.0, 7.0, 9.0])
INTERCEPT, SALIENCY_SLOPE = -2.0, 12.0


@dataclass(frozen=True)
class Biases:
    """Straight-line effects on the latent scale, where 2 is about one rating point.

    Each field is named after its column of the ratings table and gives the change for one unit of it.
    """

    word_length: float = 0.0
    sentence_length: float = 0.0
    display_index: float = 0.0
    normalized_saliency_rank: float = 0.0
    lemma_polarity: float = 0.0
    word_position: float = 0.0
    left_saliency: float = 0.0
    right_saliency: float = 0.0

    def scaled(self, factor: float) -> "Biases":
        return Biases(*(factor * value for value in astuple(self)))

    def planted(self) -> dict[str, float]:
        return {name: slope for name, slope in vars(self).items() if slope}

    def describe(self) -> str:
        effects = [f"{slope:+g} per unit of {name}" for name, slope in self.planted().items()]
        if not effects:
            return "Simulated readers without any bias on average. Each has biases of their own."
        return (
            f"Simulated readers with planted biases: {', '.join(effects)}, on a latent scale where 2 is "
            "about one rating point. Bars remove their word-length bias. These are averages: the readers "
            "differ from one another about as much as those of Schuff et al. (2022)."
        )


TYPICAL = Biases(word_length=0.15, sentence_length=-0.1, display_index=0.006, normalized_saliency_rank=-1.0)
"""The directions that Schuff et al. (2022) found, each worth about half a rating point over its range."""

# Where each bias is zero, so that planting one leaves the overall level alone.
_NEUTRAL = {
    "word_length": 4,
    "sentence_length": 7,
    "display_index": 75,
    "normalized_saliency_rank": 0.55,
    "lemma_polarity": 0,
    "word_position": 4,
    "left_saliency": 0.4,
    "right_saliency": 0.4,
}


class Reader:
    """One simulated participant. Their biases scatter around `biases`, also where those are zero."""

    def __init__(
        self, seed: int | Sequence[int], biases: Biases = TYPICAL, own: OwnBiases | None = None
    ) -> None:
        self._rng = np.random.default_rng(seed)
        self._traits = Traits(self._rng)
        self.biases = Biases(
            **{name: mean + self._traits.slopes.get(name, 0) for name, mean in vars(biases).items()}
        )
        self.own = (own or OwnBiases()).of_one_reader(self._rng)

    def rate(self, word: Mapping[str, Any]) -> int:
        """Rate one word, given as a row of the ratings table. A covariate that is missing biases nothing.

        A reader sees `shown_saliency` and `shown_rank`. Without them, the originals are what was shown.
        `shown_as_bars` marks bars in a condition that goes by another name.
        """
        return int(self.rate_all(word))

    def rate_all(self, words: Mapping[str, Any]) -> np.ndarray:
        latent = self._unbiased(words) + self._bias(words) + self.own.shift(words)
        latent = latent + self._traits.drift(words.get("display_index"))
        return 1 + np.searchsorted(CUT_POINTS, latent + self._rng.logistic(size=np.shape(latent)))

    def _unbiased(self, words: Mapping[str, Any]) -> np.ndarray:
        saliency = np.asarray(words.get("shown_saliency", words.get(SALIENCY)), dtype=float)
        conditions = np.asarray(words.get(DISPLAY, HEATMAP), dtype=str)
        return INTERCEPT + SALIENCY_SLOPE * saliency + self._traits.reading(saliency, conditions)

    def _bias(self, words: Mapping[str, Any]) -> np.ndarray:
        seen = {"normalized_saliency_rank": words.get("shown_rank")}
        total = np.zeros(())
        for name, slope in self.biases.planted().items():
            values = words.get(name) if seen.get(name) is None else seen[name]
            bias = np.nan_to_num(slope * (np.asarray(values, dtype=float) - _NEUTRAL[name]))
            if name == "word_length":
                # A bar's area does not grow with its word.
                bias = np.where(words.get("shown_as_bars", np.asarray(words.get(DISPLAY)) == BARS), 0, bias)
            total = total + bias
        return total


PUBLISHED_READERS = (
    "Simulated readers, each with the fitted level, slope on the colours and biases of one reader of "
    "Schuff et al. (2022). Unlike those people, they never change their ways."
)


class PublishedReader:
    """One simulated participant. Consecutive seeds take turns through the population's readers."""

    def __init__(self, seed: int, population: Population) -> None:
        self._rng = np.random.default_rng(seed)
        self._population = population
        self._line = population.readers[seed % len(population.readers)]

    def rate(self, word: Mapping[str, Any]) -> int:
        (row,) = self._population.rows([word], [word["shown_saliency"]])
        # Rounding adds a variance of a twelfth, which the fitted noise holds already.
        felt = row @ self._line + self._rng.normal(0, np.sqrt(self._population.noise - 1 / 12))
        return int(np.clip(round(felt), SCALE[0], SCALE[-1]))
