"""A simulated study's conditions, compared by the code that compares them in its report."""

import numpy as np
import pandas as pd

from explainee.power.conditions.plan import ComparisonPlan
from explainee.stats.conditions import ConditionMeans
from explainee.stats.frame import ModelFrame
from explainee.stats.measures import comparison_table, mark_planned
from explainee.stats.meetings import meeting_table
from explainee.stats.specification import AnalysisPlan, Outcome, Specification, Variable
from explainee.stats.tracking import Tracking


def adjusted_p_values(plan: ComparisonPlan, answers: pd.DataFrame) -> dict[frozenset[str], float]:
    """Holm's p for each pair of the family to which the plan's two conditions belong."""
    tests, column = _tests(plan, answers), "p_holm"
    if plan.is_planned:
        key = plan.measure.key
        tests, column = mark_planned(tests, AnalysisPlan(key, plan.planned_pairs), key), "p_planned"
        tests = tests[tests["planned"]]
    return {frozenset((a, b)): p_value for a, b, p_value in tests[["a", "b", column]].to_numpy()}


def _tests(plan: ComparisonPlan, answers: pd.DataFrame) -> pd.DataFrame:
    keys = np.array(list(plan.conditions), dtype=object)
    answers = answers.assign(condition=keys[answers["condition"]])
    match plan.measure.kind:
        case "tracking":
            return Tracking(answers.rename(columns={"answer": "rating"}), plan.measured).comparisons
        case "adjusted mean":
            return _adjusted_means(plan, answers)
        case "head to head":
            choices = answers.rename(columns={"condition": "left", "answer": "left_won"})
            return meeting_table(_specification(plan), choices.assign(right=keys[answers["rival"]]))
    return _means(plan, answers)


def _specification(plan: ComparisonPlan, minus: Outcome | None = None) -> Specification:
    return Specification(
        outcomes=(Outcome("answer", "answer", "continuous", minus=minus),),
        conditions={key: plan.conditions[key] for key in plan.measured},
        participant=Variable("participant", "participant"),
        item=Variable("item", "item"),
    )


def _means(plan: ComparisonPlan, answers: pd.DataFrame) -> pd.DataFrame:
    before = None
    if any(stage.is_before for stage in plan.stages):
        before = Outcome("before", "before", "continuous")
        answer, is_before = answers["answer"], answers["is_before"]
        answers = answers.assign(answer=answer.mask(is_before), before=answer.where(is_before))
    tests = comparison_table(_specification(plan, before), answers)
    return tests.rename(columns={"first": "a", "second": "b"})


def _adjusted_means(plan: ComparisonPlan, answers: pd.DataFrame) -> pd.DataFrame:
    """The simulated answers hold only what the covariates leave over, so the model needs none."""
    rows = answers[["answer", "participant", "item", "condition"]].astype(
        {"participant": "category", "item": "category", "condition": pd.CategoricalDtype(plan.measured)}
    )
    return ConditionMeans(ModelFrame(_specification(plan), "main", (), rows)).comparisons
