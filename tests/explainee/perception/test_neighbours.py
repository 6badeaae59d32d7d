"""A word at its sentence's edge has no neighbour, which is not the same as a white one."""

import numpy as np
import pytest

import explainee
from explainee.perception.simulation import Biases
from tests.support.simulated_study import simulate_ratings

RATING = "human_importance_rating"


@pytest.mark.parametrize("missing", [0, np.nan])
def test_a_bias_for_first_words_is_not_put_down_to_their_neighbours(missing):
    ratings = simulate_ratings(20, 80, Biases()).drop(columns="word_position" if missing else [])
    is_first = ratings["left_saliency"] == 0
    ratings.loc[is_first, RATING] = (ratings.loc[is_first, RATING] + 1).clip(upper=7)
    ratings.loc[is_first, "left_saliency"] = missing

    fit = explainee.fit(ratings, engine="builtin", neighbours=True, checks=False)

    found = {finding.covariate: finding for finding in fit.model.findings}
    assert found["sentence_edge"].is_significant and found["sentence_edge"].highest == "first"
    assert found["left_saliency"].p_value > 0.05
    first, second, _ = explainee.correct(["cat"] * 3, [0.5] * 3, model=fit.perception_model()).corrected
    assert first < second - 0.05
