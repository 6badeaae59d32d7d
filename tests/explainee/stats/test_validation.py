import numpy as np
import pytest

from explainee.errors import InputError
from explainee.perception.columns import BARS, HEATMAP, RATING, WORKER
from explainee.perception.settings import specify
from explainee.perception.simulation import TYPICAL, Biases
from explainee.stats.builtin import predict_held_out
from explainee.stats.validation import cross_validate
from tests.support.simulated_study import simulate_ratings


def test_strong_biases_make_the_model_the_better_one():
    validation = cross_validate(specify(simulate_ratings(20, 50, TYPICAL.scaled(3))))

    assert 0 < validation.gain_interval[0] < validation.gain < validation.gain_interval[1]
    assert validation.model.error < validation.saliency_alone.error
    assert np.mean(validation.participant_gains) == pytest.approx(validation.gain)
    assert "predicts new readers better than saliency alone" in validation.describe()


def test_without_biases_it_gains_nothing():
    validation = cross_validate(specify(simulate_ratings(20, 50, Biases())))

    assert validation.gain_interval[0] < 0
    assert "readers better than" not in validation.describe()


def test_guessing_scores_as_chance_does():
    table = simulate_ratings(20, 50)
    table[RATING] = np.random.default_rng(0).integers(1, 8, len(table))

    score = cross_validate(specify(table)).saliency_alone

    # Seven equally likely answers: a loss of log 7, and a standard deviation of √((7² - 1) / 12) = 2.
    assert score.log_loss == pytest.approx(np.log(7), abs=0.02)
    assert score.error == pytest.approx(2, abs=0.08)


def test_the_held_out_ratings_have_no_say_in_their_prediction():
    table = simulate_ratings(8, 40)
    rows = np.flatnonzero(table[WORKER] == "simulated-3")
    changed = table.copy()
    changed.loc[rows, RATING] = 7

    (first,), (second,) = (predict_held_out(specify(ratings), [rows]) for ratings in (table, changed))

    assert first == pytest.approx(second)
    assert first.sum(axis=1) == pytest.approx(1)


def test_a_rating_that_only_one_participant_gave_does_not_stop_it():
    table = simulate_ratings(6, 40, displays=(HEATMAP, BARS))
    table[RATING] = table[RATING].clip(upper=6).mask(table.index == 0, 7)

    assert cross_validate(specify(table)).model.log_loss < np.log(6)


def test_too_few_participants_are_refused():
    with pytest.raises(InputError, match="needs 5 participants, and these ratings have 4"):
        cross_validate(specify(simulate_ratings(4, 30)))
