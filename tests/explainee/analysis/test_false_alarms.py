"""How often an analysis finds something where there is nothing. docs/validation.md has a long run.

In 400 runs, a test of level 5% exceeds 32 false alarms in 4 of 1,000 cases. A test of level 12% stays at or
under 32 in 6 of 1,000.
"""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explainee
from explainee.analysis.catalogue import FORWARD_SIMULATION, HEAD_TO_HEAD
from explainee.analysis.cells import Cells
from explainee.analysis.comparisons import on_parts, pair_weights
from tests.support import placebos

RUNS, MOST_ALARMS = 400, 32


def alarms(p_values):
    assert len(p_values) == RUNS and np.isfinite(p_values).all()
    return np.sum(np.array(p_values) < 0.05)


def p_value_of(measure, rows):
    axes, weights = pair_weights(measure, placebos.CONDITION, "ab")
    return Cells(rows, measure.parts, axes, {}).test(on_parts(measure, weights))["p_value"].item()


@pytest.fixture(scope="module")
def ratings(reference_data):
    return placebos.word_ratings(reference_data)


def test_the_limit_tells_a_valid_test_from_a_lenient_one():
    assert stats.binom.sf(MOST_ALARMS, RUNS, 0.05) < 0.005 and stats.binom.cdf(MOST_ALARMS, RUNS, 0.12) < 0.01


def test_a_placebo_gets_the_p_value_of_its_report(ratings):
    rows = placebos.items_of_conditions(ratings, np.random.default_rng(0), 20, 12)

    analysis = explainee.fit(
        rows, outcome="answer", participant="participant", item="item", condition="condition"
    )

    assert analysis.comparisons["p_value"].item() == pytest.approx(placebos.p_value(rows))


@pytest.mark.parametrize(
    ("design", "people", "items"),
    [("Between subjects", 10, 6), ("Within subjects", 50, 6), ("Items go with conditions", 30, 10)],
)
def test_real_word_ratings(ratings, design, people, items):
    assert alarms(placebos.p_values(placebos.DESIGNS[design], ratings, RUNS, people, items)) <= MOST_ALARMS


@pytest.mark.parametrize(
    ("study", "design"), [("chatgpt-advice", "Groups of 1 to 3"), ("card-game", "Labels swapped by item")]
)
def test_real_decisions_with_advice(reference_data, study, design):
    answers = placebos.advice(reference_data, study)
    assert alarms(placebos.p_values(placebos.DESIGNS[design], answers, RUNS, 30)) <= MOST_ALARMS


def test_the_same_check_fails_a_t_test_on_the_participants_means(ratings):
    def paired_t(rows):
        means = rows.pivot_table("answer", "participant", "condition")
        return stats.ttest_rel(means["a"], means["b"]).pvalue

    assert (
        alarms(placebos.p_values(placebos.items_of_conditions, ratings, RUNS, 30, 10, paired_t))
        > 4 * MOST_ALARMS
    )


def test_real_peoples_change_between_random_groups(ratings):
    """The first half of each person's ratings stands for the test before the explanations."""
    answers = ratings.assign(
        guess_right=1.0 * (ratings["answer"] > 4),
        is_before=1.0 * (ratings.groupby("participant").cumcount() < 75),
    )

    def test(rows):
        return p_value_of(FORWARD_SIMULATION.measures[0], rows)

    assert alarms(placebos.p_values(placebos.between, answers, RUNS, 12, 32, test)) <= MOST_ALARMS


def test_real_peoples_leanings_with_the_names_swapped_for_a_random_half(ratings):
    """Of a person's nth rating in one display and their nth in another, the higher one wins."""
    turns = ratings.assign(turn=ratings.groupby(["participant", "group"]).cumcount())
    met = turns[turns["group"] == 0].merge(
        turns[turns["group"] == 1], on=["participant", "turn"], suffixes=("", "_")
    )
    choices = met[met["answer"] != met["answer_"]].assign(won=1.0 * (met["answer"] > met["answer_"]))

    def named_by_a_coin(answers, rng, people, items):
        rows = placebos.sample(answers, rng, people, items)
        is_swapped = (rng.random(people) < 0.5)[rows["participant"]]
        left = rows.assign(condition=np.where(is_swapped, "b", "a"), rival=np.where(is_swapped, "a", "b"))
        right = left.assign(condition=left["rival"], rival=left["condition"], won=1 - left["won"])
        return pd.concat([left, right], ignore_index=True)

    found = placebos.p_values(
        named_by_a_coin, choices, RUNS, 20, test=lambda rows: p_value_of(HEAD_TO_HEAD, rows)
    )
    assert alarms(found) <= MOST_ALARMS
