"""What a study measures and plans to test, and keeping a draft's plan true to the rest of its design."""

from dataclasses import replace

import pandas as pd

from explainee.analysis.catalogue import MEASURE_SETS, OF_EVENTS, WORD_RATING
from explainee.analysis.design import BIASES, AnalysisDesign, AnalysisPlan
from explainee.analysis.measure import Measure, Need, evaluate
from explainee.design import Role
from explainee.design.conditions import EVERYONE, Condition, includes
from explainee.design.plan import Plan
from explainee.design.stages import questions_of
from explainee.errors import InputError
from explainee.power.conditions.assumptions import CountedItems
from studies.services import columns
from studies.specification import as_score, asked_questions, baseline_of, highlighted_texts
from studies.task import Task

MEND = "Change the analysis plan under Design."


def analysis_design(task: Task) -> AnalysisDesign:
    """Return what the study's ratings.csv tells an analysis."""
    study = task.study
    plan = {"plan": analysis_plan(task), "smallest_effect": study.plan and study.plan.smallest_effect}
    return measured_design(task).model_copy(update=plan | task.template.analysis_details())


def measured_design(task: Task) -> AnalysisDesign:
    """Return the part of the design that tells the measures. It needs no item."""
    study = task.study
    # The task's own measures read its required questions.
    required = (
        [each.name for each in task.template.required_questions] if task.study.kind in MEASURE_SETS else []
    )
    scores = columns.questionnaire_scores_of(task) if max(map(len, study.groups)) == 1 else {}
    tests = [stage.name for stage in study.stages.tasks if stage.name != _test_before(task)]
    return AnalysisDesign(
        task=task.study.kind,
        conditions=study.condition_labels,
        baseline=baseline_of(study),
        factors={name: {each.key: each.levels[name] for each in study.conditions} for name in study.factors},
        questions=(
            *asked_questions(study, required),
            *(as_score(column, members, "study") for column, (_, members) in scores.items()),
        ),
        highlights=tuple(highlighted_texts(study)),
        events=tuple(name for name, _ in columns.of_procedure(task) if name in OF_EVENTS),
        tests=tuple(tests) if len(tests) > 1 else (),
        places=study.places,
    )


def _test_before(task: Task) -> str | None:
    """Return the name of the test that a forward simulation's change in accuracy is measured from."""
    return task.study.stages.test_before if task.study.kind == "forward-simulation" else None


def measures(task: Task) -> list[Measure]:
    """Return those on which the design lets the report compare conditions, the main one first."""
    conditions = task.study.conditions
    return [
        measure
        for measure in measured_design(task).measures
        if measure.is_compared and any(set(measure.needs) <= _offered(task, each) for each in conditions)
    ]


def _offered(task: Task, condition: Condition) -> set[Need]:
    study = task.study
    tasks = study.stages.tasks
    asked_first = (each for stage in tasks for each in stage.asked_in(Role.FIRST_ANSWER, condition))
    asks_first = any(each.column == "first_answer" for each in asked_first)
    offered: dict[Need, bool] = {
        "advice": condition.shows_prediction and any(stage.shows_prediction for stage in tasks),
        "first answer": asks_first,
        "answer alone": asks_first or not all(stage.shows_prediction for stage in tasks),
        "advice on request": condition.advice == "on request",
        "time limit": condition.most_seconds is not None,
        "test before": study.stages.test_before is not None,
        "one condition each": max(map(len, study.groups)) == 1,
    }
    return {need for need, is_offered in offered.items() if is_offered}


def plan_outcomes(task: Task) -> dict[str, str]:
    """Return what the study could take as its primary outcome, in words, by its key."""
    outcomes = {
        each.key: f"{each.label}: {each.definition}" if each.definition else each.label
        for each in measures(task)
    }
    if MEASURE_SETS.get(task.study.kind) is WORD_RATING:
        return {
            BIASES: "whether each covariate biases the ratings, with Holm's adjustment over the covariates"
        } | outcomes
    return outcomes


def compared_on(task: Task, outcome: str) -> list[str]:
    """Return the keys of the conditions that the design lets the report compare on an outcome."""
    needs = [set(each.needs) for each in measures(task) if each.key == outcome]
    return [
        each.key
        for each in task.study.conditions
        if needs and needs[0] <= _offered(task, each) and _is_asked_in(task, outcome, each)
    ]


def _is_asked_in(task: Task, outcome: str, condition: Condition) -> bool:
    """Say whether a condition asks a question behind the outcome, if it rests on questions of its own."""
    audiences = [
        getattr(stage, "shown_to", question.shown_to)
        for stage in task.study.stages
        for question in questions_of(stage)
        if outcome in (*question.columns, getattr(question, "score", None))
    ]
    return any(includes(audience, [condition]) for audience in audiences or [EVERYONE])


def counted_items(task: Task, measure: Measure) -> list[CountedItems]:
    """Return each task whose answers a measure uses, with the items that count towards it."""
    study = task.study
    tasks, before = study.stages.tasks, _test_before(task)
    if "advised" in measure.columns:
        tasks = [stage for stage in tasks if stage.shows_prediction] or tasks
    for column, asked in measured_design(task).question_measures.items():
        if asked == measure:
            asking = [
                stage
                for stage in tasks
                if any(column in (each.column, getattr(each, "score", None)) for each in questions_of(stage))
            ]
            tasks = [] if measure.by_participant else asking
    stages = []
    for stage in (stage for stage in tasks if measure.minus or stage.name != before):
        items = task.outline_for(stage.items)
        counted = [True] * len(items)
        if measure.among and items:
            # An item counts if it does in any condition, since each can bring advice of its own.
            advised = [
                replace(item, data=task.case_in(item, each)) for item in items for each in study.conditions
            ]
            # Classes become numbers, as they do in an analysis.
            facts = pd.DataFrame(map(task.template.item_row, advised))
            texts = facts.select_dtypes(exclude="number")
            facts[list(texts)] = pd.factorize(texts.to_numpy().ravel())[0].reshape(texts.shape)
            counted = (
                (evaluate(measure.among, facts) == 1).to_numpy().reshape(len(items), -1).any(axis=1).tolist()
            )
        stages.append(
            CountedItems(
                items=stage.items,
                counted=counted or [False],
                per_participant=stage.per_participant,
                is_before=stage.name == before,
            )
        )
    return stages


def natural_plan(task: Task) -> Plan | None:
    """Return what a new draft starts with: its main measure, unless it has only the time."""
    study, (*outcomes, _) = task.study, plan_outcomes(task)
    if MEASURE_SETS.get(task.study.kind) is WORD_RATING and len(study.conditions) > 1:
        outcomes.remove(BIASES)
    has_baseline = baseline_of(study) is not None
    return Plan(outcome=outcomes[0], comparisons="baseline" if has_baseline else "all") if outcomes else None


def analysis_plan(task: Task) -> AnalysisPlan | None:
    """Return the study's plan, with its pairs spelt out."""
    study, plan = task.study, task.study.plan
    if plan is None:
        return None
    pairs = plan.pairs_among(compared_on(task, plan.outcome), baseline_of(study))
    return AnalysisPlan(
        outcome=plan.outcome, pairs=tuple(pairs), interaction=plan.comparisons == "interaction"
    )


def can_plan_interaction(task: Task, outcome: str) -> bool:
    """Say whether two factors are crossed, and the outcome is measured in each of their combinations."""
    study, keys = task.study, compared_on(task, outcome)
    cells = {
        tuple(each.levels[name] for name in study.factors) for each in study.conditions if each.key in keys
    }
    sizes = [len(set(levels)) for levels in zip(*cells, strict=True)]
    return (
        outcome != "head_to_head" and len(sizes) == 2 and min(sizes) > 1 and len(cells) == sizes[0] * sizes[1]
    )


def check_plan(task: Task) -> None:
    """Raise `InputError` if the report could not carry out the plan."""
    study, plan = task.study, task.study.plan
    if plan is None:
        return
    outcomes = plan_outcomes(task)
    if plan.outcome not in outcomes:
        raise InputError(
            f"The plan's primary outcome is “{plan.outcome}”, which this design would not measure. {MEND} "
            f"Its choices would be: {', '.join(outcomes) or 'none'}."
        )
    if plan.comparisons == "interaction" and not can_plan_interaction(task, plan.outcome):
        raise InputError(
            f"The plan tests an interaction, which needs two crossed factors, and “{plan.outcome}” in every "
            f"combination of their levels. {MEND}"
        )
    is_in_points = any(each.key == plan.outcome and each.is_in_points for each in measures(task))
    if plan.smallest_effect and (
        not compared_on(task, plan.outcome) or (is_in_points and plan.smallest_effect >= 1)
    ):
        rule = "of a share is below 1, such as 0.05" if is_in_points else "is for comparisons of conditions"
        raise InputError(f"The plan's smallest effect of interest {rule}. {MEND}")
    comparable = compared_on(task, plan.outcome)
    for key in (key for pair in plan.chosen_pairs for key in pair):
        if key not in study.condition_labels:
            raise InputError(f"The plan compares the condition “{key}”, which this design would lack. {MEND}")
        if key not in comparable:
            raise InputError(
                f"The plan compares “{study.condition_labels[key]}” with another condition, which cannot be "
                f"done on “{plan.outcome}”. {MEND}"
            )


def follow_main_measure(task: Task, outcome_before: str | None) -> None:
    """Forward simulation, for one, has another main measure once its first test is removed."""
    study = task.study
    if not study.plan or study.plan.outcome != outcome_before or outcome_before in plan_outcomes(task):
        return
    if natural := natural_plan(task):
        study.plan = study.plan.model_copy(update={"outcome": natural.outcome})


def planned_main_measure(task: Task) -> str | None:
    """The plan's outcome, if it is the main one of the task's own measures."""
    study = task.study
    main = next(iter(plan_outcomes(task)), None)
    own = [BIASES, *(each.key for each in measured_design(task).measure_set.measures)]
    return main if study.plan and study.plan.outcome == main and main in own else None
