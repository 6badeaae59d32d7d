"""The preference study, against arithmetic."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit

from explainee.errors import InputError
from explainee.experiments.preference import analyse_preference
from explainee.stats.specification import Outcome, Specification
from tests.support.experiments import estimates, preference_export, read, source


def choices(words):
    """Each word is a choice by another person on another item: the left, the right, and l or r."""
    table = pd.DataFrame(map(list, words), columns=["left", "right", "preferred"])
    sides = table["preferred"].map({"l": "left", "r": "right"})
    return table.assign(worker_id=table.index, item_id=table.index, preferred=sides)


def analyse(table, keys="abc", outcomes=()):
    specification = Specification(outcomes, {key: key.upper() for key in keys})
    return analyse_preference(source(table), specification, title="Preference")


def test_a_pairs_share_counts_both_sides():
    analysis = analyse(choices(["abl", "abl", "bar", "bal", "acr", "cal", "bcl", "bc-"]))
    pairs = read(analysis, "pairs.csv")[["a", "b", "n", "a_left", "a_wins", "a_share"]]
    assert pairs.to_numpy().tolist() == [
        ["a", "b", 4, 2, 3, 3 / 4],
        ["a", "c", 2, 1, 0, 0],
        ["b", "c", 1, 1, 1, 1],
    ]
    assert estimates(analysis, "win_share") == pytest.approx({"a": 3 / 6, "b": 2 / 5, "c": 2 / 3})
    assert read(analysis, "comparisons.csv")["difference"].tolist() == [1 / 4 - 3 / 4, 1, -1]
    assert analysis.summary()["n_used"] == 7


def test_independent_choices_get_the_score_test_and_the_strengths_that_solve_the_likelihood():
    analysis = analyse(choices(["abl", "bar"] * 15 + ["abr", "bal"] * 5), "ab")
    (pair,) = read(analysis, "pairs.csv").itertuples()
    # 30 of 40. The clustered variance has the divisor 39, so that is the effective sample size.
    assert pair.p_value == pytest.approx(2 * stats.t.sf(0.25 / (0.25 / 39) ** 0.5, df=39))
    # With strengths s and -s, a's expected wins equal its 30 real ones and its imaginary draw.
    strength = optimize.brentq(lambda s: 40 * expit(2 * s) + expit(s) - 30.5, 0, 5)
    assert read(analysis, "ranking.csv")["strength"].tolist() == pytest.approx([strength, -strength])


def test_a_planted_order_is_recovered():
    table = preference_export(np.random.default_rng(0), {"a": 0, "b": 2, "c": -2})
    analysis = analyse(table)
    assert read(analysis, "ranking.csv")["condition"].tolist() == ["b", "a", "c"]
    assert analysis.summary()["answer"][0] == "People preferred “B” to every other explanation."


def test_one_that_always_wins_has_a_finite_strength_and_a_test():
    analysis = analyse(choices(["abl", "bar"] * 10), "ab")
    assert np.isfinite(read(analysis, "ranking.csv")[["strength", "low", "high"]]).all(axis=None)
    assert analysis.summary()["answer"][0] == "People preferred “A” to “B”."


def test_always_choosing_the_left_is_no_preference_and_uneven_sides_get_a_warning():
    even = analyse(choices(["abl", "bal"] * 20), "ab")
    assert even.summary()["answer"][0].startswith("No clear preference.")
    assert read(even, "ranking.csv")["rank"].tolist() == [1, 1]
    assert b"liking for a side" not in even.files()["report.html"]
    assert b"liking for a side" in analyse(choices(["abl"] * 20 + ["bal"]), "ab").files()["report.html"]


def test_a_further_question_counts_for_the_left_and_does_not_blur_the_preferences():
    table = preference_export(np.random.default_rng(0), {"a": 0, "b": 2, "c": -2})
    table["trust"] += 3 * (table["left"] == "c")
    analysis = analyse(table, outcomes=(Outcome("trust", "Trust", "ordinal"),))
    assert estimates(analysis, "trust") == pytest.approx(dict(table.groupby("left")["trust"].mean()))
    assert set(read(analysis, "comparisons.csv")["measure"]) == {"head_to_head", "trust"}
    answer = " ".join(analysis.summary()["answer"])
    assert "C, compared with “A”: people scored higher on “Trust (when on the left)”" in answer
    assert "no clear difference" not in answer


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"right": "z"}, "row 2: right .* must be one of a, b, c"),
        ({"right": "a"}, "row 2: right .* must differ from left"),
        ({"preferred": "a"}, "row 2: preferred .* must be left or right"),
        ({"preferred": ""}, "No usable participant has chosen"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        analyse(choices(["abl"]).assign(**change))
