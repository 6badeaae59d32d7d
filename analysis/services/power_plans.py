"""Power plans that follow a study's own design. Whatever is wrong with one raises `InputError`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from explainee.correction import PerceptionModel
from explainee.design.explanations import TokenScores
from explainee.design.stages import Check, Questionnaire, Trials
from explainee.errors import InputError
from explainee.perception.power.plan import Plan, make_plan
from explainee.power.conditions.assumptions import Assumptions, usual_assumptions
from explainee.power.conditions.plan import ComparisonPlan
from explainee.power.plan import MAX_ANSWERS, MAX_PARTICIPANTS, PlanError, checked
from explainee.text import score_covariates
from paradigms.word_rating.task import WordRating
from studies.models import Study
from studies.registry import task_of
from studies.services import plans
from studies.specification import baseline_of

WITH_ITEM_SETS = (
    "Power cannot be simulated where conditions have item sets of their own. Plan it for a clone without "
    "them, and take that as an upper bound: different items make a comparison less certain."
)


def bias_plan(study: Study, model: PerceptionModel, trials: int | None = None, **settings: Any) -> Plan:
    """For a word-rating study. `settings` are further fields of `Plan`."""
    if task_of(study).has_item_sets:
        raise PlanError("study", WITH_ITEM_SETS)
    if not (words := _words(study)):
        raise PlanError("study", "It has no sentences yet. Choose them under Material.")
    try:
        model.require_recipe(WordRating(study).settings.covariate_recipe)
    except InputError as error:
        raise PlanError("model", str(error)) from None
    shown = study.stages.main_task.count_shown(len(words))
    return make_plan(
        model,
        words=words,
        trials=shown if trials is None else trials,
        other_screens=_screens(study) - shown,
        conditions=study.condition_labels,
        groups=study.groups,
        **settings,
    )


def _words(study: Study) -> list[list[dict[str, Any]]]:
    """The covariates of the rated sentences' words, with their scores unless those are random."""
    sentences = []
    for item in WordRating(study).items_for(study.stages.main_task.items):
        words: list[dict[str, Any]] = [dict(word) for word in item.data.covariates]
        explanation = item.explanation_in(study.conditions[0])
        if isinstance(explanation, TokenScores):
            from_scores = score_covariates([abs(score) for score in explanation.scores])
            words = [word | more for word, more in zip(words, from_scores, strict=True)]
        sentences.append(words)
    return sentences


def measures_of(study: Study) -> dict[str, Assumptions]:
    """Those in which its conditions can be compared, by their keys. The primary outcome is first."""
    task = task_of(study)
    if len(study.conditions) < 2:
        raise InputError(
            "The study has only one condition, so there is no difference to plan for. Add a condition "
            "under Design."
        )
    if task.has_item_sets:
        raise InputError(WITH_ITEM_SETS)
    if not all(task.stage_sizes[stage.items] for stage in study.stages.tasks):
        raise InputError(f"The study's tasks need their {task.item_noun}s first. Choose them under Material.")
    measures = {}
    for measure in plans.measures(task):
        scaled = replace(measure, span=task.template.span_of(measure))
        assumed = usual_assumptions(scaled, plans.counted_items(task, measure))
        compared = plans.compared_on(task, measure.key)
        if assumed and len(compared) > 1 and all(any(stage.counted) for stage in assumed.stages):
            left_out_in = [key for key in study.condition_labels if key not in compared]
            measures[measure.key] = assumed.model_copy(update={"left_out_in": left_out_in})
    if not measures:
        raise InputError(
            "The study's trials ask nothing in which conditions can be compared. Add a question under Design."
        )
    if study.plan and study.plan.outcome in measures:
        return {study.plan.outcome: measures[study.plan.outcome]} | measures
    return measures


def primary_outcome_warning(study: Study, measures: Mapping[str, Assumptions]) -> str:
    if study.plan and study.plan.comparisons == "interaction":
        return (
            "The study plans an interaction, which is not simulated. It takes about four times the "
            "participants of a main effect of the same size."
        )
    if not study.plan or study.plan.outcome in (*measures, "biases"):
        return ""
    return (
        f"The study's primary outcome, “{study.plan.outcome}”, cannot be simulated. "
        "The power for another measure is only a guide to it."
    )


def usual_settings(study: Study, measure: Assumptions) -> dict[str, Any]:
    """The first planned comparison, or else the baseline against another, at sizes around the places."""
    keys = [key for key in study.condition_labels if key not in measure.left_out_in]
    baseline = baseline_of(study)
    reference = baseline if baseline in keys else keys[0]
    with_reference = [(reference, key) for key in keys if key != reference]
    first, second = (_planned_pairs(study, measure) or with_reference)[0]
    most = min(MAX_PARTICIPANTS, MAX_ANSWERS // sum(stage.trials for stage in measure.stages))
    sizes = {min(most, max(2, len(study.groups), round(study.places * factor))) for factor in (0.5, 1, 2, 4)}
    return {
        "first": first,
        "second": second,
        "differences": [measure.difference],
        "participants": sorted(sizes),
    }


def _planned_pairs(study: Study, measure: Assumptions) -> tuple[tuple[str, str], ...]:
    plan = plans.analysis_plan(task_of(study))
    return plan.pairs if plan and plan.outcome == measure.key else ()


def comparison_plan(
    study: Study,
    measure: Assumptions,
    spreads: Mapping[str, float] | None = None,
    level: float | None = None,
    **settings: Any,
) -> ComparisonPlan:
    """`spreads` and `level` replace the measure's own, and `settings` the usual ones."""
    spreads = spreads or {}
    if unknown := sorted(set(spreads) - set(measure.spread_names)):
        known = ", ".join(measure.spread_names)
        raise PlanError("spreads", f"This measure has none for {unknown[0]}, only for {known}.")
    if level is not None and measure.level is None:
        raise PlanError("level", "The power for this measure does not depend on one.")
    assumed = measure.model_dump()
    assumed["spreads"] |= spreads
    if assumed["spreads"] != dict(measure.spreads):
        assumed["basis"] = f"yours where you changed them, and otherwise {measure.basis}"
    if level is not None:
        assumed["level"] = level

    item_sets = {stage.items for stage in measure.stages}
    tasks = [stage for stage in study.stages.tasks if stage.items in item_sets]
    return checked(
        ComparisonPlan,
        measure=assumed,
        conditions=study.condition_labels,
        groups=study.groups,
        study_seed=study.seed,
        study_screens=_screens(study),
        screens_per_trial=sum(map(_screens_per_item, tasks)),
        planned_pairs=_planned_pairs(study, measure),
        **usual_settings(study, measure) | settings,
    )


def _screens(study: Study) -> int:
    """Of all that one participant is paid for, if they need every attempt at a check."""
    task, stages = task_of(study), study.stages
    blocks = max(map(len, study.groups))
    trials = sum(
        stage.count_shown(task.stage_sizes[stage.items]) * _screens_per_item(stage)
        + stage.trap_count
        + blocks * bool(stage.block_questions)
        for stage in stages.of_type(Trials)
    )
    return trials + len(stages.of_type(Questionnaire)) + sum(each.attempts for each in stages.of_type(Check))


def _screens_per_item(stage: Trials) -> int:
    return 1 + bool(stage.first_questions) + stage.feedback
