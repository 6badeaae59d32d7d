"""Making a participant's trials."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from annotation.models import Trial
from explainee.design import Role, plan_trials
from explainee.design.screens import Screen
from explainee.design.stages import Check, Questionnaire, Trials
from studies.task import Planned, Shown, Task

PREVIEW_TRIALS_PER_BLOCK = 3


def build_trials(task: Task, seat: int, rng: random.Random, *, shortened: bool = False) -> list[Trial]:
    """The trials of all stages, in order, for whoever takes this seat. They belong to nobody yet."""
    if shortened:
        task = for_preview(task)
    trials: list[Trial] = []
    for index, stage in enumerate(task.study.stages):
        own: list[Trial] = []
        if isinstance(stage, Questionnaire):
            own = [Trial(role=Role.QUESTIONNAIRE, shown={})]
        elif isinstance(stage, Check):
            # Those that are not needed go when the check is passed.
            own = [Trial(role=Role.CHECK, shown={"attempt": n + 1}) for n in range(stage.attempts)]
        elif isinstance(stage, Trials):
            tasks_before = sum(trial.role == Role.TASK for trial in trials)
            planned = _plan(task, stage, seat, rng, tasks_before, shortened)
            planned, bare = _protect_later_items(task, index, planned, rng)
            own = list(_screens(stage, planned, task.build(planned, rng)))
            for trap in (trial for trial in own if bare and trial.role == Role.TRAP):
                question, expected = stage.trap_question, trap.shown["expected"]
                if expected not in getattr(question, "values", [expected]):
                    # It was one of the item's own options, which go with the item.
                    expected = question.draw_trap_answer(rng)
                trap.item_id, trap.shown = None, {"expected": expected}
        for trial in own:
            trial.stage = index
            trial.position = len(trials)
            trials.append(trial)
    return trials


def for_preview(task: Task) -> Task:
    """Return the task with only the items that a preview shows."""
    return task.with_few_items(PREVIEW_TRIALS_PER_BLOCK * len(task.study.conditions))


def _protect_later_items(
    task: Task, stage_index: int, planned: list[Planned], rng: random.Random
) -> tuple[list[Planned], bool]:
    """Give a stage's traps other items, if a later stage asks about its own again.

    The second value says that no item can be spared, so that the traps must show none.
    """
    study = task.study
    stage, *later = (each for each in study.stages.root[stage_index:] if isinstance(each, Trials))
    asked_later = {each.items for each in later if each.questions or each.first_questions}
    if not stage.trap_count or stage.items not in asked_later:
        return planned, False
    explained = [each for each in study.conditions if each.display and stage.shows_explanation]
    usable = {each.items for each in study.stages.of_type(Trials)} - asked_later
    spare = [
        item
        for item in task.items
        if item.stage in usable
        and all(each.display and each.display.can_show(item.explanation_in(each)) for each in explained)
    ]
    if not spare:
        return planned, True
    return [
        replace(each, item=spare[int(rng.random() * len(spare))]) if each.slot.is_trap else each
        for each in planned
    ], False


def _plan(
    task: Task, stage: Trials, seat: int, rng: random.Random, tasks_before: int, shortened: bool
) -> list[Planned]:
    study = task.study
    groups = study.groups
    seat_in_group, group = divmod(seat, len(groups))
    items = task.shown_in(stage)
    traps = stage.trap_count
    if shortened:
        items = items[: PREVIEW_TRIALS_PER_BLOCK * len(groups[group])]
        traps = min(traps, 1)
    slots = plan_trials(
        items=len(items),
        conditions=groups[group],
        within_subjects=True,
        traps=traps,
        seat=seat_in_group,
        study_seed=study.seed,
        rng=rng,
        interleaved=stage.interleaved,
        fixed_order=stage.fixed_order,
        sets=task.sets_for(stage, items, seat_in_group),
    )
    planned = []
    for slot in slots:
        if slot.display_index is not None:
            slot = replace(slot, role=Role(stage.role), display_index=tasks_before + slot.display_index)
        screen = Screen(stage, slot.role, study.condition(slot.condition))
        planned.append(Planned(items[slot.item], screen, slot, seat_in_group))
    return planned


def _screens(stage: Trials, planned: Sequence[Planned], shown: Sequence[Shown]) -> Iterator[Trial]:
    """Each planned trial, between its first answer and its feedback, and each block's questions."""
    pairs = zip(planned, shown, strict=True)
    for condition, block in groupby(pairs, lambda pair: pair[0].slot.condition):
        for trial, content in block:
            slot = trial.slot
            stored = content.model_dump(mode="json", exclude_none=True)
            same = {"item_id": trial.item.pk, "condition": condition, "shown": stored}
            if stage.first_questions and not slot.is_trap:
                yield Trial(role=Role.FIRST_ANSWER, **same)
            yield Trial(
                role=slot.role, display_index=slot.display_index if slot.role == Role.TASK else None, **same
            )
            if stage.feedback and not slot.is_trap:
                yield Trial(role=Role.FEEDBACK, **same)
        if stage.block_questions:
            yield Trial(role=Role.BLOCK, condition=condition, shown={})
