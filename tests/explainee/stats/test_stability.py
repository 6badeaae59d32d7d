from dataclasses import replace

import numpy as np
import pytest

from explainee.perception.settings import specify
from explainee.stats import builtin
from explainee.stats.stability import Verdict, assess_stability
from tests.support.simulated_study import simulate_ratings


@pytest.mark.parametrize(
    ("lowest", "highest", "word"),
    [(0, 0.049, "stable"), (0.05, 1, "stable"), (0.049, 0.05, "fragile"), (0.0002, 0.07, "fragile")],
)
def test_a_verdict_is_stable_if_it_stays_on_one_side_of_the_level(lowest, highest, word):
    assert str(Verdict(lowest, highest)) == word


def verdicts_with_a_twin_of_word_length(noise):
    table = simulate_ratings(20, 60)
    twin = table["word_length"] + np.random.default_rng(0).normal(0, noise, len(table))
    specification = specify(table.assign(word_position=twin))
    return assess_stability(specification, builtin.fit_model(specification)).verdicts


def test_terms_that_can_borrow_each_others_signal_are_fragile():
    verdicts = verdicts_with_a_twin_of_word_length(noise=0)

    assert not verdicts["s(word_length)"].stable
    assert not verdicts["s(word_position)"].stable
    assert verdicts["s(saliency)"].stable


def test_a_planted_effect_does_not_leak_into_a_correlated_covariate():
    verdicts = verdicts_with_a_twin_of_word_length(noise=0.1)

    assert verdicts["s(word_length)"].highest_p < 0.05 < verdicts["s(word_position)"].lowest_p


def test_another_engine_is_checked_against_the_builtin_optima_and_its_own_p_value_counts():
    specification = specify(simulate_ratings(12, 50))
    ours = builtin.fit_model(specification)
    doubtful = replace(ours.terms["s(word_length)"], p_value=0.3)
    theirs = replace(ours, near_optima=(), terms=ours.terms | {"s(word_length)": doubtful})

    stability = assess_stability(specification, theirs)

    assert assess_stability(specification, ours).verdicts["s(word_length)"].stable
    assert not stability.verdicts["s(word_length)"].stable
    assert stability.verdicts["s(word_length)"].highest_p == 0.3
    assert f"of which {len(ours.near_optima)} ended within 2 REML units" in stability.describe()
