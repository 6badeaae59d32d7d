"""The power to find a difference between conditions, against t-tests and against the report."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from explainee.analysis.catalogue import FINAL_ACCURACY, HEAD_TO_HEAD, RATING, READING_ERROR, TRACKING
from explainee.analysis.design import AnalysisPlan, AskedQuestion
from explainee.power.conditions.assumptions import CountedItems, Spreads, usual_assumptions
from explainee.power.conditions.curve import ComparisonCurve, adjusted_p_values
from explainee.power.conditions.plan import ComparisonPlan
from explainee.power.conditions.study import add_answers, lay_out
from explainee.power.plan import checked, sizes_in
from explainee.power.runs import estimate_power
from tests.support.experiments import analysed

pytestmark = pytest.mark.slow

RUNS = 400
WITHIN, BETWEEN = [["a", "b"]], [["a"], ["b"]]
TASK = [CountedItems(items="main", counted=[True] * 40)]
BEFORE = CountedItems(items="main", counted=[True] * 40, is_before=True)
MEAN = usual_assumptions(READING_ERROR, TASK)
SHARE = usual_assumptions(FINAL_ACCURACY, TASK)


def plan_for(measure, groups, difference, participants, **settings):
    usual = {
        "conditions": {key: key for group in groups for key in group},
        "first": "a",
        "second": "b",
        "study_screens": 40,
        "replicates": RUNS,
    }
    design = {"groups": groups, "differences": [difference], "participants": [participants]}
    return checked(ComparisonPlan, measure=measure, **usual | design | settings)


def power_of(plan):
    return estimate_power(ComparisonCurve, plan).table["power"].item()


def with_spreads(measure, **sds):
    return measure.model_copy(update={"spreads": Spreads(**sds)})


# Items do not differ here, so the answers come down to a t-test on each participant's means.
@pytest.mark.parametrize(
    ("measure", "groups", "difference", "participants", "expected"),
    [
        # power.t.test(n = 20, delta = 0.4, sd = sqrt(2 * (0.4^2 + 1 / 20)), type = "paired")
        (with_spreads(MEAN, participant=1, participant_in_condition=0.4, answer=1), WITHIN, 0.4, 20, 0.745),
        # power.t.test(n = 30, delta = 0.6, sd = sqrt(1^2 + 0.4^2 + 1 / 40))
        (with_spreads(MEAN, participant=1, participant_in_condition=0.4, answer=1), BETWEEN, 0.6, 60, 0.555),
        # power.t.test(n = 30, delta = 0.1, sd = sqrt(0.15^2 + (0.45 * 0.55 - 0.15^2) / 40))
        (with_spreads(SHARE.model_copy(update={"level": 0.45}), participant=0.15), BETWEEN, 0.1, 60, 0.622),
    ],
    ids=["within", "between", "shares"],
)
def test_power_is_what_r_gives_for_the_t_test(measure, groups, difference, participants, expected):
    found = power_of(plan_for(measure, groups, difference, participants))

    assert found == pytest.approx(expected, abs=3 * np.sqrt(expected * (1 - expected) / RUNS))


def test_items_limit_the_power_however_many_take_part():
    # power.t.test(n = 40, delta = 0.2, sd = sqrt(2 * (0.5^2 + 1 / 100)), type = "paired")
    measure = with_spreads(MEAN, item=1, item_in_condition=0.5, answer=1)

    found = power_of(plan_for(measure, BETWEEN, 0.2, 200))

    assert found == pytest.approx(0.402, abs=3 * np.sqrt(0.25 / RUNS))


@pytest.mark.parametrize(
    ("measure", "groups"),
    [
        (MEAN, WITHIN),
        (SHARE, BETWEEN),
        (SHARE.model_copy(update={"key": "change", "stages": [BEFORE, *TASK]}), BETWEEN),
        (usual_assumptions(RATING, TASK), WITHIN),
        (usual_assumptions(TRACKING, TASK), WITHIN),
        (usual_assumptions(HEAD_TO_HEAD, TASK), WITHIN),
    ],
    ids=lambda value: getattr(value, "key", ""),
)
def test_without_a_difference_the_power_is_the_level_of_the_test(measure, groups):
    alarms = power_of(plan_for(measure, groups, 0, 30)) * RUNS

    low, high = binom.interval(0.999, RUNS, 0.05)
    assert low <= alarms <= high


@pytest.mark.parametrize("measure", [MEAN, SHARE], ids=["mean", "share"])
def test_the_planted_difference_is_the_planned_one(measure):
    plan = plan_for(measure, WITHIN, 0.2, 200, trials=400)
    trials = lay_out(plan, 200)

    answers = pd.concat(add_answers(plan, trials, 0.2, np.random.default_rng(seed)) for seed in range(20))

    first, second = answers.groupby("condition")["answer"].mean()
    assert second - first == pytest.approx(0.2, rel=0.2)


@pytest.mark.parametrize(
    ("pairs", "column", "criterion"),
    [
        ((("a", "b"), ("a", "c")), "p_planned", "for 2 planned comparisons"),
        ((("a", "c"),), "p_holm", "for 3 pairs"),
    ],
)
def test_a_simulated_study_gets_the_p_value_of_its_report(pairs, column, criterion):
    plan = plan_for(MEAN, [["a", "b", "c"]], 0.5, 24, planned_pairs=pairs)
    answers = add_answers(plan, lay_out(plan, 24), 0.5, np.random.default_rng(0))
    export = answers.rename(columns={"participant": "worker_id", "item": "item_id"})
    export["condition"] = np.take(["a", "b", "c"], export["condition"])
    questions = [AskedQuestion(column="answer", text="")]

    report = analysed(
        export, "", "abc", questions=questions, plan=AnalysisPlan(outcome="answer", pairs=pairs)
    )

    reported = report.comparisons.set_index(["a", "b"]).loc[("a", "b"), column]
    assert adjusted_p_values(plan, answers)[frozenset("ab")] == pytest.approx(reported)
    assert criterion in ComparisonCurve(plan, []).criterion


def test_a_size_is_the_whole_studys_and_so_is_its_cost():
    plan = plan_for(SHARE, [["a"], ["b"], ["c"]], 0.1, 30, cost=2, replicates=1)

    curve = estimate_power(ComparisonCurve, plan)

    assert lay_out(plan, 30).groupby("condition")["participant"].nunique().tolist() == [10, 10, 10]
    assert curve.table[["participants", "cost"]].to_numpy().tolist() == [[30, 60]]
    assert "whole study's, and is split into 3 groups" in " ".join(curve.notes())


def test_a_study_too_small_for_the_test_counts_as_a_miss():
    curve = estimate_power(ComparisonCurve, plan_for(MEAN, BETWEEN, 100, 2, replicates=2))

    assert curve.table[["power", "tested"]].to_numpy().tolist() == [[0, 0]]
    assert "They count as misses" in curve.notes()[-1]


def test_the_answer_is_a_sentence_with_the_size_at_which_the_curve_crosses():
    # power.t.test(power = 0.8, delta = 0.7, sd = sqrt(1^2 + 0.4^2 + 1 / 40)) needs 39 in each group.
    measure = with_spreads(MEAN, participant=1, participant_in_condition=0.4, answer=1)
    plan = plan_for(measure, BETWEEN, 0.7, 50).model_copy(update={"participants": (50, 120)})

    (sentence,) = estimate_power(ComparisonCurve, plan).answer()

    size = int(
        re.match(r"You need about (\d+) participants \(\d+ in each group\) for 80% power", sentence)[1]
    )
    assert size == pytest.approx(78, abs=10)


@pytest.mark.parametrize(
    ("typed", "sizes"), [("1,000", [1000]), ("50,100", [50, 100]), ("500, 1,000", [500, 1000])]
)
def test_a_thousand_may_have_its_comma(typed, sizes):
    assert list(map(int, sizes_in(typed))) == sizes
