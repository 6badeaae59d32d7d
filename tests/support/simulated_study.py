"""A whole ratings table from made-up sentences and simulated readers."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from explainee.perception.columns import DISPLAY, HEATMAP, ORDER, RATING, SALIENCY, SENTENCE, TIME, WORKER
from explainee.perception.simulation import CUT_POINTS, INTERCEPT, SALIENCY_SLOPE, TYPICAL, Biases, Reader

LONGEST_SENTENCE = 12
_RELATIONS = ("punct", "nsubj", "obj", "amod", "det", "root")


class TextbookReader(Reader):
    """Just as the paper's model assumes: only the level and the slope on saliency are their own.

    Real readers are not like this. It serves to test that an engine recovers the model that it fits.
    """

    def __init__(self, seed, biases):
        self._rng, self.biases = np.random.default_rng(seed), biases
        self._level = INTERCEPT + self._rng.normal(0, 0.8)
        self._slope = SALIENCY_SLOPE + self._rng.normal(0, 1.2)

    def rate_all(self, words):
        shown = words.get("shown_saliency", words[SALIENCY]).to_numpy()
        latent = self._level + self._slope * shown + self._bias(words)
        return 1 + np.searchsorted(CUT_POINTS, latent + self._rng.logistic(size=len(latent)))


def textbook_ratings(*args, **options) -> pd.DataFrame:
    return simulate_ratings(*args, reader=TextbookReader, **options)


def simulate_ratings(
    participants: int = 20,
    sentences: int = 60,
    biases: Biases = TYPICAL,
    *,
    displays: Sequence[str] = (HEATMAP,),
    between_subjects: bool = False,
    seed: int = 0,
    reader: type[Reader] = Reader,
) -> pd.DataFrame:
    """Everyone rates one random word of every sentence, in their own order and with their own scores."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(2, LONGEST_SENTENCE + 1, sentences)
    words = _made_up_words(rng, (sentences, LONGEST_SENTENCE))
    worker, trial = np.divmod(np.arange(participants * sentences), sentences)
    sentence = rng.permuted(trial.reshape(participants, sentences), axis=1).ravel()
    length, row = lengths[sentence], np.arange(len(worker))
    position = rng.integers(1, length + 1)
    # Scores stand at positions 1 to the sentence's length, with zeros on both sides.
    slots = np.arange(LONGEST_SENTENCE + 2)
    scores = rng.random((len(row), len(slots))) * ((slots >= 1) & (slots <= length[:, None]))
    saliency = scores[row, position]
    orders = [(name,) for name in displays] if between_subjects else list(permutations(displays))
    order = np.array(orders)[worker % len(orders)]
    table = pd.DataFrame(
        {
            SALIENCY: saliency,
            "display_index": trial,
            "sentence_length": length,
            "normalized_saliency_rank": (scores >= saliency[:, None]).sum(axis=1) / length,
            "word_position": position,
            "left_saliency": scores[row, position - 1],
            "right_saliency": scores[row, position + 1],
            **{name: values[sentence, position - 1] for name, values in words.items()},
            SENTENCE: [f"sentence-{number + 1}" for number in sentence],
            WORKER: [f"simulated-{number + 1}" for number in worker],
            DISPLAY: order[row, trial * order.shape[1] // sentences],
            ORDER: ["__".join(names) for names in order],
            TIME: rng.lognormal(8.5, 0.5, len(row)).round(),
            "simulated": True,
        }
    )
    return table.assign(**{RATING: rate_table(table, biases, seed=seed, reader=reader)})


def _made_up_words(rng: np.random.Generator, shape: tuple[int, int]) -> dict[str, np.ndarray]:
    length = 1 + rng.negative_binomial(4, 0.52, shape).clip(max=14)
    return {
        "word_length": length,
        # As in real text, long words are rare and most words carry no sentiment.
        "relative_word_frequency": (0.05 * rng.beta(0.5, 0.6 * length**1.5)).round(7),
        "lemma_polarity": (rng.uniform(-1, 1, shape) * (rng.random(shape) < 0.3)).round(2),
        "capitalization": rng.choice(["other", "first_upper", "all_upper"], shape, p=[0.72, 0.2, 0.08]),
        "dependency_relation": rng.choice(_RELATIONS, shape),
    }


def rate_table(
    trials: pd.DataFrame, biases: Biases = TYPICAL, *, seed: int = 0, reader: type[Reader] = Reader
) -> np.ndarray:
    """A rating for each row, from one new reader for each `worker_id`."""
    ratings = np.empty(len(trials), dtype=int)
    for number, rows in enumerate(trials.groupby(WORKER, sort=False, observed=True).indices.values()):
        ratings[rows] = reader((seed, number), biases).rate_all(trials.iloc[rows])
    return ratings
