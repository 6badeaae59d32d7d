"""The preference study, against arithmetic."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit

from explainee.errors import InputError
from tests.support.experiments import analysed, estimates, preference_export, read


def choices(words):
    """Each word is a choice by another person on another item: the left, the right, and l or r."""
    table = pd.DataFrame(map(list, words), columns=["left", "right", "preferred"])
    sides = table["preferred"].map({"l": "left", "r": "right"})
    return table.assign(worker_id=table.index, item_id=table.index, preferred=sides)


def analyse(table, keys="abc", outcomes=()):
    return analysed(table, "preference", keys, questions=outcomes)


def test_a_pairs_share_counts_both_sides():
    analysis = analyse(choices(["abl", "abl", "bar", "bal", "acr", "cal", "bcl", "bc-"]))
    pairs = read(analysis, "pairs.csv")[["a", "b", "n", "a_left", "a_wins", "a_share"]]
    assert pairs.round(9).to_numpy().tolist() == [
        ["a", "b", 4, 2, 3, 3 / 4],
        ["a", "c", 2, 1, 0, 0],
        ["b", "c", 1, 1, 1, 1],
    ]
    assert estimates(analysis, "win_share") == pytest.approx({"a": 3 / 6, "b": 2 / 5, "c": 2 / 3})
    assert read(analysis, "comparisons.csv")["difference"].tolist() == pytest.approx([1 / 4 - 3 / 4, 1, -1])
    assert analysis.summary()["n_used"] == 7


def test_independent_choices_get_students_test_and_the_strengths_that_solve_the_likelihood():
    analysis = analyse(choices(["abl", "bar"] * 15 + ["abr", "bal"] * 5), "ab")
    (pair,) = read(analysis, "pairs.csv").itertuples()
    student = stats.ttest_1samp([1] * 30 + [0] * 10, 0.5)
    assert pair.a_share == pytest.approx(0.75)
    assert read(analysis, "comparisons.csv")["t"].item() == pytest.approx(-student.statistic, rel=0.02)
    # With strengths s and -s, a's expected wins equal its 30 real ones and its imaginary draw.
    strength = optimize.brentq(lambda s: 40 * expit(2 * s) + expit(s) - 30.5, 0, 5)
    assert read(analysis, "ranking.csv")["strength"].tolist() == pytest.approx([strength, -strength])


def test_a_planted_order_is_recovered():
    table = preference_export(np.random.default_rng(0), {"a": 0, "b": 2, "c": -2})
    analysis = analyse(table)
    assert read(analysis, "ranking.csv")["condition"].tolist() == ["b", "a", "c"]
    assert analysis.summary()["answer"][0] == (
        "People preferred “B” to “A”. People preferred “A” to “C”. People preferred “B” to “C”."
    )


def test_one_that_always_wins_has_a_finite_strength_and_a_test():
    analysis = analyse(choices(["abl", "bar"] * 10), "ab")
    assert np.isfinite(read(analysis, "ranking.csv")[["strength", "lower", "upper"]]).all(axis=None)
    assert analysis.summary()["answer"][0] == "People preferred “A” to “B”."


def test_always_choosing_the_left_is_no_preference_and_uneven_sides_get_a_warning():
    even = analyse(choices(["abl", "bal"] * 20), "ab")
    assert even.summary()["answer"][0].startswith("No significant difference")
    assert read(even, "ranking.csv")["rank"].tolist() == [1, 1]
    assert b"liking for a side" not in even.files()["report.html"]
    assert b"liking for a side" in analyse(choices(["abl"] * 20 + ["bal"]), "ab").files()["report.html"]


def test_a_further_question_counts_for_the_left_and_does_not_blur_the_preferences():
    table = preference_export(np.random.default_rng(0), {"a": 0, "b": 2, "c": -2})
    table["trust"] += 3 * (table["left"] == "c")
    analysis = analyse(table, outcomes=({"column": "trust", "text": "Trust"},))
    means = dict(table.groupby("left")["trust"].mean())
    assert estimates(analysis, "trust") == pytest.approx(means)
    assert set(read(analysis, "comparisons.csv")["measure"]) == {"head_to_head", "trust"}
    answer = " ".join(analysis.summary()["answer"])
    assert (
        "The answer to “Trust”: " in answer
        and f"“C” against “A” is {means['c'] - means['a']:+.2f} " in answer
    )
    assert "count for the condition on the left" in " ".join(analysis.notes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"right": "a"}, "row 2: right .* must differ from left"),
        ({"preferred": "a"}, "row 2: preferred .* must be left or right"),
        ({"preferred": ""}, "no answer counts towards preference"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        analyse(choices(["abl"]).assign(**change))
