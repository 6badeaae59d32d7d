"""The verdicts' least squares, against t-tests and against really leaving each participant out."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explainee.stats.regression import Regression
from tests.support.experiments import analysed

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
    assert gap.df[0] == pytest.approx(TRIALS - 1, rel=1e-3)


def test_two_participants_give_an_estimate_and_no_test(rng):
    rows = WHO < 2
    found = Regression(TRIAL[rows, None], rng.normal(size=rows.sum()), WHO[rows], None, [ONES[rows]])
    slope = found.estimate(np.eye(1))
    assert np.isfinite(slope.values[0])
    assert np.isnan(slope.p_values[0])


def test_tracking_is_the_mean_of_spearmans_correlations_and_its_test_the_paired_one(rng):
    score = rng.random(len(WHO))
    condition = np.where(TRIAL % 2, "a", "b")
    rating = (7 * score + rng.normal(size=len(WHO)) * np.where(TRIAL % 2, 1, 3)).round().clip(1, 7)
    rows = pd.DataFrame({"participant": WHO, "condition": condition, "score": score, "rating": rating})
    own = rows.groupby(["condition", "participant"])[["score", "rating"]].apply(
        lambda each: stats.spearmanr(each["score"], each["rating"]).statistic
    )
    names = {"participant": "worker_id", "score": "saliency", "rating": "human_importance_rating"}
    analysis = analysed(rows.rename(columns=names), "heatmap-variants")
    for row in analysis.conditions.itertuples():
        assert row.estimate == pytest.approx(own[row.condition].mean())
    assert analysis.comparisons["p_value"][0] == pytest.approx(
        stats.ttest_rel(own["a"], own["b"]).pvalue, rel=1e-4
    )


def test_items_that_are_harder_for_everybody_do_not_change_a_test(rng):
    """Neither between subjects, nor where the items are rotated through the conditions."""
    noise = (
        rng.normal(size=len(WHO))
        + rng.normal(size=PEOPLE)[WHO]
        + rng.normal(size=(TRIALS, 2))[TRIAL, WHO % 2]
    )
    for condition in (WHO % 2, (WHO + TRIAL) % 2):
        plain, uneven = (
            Regression(np.eye(2)[condition], noise + scale * TRIAL**2, WHO, TRIAL).estimate(
                np.array([[-1, 1]])
            )
            for scale in (0, 1)
        )
        assert uneven.p_values == pytest.approx(plain.p_values)


def test_between_subjects_the_variance_is_the_denominator_of_clarks_quasi_f(rng):
    people, items = 200, 40
    who, what = np.divmod(np.arange(people * items), items)
    outcome = (
        rng.normal(size=people)[who]
        + rng.normal(size=(items, 2))[what, who % 2]
        + 3 * rng.normal(size=len(who))
    )
    table = outcome.reshape(people // 2, 2, items)
    by_people = table.mean(axis=2).var(axis=0, ddof=1).sum() / (people / 2)
    by_items = np.diff(table.mean(axis=0), axis=0).var(ddof=1) / items
    rest = table - table.mean(axis=0) - table.mean(axis=2, keepdims=True) + table.mean(axis=(0, 2))[:, None]
    noise = 4 * (rest**2).sum() / ((people - 2) * (items - 1)) / (people * items)
    found = Regression(np.eye(2)[who % 2], outcome, who, what).estimate(np.array([[-1, 1]]))
    variance = by_people + by_items - noise
    assert found.errors[0] ** 2 == pytest.approx(variance, rel=0.01)
    assert found.df[0] == pytest.approx(variance**2 / (by_people**2 / 198 + by_items**2 / 39), rel=0.02)
