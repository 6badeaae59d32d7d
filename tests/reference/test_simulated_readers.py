"""Simulated readers rate the published trials, and differ from one another as the real readers did.

Both are measured alike: by one least-squares fit for each participant, in rating points.
"""

import numpy as np
import pandas as pd
import pytest

from explainee.perception.columns import BARS, DISPLAY, HEATMAP, RATING, TIME, WORKER
from explainee.perception.simulation import TYPICAL, Biases
from tests.support.simulated_study import rate_table

COPIES = 6
TRAITS = ["level", "saliency", "word_length", "sentence_length", "trend", "waves"]


def published(reference_data, name):
    ratings = pd.read_csv(reference_data / f"ratings/responses_{name}.csv")
    return ratings[(ratings[TIME] < 60_000) & (ratings.word_length < 20)]


def simulated(ratings, biases=TYPICAL):
    copies = [ratings.assign(**{WORKER: ratings[WORKER] + str(copy)}) for copy in range(COPIES)]
    trials = pd.concat(copies, ignore_index=True)
    return trials.assign(**{RATING: rate_table(trials, biases)})


def own_fits(ratings):
    """Each participant's coefficients, and their sampling variances."""
    time = np.pi * (ratings.display_index + 0.5) / 150
    columns = ratings[["saliency", "word_length", "sentence_length"]].assign(
        trend=np.cos(time), **{f"wave{number}": np.cos(number * time) for number in range(2, 7)}
    )
    columns = (columns - columns.mean()).assign(level=1)
    estimates, variances = [], []
    for rows in ratings.groupby(WORKER).indices.values():
        x, y = columns.to_numpy()[rows], ratings[RATING].to_numpy()[rows]
        coefficients, (squares,), *_ = np.linalg.lstsq(x, y)
        estimates.append(coefficients)
        variances.append(squares / (len(y) - x.shape[1]) * np.diag(np.linalg.inv(x.T @ x)))
    return pd.DataFrame(estimates, columns=columns.columns), pd.DataFrame(variances, columns=columns.columns)


def spreads(ratings):
    """The SD between people net of sampling noise, and the design effect. The quicker waves are pooled."""
    estimates, variances = own_fits(ratings)
    parts = pd.DataFrame({"seen": estimates.var(), "noise": variances.mean()})
    parts.loc["waves"] = parts.filter(like="wave", axis=0).mean()
    parts = parts.loc[TRAITS]
    return np.sqrt(parts.seen - parts.noise).to_dict(), (parts.seen / parts.noise).to_dict()


@pytest.mark.parametrize("biases", [TYPICAL, Biases()], ids=["typical", "no bias on average"])
def test_spreads_and_design_effects_are_those_of_study_1(reference_data, biases):
    real = published(reference_data, "en")
    sds, design_effects = spreads(simulated(real, biases))
    real_sds, real_design_effects = spreads(real)
    # From 50 people, an SD has a standard error of 10% at best, and of 20% where the tails are heavy.
    assert sds == pytest.approx(real_sds, rel=0.25)
    assert design_effects == pytest.approx(real_design_effects, rel=0.45)


def test_they_carry_over_to_the_german_study_which_they_were_not_set_by(reference_data):
    real = published(reference_data, "de")
    sds, real_sds = spreads(simulated(real))[0], spreads(real)[0]
    # The German sentences are twice as long, and a token more or less matters less in them.
    del sds["sentence_length"], real_sds["sentence_length"]
    assert sds == pytest.approx(real_sds, rel=0.35)


def test_a_few_readers_carry_the_word_length_bias_and_a_few_ignore_the_colours(reference_data):
    real = published(reference_data, "en")
    for ratings in (real, simulated(real)):
        estimates, _ = own_fits(ratings)
        assert estimates.word_length.skew() > 1 and estimates.word_length.kurt() > 1
        assert estimates.saliency.skew() < -1


def test_without_a_planted_bias_the_average_reader_has_none(reference_data):
    estimates, _ = own_fits(simulated(published(reference_data, "en"), Biases()))
    biases = estimates.drop(columns=["level", "saliency"])
    assert (biases.mean() / biases.sem()).abs().max() < 3.5


def test_a_display_moves_each_reader_by_an_amount_of_their_own(reference_data):
    def spread(ratings):
        means = ratings.groupby([WORKER, DISPLAY])[RATING].mean().unstack()
        return (means[BARS] - means[HEATMAP]).std()

    real = published(reference_data, "correction")
    assert spread(simulated(real)) == pytest.approx(spread(real), rel=0.2)
