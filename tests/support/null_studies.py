"""Studies in which the tested effect is absent on average, or known. Each design returns one `Trial`.

Their people are drawn here, and share no code with the product's simulated readers or with its model.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import explainee
from explainee.perception.columns import DISPLAY, RATING, SENTENCE, WORKER
from explainee.perception.exclusions import select_rows
from explainee.perception.ratings import read_ratings
from explainee.perception.settings import specify
from explainee.perception.simulation import Biases
from explainee.stats.findings import find_all
from explainee.stats.frame import ModelFrame, Term
from explainee.stats.specification import Covariate, Outcome, Specification
from explainee.stats.verdicts import Verdicts
from tests.support.simulated_study import simulate_ratings

CUTS = np.arange(-5, 6, 2)
BASICS = ["saliency", "display_index", "word_length", WORKER, SENTENCE, RATING]


@dataclass
class Trial:
    p_value: float
    lower: float
    upper: float
    truth: float = 0


def verdict(frame, covariate, truth=lambda highest, lowest: 0):
    found = next(each for each in find_all(Verdicts(frame)) if each.covariate == covariate)
    return Trial(found.p_value, found.size.lower, found.size.upper, truth(found.highest, found.lowest))


def difference(table, measure):
    (pair,) = explainee.fit(table, outcome=measure).found.pairs.itertuples()
    return Trial(pair.p_value, pair.lower, pair.upper)


def each(table, column, draw):
    """One draw for each of the column's values."""
    codes, values = pd.factorize(table[column])
    return draw(len(values))[codes]


def latent(table, rng):
    level = each(table, WORKER, lambda size: rng.normal(0, 1, size))
    slope = each(table, WORKER, lambda size: rng.normal(10, 3, size))
    return level + slope * (table["saliency"].to_numpy() - 0.5)


def rated(table, rng, effect):
    felt = latent(table, rng) + effect + rng.logistic(size=len(table))
    return table.assign(**{RATING: 1 + np.searchsorted(CUTS, felt)})


def made_up(rng, participants, trials, **options):
    return simulate_ratings(participants, trials, seed=rng.integers(2**31), **options)


@cache
def published(folder, name):
    return select_rows(read_ratings(folder / "ratings" / f"responses_{name}.csv").table).rows


def with_slopes(table, rng, draw):
    lengths = table["word_length"] - table["word_length"].mean()
    return specify(rated(table[BASICS], rng, each(table, WORKER, draw) * lengths.to_numpy()))


def normal_slopes(rng, participants=50, trials=150, table=None):
    table = made_up(rng, participants, trials) if table is None else table
    return verdict(with_slopes(table, rng, lambda size: rng.normal(0, 0.2, size)), "word_length")


def heavy_tailed_slopes(rng):
    frame = with_slopes(made_up(rng, 25, 80), rng, lambda size: 0.15 * rng.standard_t(2, size))
    return verdict(frame, "word_length")


def skewed_slopes(rng):
    frame = with_slopes(made_up(rng, 25, 80), rng, lambda size: 0.2 * (rng.exponential(size=size) - 1))
    return verdict(frame, "word_length")


def known_slope(rng):
    """The mean slope is 0.2. The true size is that of all such readers, from 20,000 further ones."""
    table = made_up(rng, 25, 80)
    middle = table["word_length"].mean()
    everyone = pd.DataFrame({WORKER: range(20_000), "saliency": rng.random(20_000)})
    start, slopes = latent(everyone, rng), rng.normal(0.2, 0.2, len(everyone))

    def mean_rating(length):
        return expit((start + slopes * (length - middle))[:, None] - CUTS).sum(axis=1).mean()

    frame = with_slopes(table, rng, lambda size: rng.normal(0.2, 0.2, size))
    return verdict(frame, "word_length", lambda high, low: mean_rating(high) - mean_rating(low))


def rank_beside_saliency(rng):
    """Rank goes closely with saliency and sentence length, whose effects are there."""
    table = made_up(rng, 50, 150, biases=Biases(word_length=0.15, sentence_length=-0.1))
    return verdict(specify(table), "normalized_saliency_rank")


def many_levels(rng):
    table = made_up(rng, 12, 30)
    relation = each(table, SENTENCE, lambda size: rng.zipf(1.5, size) % 15).astype(str)
    effect = each(table, SENTENCE, lambda size: rng.normal(0, 1, size))
    table = rated(table[BASICS], rng, effect).assign(dependency_relation=relation)
    return verdict(specify(table), "dependency_relation")


def item_covariate(rng, participants=40, trials=20):
    table = made_up(rng, participants, trials)[[*BASICS, "sentence_length"]]
    effect = each(table, SENTENCE, lambda size: rng.normal(0, 1, size))
    effect += each(table, WORKER, lambda size: rng.normal(0, 0.2, size)) * (table["sentence_length"] - 7)
    return verdict(specify(rated(table, rng, effect.to_numpy())), "sentence_length")


def two_displays(rng, between_subjects):
    table = made_up(rng, 12, 40, displays=("saliency", "bars"), between_subjects=between_subjects)
    side = np.where(table[DISPLAY] == "bars", 0.5, -0.5)
    effect = side * each(table, WORKER, lambda size: rng.normal(0, 1.3, size))
    return rated(table[[*BASICS, DISPLAY]], rng, effect)


def display_effect(rng, between_subjects=False):
    return difference(two_displays(rng, between_subjects), "rating")


def tracking_difference(rng):
    return difference(two_displays(rng, between_subjects=False), "tracking")


def binary_outcome(rng):
    table = made_up(rng, 20, 40)[[WORKER, SENTENCE, "word_length"]].rename(columns={SENTENCE: "item_id"})
    odds = 1 + each(table, WORKER, lambda size: rng.normal(0, 1, size))
    odds += each(table, "item_id", lambda size: rng.normal(0, 0.7, size))
    odds += each(table, WORKER, lambda size: rng.normal(0, 0.2, size)) * (table["word_length"] - 4.7)
    rows = table.astype({WORKER: "category", "item_id": "category", "word_length": float})
    rows["right"] = (rng.random(len(rows)) < expit(odds)).astype(int)
    outcome, length = Outcome("right", "right", "binary"), Covariate("word_length", "length")
    specification = Specification(outcome, {}, covariates=(length,))
    frame = ModelFrame(specification, "main", (Term("smooth", ("word_length",), 10),), rows)
    return verdict(frame, "word_length")


def rotated_trials(rng, table):
    """Real ratings. Each person's trial numbers turn by their own amount, so no common trend is left."""
    turn = each(table, WORKER, lambda size: rng.integers(150, size=size))
    placebo = table[BASICS].assign(display_index=(table["display_index"] + turn) % 150)
    return verdict(specify(placebo), "display_index")


def drawn_for_sentences(rng, table):
    """Real ratings, with a covariate that is drawn at random for each sentence."""
    placebo = each(table, SENTENCE, lambda size: rng.integers(2, 13, size))
    return verdict(specify(table[BASICS].assign(sentence_length=placebo)), "sentence_length")


def swapped_displays(rng, table):
    """Real ratings of bars and heatmaps by 12 people, each of whose two labels are swapped by a coin."""
    people = rng.choice(table[WORKER].unique(), 12, replace=False)
    table = table[table[WORKER].isin(people) & table[DISPLAY].isin(["saliency", "bars"])]
    is_bars = (table[DISPLAY] == "bars") ^ each(table, WORKER, lambda size: rng.random(size) < 0.5)
    placebo = table[BASICS].assign(**{DISPLAY: np.where(is_bars, "bars", "saliency")})
    return difference(placebo, "rating")


MADE_UP = {
    "Heavy-tailed slopes, 25 × 80": heavy_tailed_slopes,
    "Skewed slopes, 25 × 80": skewed_slopes,
    "Normal slopes, 12 × 30": lambda rng: normal_slopes(rng, 12, 30),
    "A display effect that varies around zero, 12 × 40": display_effect,
    "The same between subjects": lambda rng: display_effect(rng, between_subjects=True),
    "The same, for tracking": tracking_difference,
    "An item-level covariate, 40 × 20": item_covariate,
    "An item-level category with rare levels, 12 × 30": many_levels,
    "A binary outcome, 20 × 40": binary_outcome,
}


def on_published_data(folder):
    return {
        "Normal slopes on study 1's trials": lambda rng: normal_slopes(rng, table=published(folder, "en")),
        "Study 1's ratings, trial numbers rotated": lambda rng: rotated_trials(rng, published(folder, "en")),
    }


def held_back(folder):
    """These were first run after the method was settled."""
    first, second, third = (published(folder, name) for name in ("en", "de", "correction"))
    return {
        "Study 2's ratings, trial numbers rotated": lambda rng: rotated_trials(rng, second),
        "Study 1's ratings, a random covariate of sentences": lambda rng: drawn_for_sentences(rng, first),
        "12 people of study 3, two displays swapped at random": lambda rng: swapped_displays(rng, third),
    }


class Rates(NamedTuple):
    """Each share is of the runs that gave a p-value, or an interval."""

    alarms: float
    tests: int
    coverage: float
    intervals: int


def rates(design, runs):
    trials = [design(np.random.default_rng(run)) for run in range(runs)]
    alarms = [each.p_value < 0.05 for each in trials if np.isfinite(each.p_value)]
    covered = [each.lower <= each.truth <= each.upper for each in trials if np.isfinite(each.lower)]
    return Rates(np.mean(alarms), len(alarms), np.mean(covered), len(covered))
