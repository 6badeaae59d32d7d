"""The verdicts' least squares, against t-tests and against really leaving each participant out."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explainee.stats.regression import Regression
from explainee.stats.tracking import Tracking

PEOPLE, TRIALS = 14, 10
WHO = np.repeat(np.arange(PEOPLE), TRIALS)
TRIAL = np.tile(np.arange(TRIALS), PEOPLE)
ONES = np.ones(len(WHO))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_balanced_comparison_within_people_is_the_paired_t_test(rng):
    treated = TRIAL % 2
    outcome = (
        rng.normal(size=PEOPLE)[WHO] + treated * rng.normal(0.5, 1, PEOPLE)[WHO] + rng.normal(size=len(WHO))
    )
    found = Regression(treated[:, None], outcome, WHO, None, [ONES]).estimate(np.eye(1))
    means = [np.bincount(WHO[treated == side], outcome[treated == side]) / (TRIALS / 2) for side in (1, 0)]
    paired = stats.ttest_rel(*means)
    assert found.p_values[0] == pytest.approx(paired.pvalue, rel=1e-4)
    assert found.values[0] + found.margins()[0] == pytest.approx(paired.confidence_interval().high, rel=1e-4)


def test_the_error_is_how_far_the_estimate_moves_without_each_participant(rng):
    columns = np.column_stack([ONES, rng.normal(size=(len(WHO), 2)) ** 3])
    outcome = columns[:, 1] * rng.normal(size=PEOPLE)[WHO] + rng.normal(size=len(WHO))

    def slope(rows):
        return np.linalg.lstsq(columns[rows], outcome[rows])[0][1]

    moves = np.array([slope(person != WHO) for person in range(PEOPLE)]) - slope(WHO >= 0)
    found = Regression(columns, outcome, WHO, None).estimate(np.eye(3)[[1]])
    assert found.values[0] == pytest.approx(slope(WHO >= 0))
    assert found.errors[0] == pytest.approx(np.sqrt((PEOPLE - 1) / PEOPLE * (moves**2).sum()), rel=1e-4)


def test_more_people_cannot_make_up_for_few_items(rng):
    """With no noise but the items', the test is that of the ten items, whatever the number of people."""
    is_long = TRIAL % 2
    by_item = rng.normal(size=TRIALS)
    columns = np.column_stack([ONES, is_long])
    found = Regression(columns, by_item[TRIAL] + 1e-3 * rng.normal(size=len(WHO)), WHO, TRIAL)
    gap = found.estimate(np.eye(2)[[1]])
    welch = stats.ttest_ind(by_item[1::2], by_item[::2], equal_var=False)
    assert gap.values[0] / gap.errors[0] == pytest.approx(welch.statistic, rel=0.1)
    assert gap.freedom[0] == pytest.approx(TRIALS - 1)


def test_two_participants_give_an_estimate_and_no_test(rng):
    rows = WHO < 2
    found = Regression(TRIAL[rows, None], rng.normal(size=rows.sum()), WHO[rows], None, [ONES[rows]])
    slope = found.estimate(np.eye(1))
    assert np.isfinite(slope.values[0])
    assert np.isnan(slope.p_values[0])


def test_tracking_is_the_mean_of_spearmans_correlations_and_its_test_the_paired_one(rng):
    score = rng.random(len(WHO))
    condition = np.where(TRIAL % 2, "a", "b")
    rating = (7 * score + rng.normal(size=len(WHO)) * np.where(TRIAL % 2, 1, 3)).round()
    rows = pd.DataFrame({"participant": WHO, "condition": condition, "score": score, "rating": rating})
    own = rows.groupby(["condition", "participant"])[["score", "rating"]].apply(
        lambda each: stats.spearmanr(each["score"], each["rating"]).statistic
    )
    tracking = Tracking(rows, ["a", "b"])
    for row in tracking.table.itertuples():
        assert row.estimate == pytest.approx(own[row.condition].mean())
    assert tracking.comparisons["p_value"][0] == pytest.approx(
        stats.ttest_rel(own["a"], own["b"]).pvalue, rel=1e-4
    )
