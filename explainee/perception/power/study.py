"""One simulated run of a planned study."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

from explainee.correction import PerceptionModel
from explainee.correction.terms import Axis
from explainee.perception.columns import CATEGORICAL, NEIGHBOURS, RATING, SALIENCY, SENTENCE, WORKER
from explainee.perception.power.plan import Plan

WORD_PROPERTIES = ("word_length", "relative_word_frequency", "lemma_polarity", *CATEGORICAL)
USUAL_SENTENCE_LENGTHS = np.arange(2, 13)
# Long words are rare, which makes their two effects hard to tell apart. Ignoring that would overstate power.
LENGTH_FREQUENCY_CORRELATION = -0.8


def simulate_study(plan: Plan, participants: int, rng: np.random.Generator) -> pd.DataFrame:
    """A ratings table from new readers. Each has their own order of sentences and their own target words."""
    words = _chosen_words(plan, rng) if plan.words else _made_up_words(plan, rng)
    first = np.flatnonzero(words["word_position"] == 1)
    worker, trial = np.divmod(np.arange(participants * plan.trials), plan.trials)
    sentence = rng.permuted(trial.reshape(participants, plan.trials), axis=1).ravel()
    length = words["sentence_length"].to_numpy()[first][sentence]
    offset = rng.integers(length)
    table = words.iloc[first[sentence] + offset].reset_index(drop=True)
    table = table.assign(display_index=trial, **{WORKER: worker, SENTENCE: sentence})
    if SALIENCY not in table:
        table = table.assign(**_random_scores(offset, length, rng))

    latent = scaled_prediction(plan.model, table, plan.factors) + rng.logistic(size=len(table))
    for group, codes in (("worker", worker), ("sentence", sentence)):
        intercepts, slopes = (
            plan.model.spreads.get(f"{group}_{effect}", 0) * rng.normal(size=codes.max() + 1)
            for effect in ("intercept", "slope")
        )
        latent += intercepts[codes] + slopes[codes] * table[SALIENCY].to_numpy()
    table[RATING] = np.take(plan.model.scale_points, np.searchsorted(plan.model.cut_points, latent))
    return table.dropna(axis="columns")


def scaled_prediction(model: PerceptionModel, table: pd.DataFrame, scales: dict[str, float]) -> np.ndarray:
    """Each covariate's departure from its average effect is scaled, so that 0 removes it and nothing else."""
    unknown = np.full(len(table), np.nan)
    latent = np.full(len(table), model.intercept)
    for term in model.terms:
        # A term reads an unknown value as the average, so scale × known + (1 - scale) × unknown does it.
        mixtures = [
            [(scales.get(name, 1), table.get(name, unknown)), (1 - scales.get(name, 1), unknown)]
            for name in term.covariates
        ]
        for corner in product(*mixtures):
            weights, values = zip(*corner, strict=True)
            if weight := np.prod(weights):
                latent += weight * term.at(dict(zip(term.covariates, values, strict=True)))
    return latent


def _random_scores(offset: np.ndarray, length: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """What follows for the rated word when all words of its sentence get uniform scores."""
    saliency = rng.random(len(length))
    has_neighbour = np.array([offset > 0, offset < length - 1])
    neighbours = rng.random(has_neighbour.shape) * has_neighbour
    higher_elsewhere = rng.binomial(length - 1 - has_neighbour.sum(axis=0), 1 - saliency)
    rank = 1 + (neighbours > saliency).sum(axis=0) + higher_elsewhere
    scores = {SALIENCY: saliency, "normalized_saliency_rank": rank / length}
    return scores | dict(zip(NEIGHBOURS, neighbours, strict=True))


def _chosen_words(plan: Plan, rng: np.random.Generator) -> pd.DataFrame:
    chosen = rng.choice(len(plan.words), plan.trials, replace=False)
    return pd.DataFrame([word for sentence in chosen for word in plan.words[sentence]])


def _made_up_words(plan: Plan, rng: np.random.Generator) -> pd.DataFrame:
    """Each covariate is distributed as in the ratings that the model was fitted on."""
    axes = {axis.covariate: axis for term in plan.model.terms for axis in term.axes}
    if "sentence_length" in axes:
        lengths = (
            _quantiles(axes["sentence_length"], rng.random(plan.trials)).round().clip(1, 200).astype(int)
        )
    else:
        lengths = rng.choice(USUAL_SENTENCE_LENGTHS, plan.trials)
    normal = {name: rng.normal(size=lengths.sum()) for name in WORD_PROPERTIES}
    normal["relative_word_frequency"] *= np.sqrt(1 - LENGTH_FREQUENCY_CORRELATION**2)
    normal["relative_word_frequency"] += LENGTH_FREQUENCY_CORRELATION * normal["word_length"]
    return pd.DataFrame(
        {
            "sentence_length": np.repeat(lengths, lengths),
            "word_position": np.concatenate([np.arange(1, length + 1) for length in lengths]),
            **{name: _quantiles(axes[name], ndtr(normal[name])) for name in WORD_PROPERTIES if name in axes},
        }
    )


def _quantiles(axis: Axis, shares: np.ndarray) -> np.ndarray:
    cumulative = np.cumsum(axis.shares)
    return np.take(
        axis.levels or axis.points, np.searchsorted(cumulative, shares * cumulative[-1]), mode="clip"
    )
