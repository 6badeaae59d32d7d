"""Forward simulation, against arithmetic."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.support.experiments import analysed, estimates, read, simulation_export, told

TRUST = {"column": "trust", "text": "Trust"}


def analyse(table, before="before", outcomes=()):
    return analysed(table, "forward-simulation", baseline="none", stage_before=before, questions=outcomes)


def guesses(**sheets):
    """One person for each condition, with their guesses before and after as strings of 0 and 1."""
    return pd.DataFrame(
        {"worker_id": key, "item_id": item, "condition": key, "stage": stage, "guess_right": right}
        for key, sheet in sheets.items()
        for stage, marks in zip(("before", "after"), sheet, strict=True)
        for item, right in enumerate(marks)
    )


def test_the_change_is_after_minus_before_and_conditions_are_compared_on_it():
    analysis = analyse(guesses(none=("1100", "1110"), lime=("1000", "1111")))
    assert estimates(analysis, "accuracy_before") == {"none": 2 / 4, "lime": 1 / 4}
    assert estimates(analysis, "accuracy") == {"none": 3 / 4, "lime": 4 / 4}
    assert estimates(analysis, "accuracy_change") == {"none": 1 / 4, "lime": 3 / 4}
    (test,) = read(analysis, "comparisons.csv").query("measure == 'accuracy_change'").itertuples()
    assert (test.a, test.b, test.difference) == ("none", "lime", 3 / 4 - 1 / 4)
    assert told(analysis)[1].startswith(
        "“LIME” against “NONE”: +75.0 points against +25.0 points, a difference of +50.0"
    )


def test_where_people_alone_differ_the_test_is_that_of_their_changes():
    """Everyone sees other items, and is right on all or none of a stage's."""
    changes = {"none": [0, 0, 1, -1, 0, 0], "lime": [1, 1, 0, 1, 1, 1]}
    rows = [
        {"worker_id": f"{key}{who}", "item_id": f"{key}{who}/{item}", "condition": key} | guess
        for key in changes
        for who, change in enumerate(changes[key])
        for item in range(3)
        for guess in (
            {"stage": "before", "guess_right": int(change < 0)},
            {"stage": "after", "guess_right": int(change > 0)},
        )
    ]
    (test,) = read(analyse(pd.DataFrame(rows)), "comparisons.csv").query("measure != 'accuracy'").itertuples()
    # The squared deviations from each group's mean sum to 2 and 5/6. Without one of its 6 people, a group's
    # mean moves by a fifth of that person's deviation, and the jackknife of 12 has the factor 11/12.
    error = ((2 + 5 / 6) / 5**2 * 11 / 12) ** 0.5
    assert (test.difference, test.se) == pytest.approx((5 / 6, error), rel=1e-4)
    assert (
        test.p_value == pytest.approx(2 * stats.t.sf(5 / 6 / error, test.df), rel=1e-3) and 10 < test.df <= 11
    )


@pytest.mark.parametrize("within", [False, True])
def test_a_planted_help_and_a_planted_harm_make_the_headline(within):
    table = simulation_export(np.random.default_rng(0), {"lime": 3, "none": 0, "noise": -3}, 120, 30, within)
    assert analyse(table).summary()["answer"][0] == (
        "The gain in accuracy was higher with “LIME” than with “NONE”. "
        "The gain in accuracy was lower with “NOISE” than with “NONE”."
    )


def test_a_group_that_was_better_from_the_start_makes_no_headline():
    table = simulation_export(np.random.default_rng(0), {"none": 0}, 20)
    better = table.assign(worker_id=table["worker_id"] + 20, condition="lime")
    better.loc[better["item_id"] < 12, "guess_right"] = 1
    table.loc[table["item_id"] < 12, "guess_right"] = 0
    analysis = analyse(pd.concat([table, better]))
    assert read(analysis, "comparisons.csv").query("measure == 'accuracy'")["p_holm"].item() < 0.001
    assert analysis.summary()["answer"][0].startswith(
        "No significant difference between the conditions was found in the gain"
    )


def test_without_a_stage_before_the_share_itself_is_compared():
    table = simulation_export(np.random.default_rng(0), {"none": 0, "lime": 3}).query("stage == 'after'")
    analysis = analyse(table.drop(columns="stage"), before=None)
    assert set(read(analysis, "measures.csv")["measure"]) == {"accuracy"}
    assert estimates(analysis, "accuracy") == pytest.approx(
        dict(table.groupby("condition").guess_right.mean())
    )
    assert analysis.summary()["answer"][0] == ("Accuracy was higher with “LIME” than with “NONE”.")


@pytest.mark.parametrize("asked_in", [("before", "after"), ("before",)])
def test_a_question_counts_after_the_explanations_unless_it_was_only_asked_before(asked_in):
    table = simulation_export(np.random.default_rng(0), {"none": 0, "lime": 0})
    table["trust"] = table["trust"].where(table["stage"].isin(asked_in))
    expected = table[table["stage"] == asked_in[-1]].groupby("condition")["trust"].mean()
    assert estimates(analyse(table, outcomes=(TRUST,)), "trust") == pytest.approx(dict(expected))


def test_a_question_called_accuracy_keeps_its_own_answers():
    table = guesses(none=("1100", "1110")).assign(accuracy=5)
    analysis = analyse(table, outcomes=({"column": "accuracy", "text": "How accurate is the model?"},))
    assert estimates(analysis, "accuracy") == {"none": 3 / 4}
    assert estimates(analysis, "accuracy_question") == {"none": 5}
