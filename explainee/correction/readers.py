"""Readers as straight lines: a rating is their level, plus their own slope on the colour and on each bias.

A population says how those numbers vary between people. One person's ratings narrow that down.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self

import numpy as np

from explainee.correction.model import SHIPPED, shipped_file
from explainee.correction.terms import Part

BIASES = ("word_length", "relative_word_frequency", "sentence_length", "word_position")
COEFFICIENTS = ("level", "saliency", *BIASES)
COLOUR = COEFFICIENTS.index("saliency")
OF_BIASES = slice(COLOUR + 1, None)
# Many readers go by the words at first, and by the colours later. So their first ratings count less.
SETTLING_RATINGS = 50
LARGEST_SHIFT = 0.15

Words = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Belief:
    """What is known of one reader's coefficients, in rating points."""

    mean: np.ndarray
    covariance: np.ndarray


class Population(Part):
    format: Literal["explainee-readers"] = "explainee-readers"
    version: Literal[1] = 1
    credit: str = ""
    centres: list[float]
    """Of the BIASES over the rated words, as are the next three."""
    lowest: list[float]
    highest: list[float]
    word_covariance: list[list[float]]
    mean: list[float]
    """Of the COEFFICIENTS over the readers, as is the next."""
    covariance: list[list[float]]
    noise: float
    """The variance of one rating around its reader's line."""
    readers: list[list[float]]
    """Each one's estimated COEFFICIENTS."""

    @property
    def anyone(self) -> Belief:
        return Belief(np.array(self.mean), np.array(self.covariance))

    @property
    def longest_sentence(self) -> float:
        return self.highest[BIASES.index("sentence_length")]

    def rows(self, words: Words, scores: Sequence[float]) -> np.ndarray:
        """What multiplies the COEFFICIENTS for each word. An unknown covariate follows from the others."""
        values = np.array([[word.get(name) for name in BIASES] for word in words], dtype=float)
        values = values.reshape(-1, len(BIASES)).clip(self.lowest, self.highest) - self.centres
        known = ~np.isnan(values).any(axis=0)
        if not known.all():
            covariance = np.array(self.word_covariance)
            values = values[:, known] @ np.linalg.solve(covariance[known][:, known], covariance[known])
        return np.column_stack([np.ones(len(values)), np.subtract(scores, 0.5), values])

    def after(self, rows: np.ndarray, ratings: Sequence[float]) -> Belief:
        """Of the reader who gave these ratings, in this order."""
        weights = np.minimum(1, np.arange(1, len(rows) + 1) / SETTLING_RATINGS) / self.noise
        precision = np.linalg.inv(self.covariance)
        covariance = np.linalg.inv(precision + rows.T * weights @ rows)
        return Belief(covariance @ (precision @ self.mean + rows.T * weights @ ratings), covariance)

    def corrected(self, reader: Belief, rows: np.ndarray) -> np.ndarray:
        """The scores that leave the least bias, on average over what the reader may be like."""
        products = reader.covariance[COLOUR] + reader.mean[COLOUR] * reader.mean
        # Whoever hardly follows the colours would need huge shifts, which would mislead once they do.
        usual = self.covariance[COLOUR][COLOUR] + self.mean[COLOUR] ** 2
        shifts = -rows[:, OF_BIASES] @ products[OF_BIASES] / max(products[COLOUR], usual)
        return (rows[:, COLOUR] + 0.5 + shifts.clip(-LARGEST_SHIFT, LARGEST_SHIFT)).clip(0, 1)

    def most_telling(self, sentences: Sequence[np.ndarray], count: int) -> dict[int, int]:
        """A word in each of `count` sentences, by their indices. `sentences` has each one's `rows`.

        Each choice is the word that most shrinks the doubt about the biases of usual words.
        """
        rows = np.vstack(sentences)
        places = np.array([(number, at) for number, own in enumerate(sentences) for at in range(len(own))])
        covariance, chosen = np.array(self.covariance), dict[int, int]()
        is_open = np.ones(len(rows), dtype=bool)
        for _ in range(min(count, len(sentences))):
            moves = rows @ covariance
            doubts = (moves * rows).sum(axis=1) + self.noise
            gains = (moves[:, OF_BIASES] @ self.word_covariance * moves[:, OF_BIASES]).sum(axis=1) / doubts
            best = np.where(is_open, gains, -1).argmax()
            sentence, chosen[sentence] = places[best].tolist()
            is_open &= places[:, 0] != sentence
            covariance -= np.outer(moves[best], moves[best]) / doubts[best]
        return chosen

    @classmethod
    def fit(
        cls, readers: Sequence[tuple[Words, Sequence[float], Sequence[float]]], rounds: int = 100
    ) -> Self:
        """From each reader's words, scores and ratings: a linear mixed model, by the EM algorithm."""
        values = np.array([[word[name] for name in BIASES] for words, _, _ in readers for word in words])
        of_words = cls.model_construct(
            centres=values.mean(axis=0).tolist(),
            lowest=values.min(axis=0).tolist(),
            highest=values.max(axis=0).tolist(),
            word_covariance=np.cov(values.T).tolist(),
        )
        data = [(of_words.rows(words, scores), np.asarray(ratings)) for words, scores, ratings in readers]
        squares = np.array([rows.T @ rows for rows, _ in data])
        products = np.array([rows.T @ ratings for rows, ratings in data])[..., None]
        own = np.linalg.solve(squares, products)[..., 0]
        misses = [ratings - rows @ line for (rows, ratings), line in zip(data, own, strict=True)]
        noise = float(np.mean([miss @ miss / (len(miss) - len(COEFFICIENTS)) for miss in misses]))
        mean, covariance = own.mean(axis=0), np.cov(own.T)
        for _ in range(rounds):
            precision = np.linalg.inv(covariance)
            doubts = np.linalg.inv(squares / noise + precision)
            own = (doubts @ (products / noise + (precision @ mean)[:, None]))[..., 0]
            mean, covariance = own.mean(axis=0), np.cov(own.T, bias=True) + doubts.mean(axis=0)
        of_readers = {
            "mean": mean.tolist(),
            "covariance": covariance.tolist(),
            "readers": own.round(4).tolist(),
        }
        return cls(**vars(of_words), **of_readers, noise=noise)


@cache
def published_readers(language: str) -> Population:
    """Those of Schuff et al. (2022), in English or German."""
    return Population.model_validate_json((SHIPPED / shipped_file(language, "readers")).read_bytes())
