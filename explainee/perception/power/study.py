"""One simulated run of a planned study."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

from explainee.correction import PerceptionModel
from explainee.correction.terms import Axis
from explainee.design.orders import order_name
from explainee.perception.columns import (
    DISPLAY,
    EDGE,
    HEATMAP,
    NEIGHBOURS,
    ORDER,
    RATING,
    SALIENCY,
    SENTENCE,
    WORKER,
)
from explainee.perception.power.plan import Plan
from explainee.perception.settings import with_edges
from explainee.perception.traits import SLOPES, Spread, Traits
from explainee.power.seating import deal

FREQUENCY = "relative_word_frequency"
WORD_PROPERTIES = ("word_length", FREQUENCY, "lemma_polarity", "capitalization", "dependency_relation")
USUAL_SENTENCE_LENGTHS = np.arange(2, 13)
# Long words are rare, which makes their two effects hard to tell apart. Ignoring that would overstate power.
LENGTH_FREQUENCY_CORRELATION = -0.8
# With both in a model, the published readers' length slopes vary by only this share of their usual spread.
# Their frequency effects take the rest, and vary by this much, as multiples of the average effect.
LENGTH_BESIDE_FREQUENCY = 0.63
FREQUENCY_SPREAD = Spread(1.3, skewness=2.0)


def simulate_study(plan: Plan, participants: int, rng: np.random.Generator) -> pd.DataFrame:
    """A ratings table from new readers. Each has their own order of sentences and their own target words."""
    table = _trials(plan, participants, rng)
    if EDGE in plan.covariates:
        table = with_edges(table)
    latent = scaled_prediction(plan.model, table, plan.factors)
    unbiased = scaled_prediction(plan.model, table, dict.fromkeys(plan.covariates, 0))
    own_reading, own_biases = _personal_departures(plan, table, unbiased, rng)
    bias = latent - unbiased + own_biases
    if len(plan.conditions) > 1:
        bias[table[DISPLAY] == list(plan.conditions)[-1]] *= plan.bias_left
    latent = unbiased + bias + own_reading + rng.logistic(size=len(table))
    for effect, weights in (("intercept", 1), ("slope", table[SALIENCY].to_numpy())):
        of_sentences = plan.model.spreads.get(f"sentence_{effect}", 0) * rng.normal(size=plan.trials)
        latent += of_sentences[table[SENTENCE]] * weights
    table[RATING] = np.take(plan.model.scale_points, np.searchsorted(plan.model.cut_points, latent))
    return table.dropna(axis="columns")


def _trials(plan: Plan, participants: int, rng: np.random.Generator) -> pd.DataFrame:
    words = _chosen_words(plan, rng) if plan.words else _made_up_words(plan, rng)
    first = np.flatnonzero(words["word_position"] == 1)
    worker, sentence, condition = deal(plan.groups or [[HEATMAP]], participants, plan.trials, plan.seed)
    length = words["sentence_length"].to_numpy()[first][sentence]
    offset = rng.integers(length)
    table = words.iloc[first[sentence] + offset].reset_index(drop=True)
    table = table.assign(**{WORKER: worker, SENTENCE: sentence, DISPLAY: condition})
    table["display_index"] = table.groupby(WORKER).cumcount()
    if len(plan.conditions) > 1:
        table[ORDER] = table[WORKER].map(table.groupby(WORKER)[DISPLAY].unique().map(order_name))
    return table if SALIENCY in table else table.assign(**_random_scores(offset, length, rng))


def _personal_departures(
    plan: Plan, table: pd.DataFrame, unbiased: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """What the reader's traits add to each rating: their level, sensitivity and drift; and their biases."""
    # The traits are set for cut points that lie 2 apart.
    cuts = plan.model.cut_points
    stretch = (cuts[-1] - cuts[0]) / (len(cuts) - 1) / 2 if len(cuts) > 1 else 1
    covariates = table[[name for name in SLOPES if name in plan.covariates and name in table]].astype(float)
    covariates = stretch * (covariates - covariates.mean()).fillna(0)
    if FREQUENCY in plan.covariates and "word_length" in covariates:
        covariates["word_length"] *= LENGTH_BESIDE_FREQUENCY
    only_frequency = dict.fromkeys(plan.covariates, 0.0) | {FREQUENCY: 1}
    frequency_effect = scaled_prediction(plan.model, table, only_frequency) - unbiased

    reading, biases = np.zeros((2, len(table)))
    saliency, trial, condition = (table[name].to_numpy() for name in (SALIENCY, "display_index", DISPLAY))
    for rows in table.groupby(WORKER).indices.values():
        traits = Traits(rng)
        reading[rows] = traits.reading(saliency[rows], condition[rows]) + traits.drift(trial[rows])
        biases[rows] = covariates.to_numpy()[rows] @ np.array([traits.slopes[name] for name in covariates])
        biases[rows] += FREQUENCY_SPREAD.draw(rng) * frequency_effect[rows]
    return stretch * reading, biases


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
    normal[FREQUENCY] *= np.sqrt(1 - LENGTH_FREQUENCY_CORRELATION**2)
    normal[FREQUENCY] += LENGTH_FREQUENCY_CORRELATION * normal["word_length"]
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
