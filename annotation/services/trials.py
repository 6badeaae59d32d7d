"""Making a participant's trials."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import cast

from annotation.models import Trial
from explainee.design import Role, plan_trials
from explainee.design.conditions import EVERYONE
from explainee.design.itinerary import Itinerary
from explainee.design.screens import Screen
from explainee.design.stages import Check, Instructions, Questionnaire, Trials
from studies.material import TypedItem
from studies.task import Planned, Shown, Task

PREVIEW_TRIALS_PER_BLOCK = 3


def build_trials(task: Task, seat: int, rng: random.Random, *, shortened: bool = False) -> list[Trial]:
    """The trials of all stages, in order, for whoever takes this seat. They belong to nobody yet."""
    if shortened:
        task = for_preview(task)
    trials: list[Trial] = []
    way = task.itinerary(seat)
    for index, stage in enumerate(task.study.stages):
        own: list[Trial] = []
        if not way.has_in_its_place(index):
            continue
        if isinstance(stage, Questionnaire):
            own = [Trial(stage=index, role=Role.QUESTIONNAIRE, shown={})]
        elif isinstance(stage, Check):
            own = _attempts(way, index, way.pages)
        elif isinstance(stage, Trials):
            tasks_before = sum(trial.role == Role.TASK for trial in trials)
            planned = _plan(task, stage, seat, rng, tasks_before, shortened)
            planned, bare = _protect_later_items(task, index, planned, rng)
            own = list(_screens(index, planned, task.build(planned, rng)))
            for trap in (trial for trial in own if bare and trial.role == Role.TRAP):
                question, expected = stage.trap_question, trap.shown["expected"]
                if expected not in getattr(question, "values", [expected]):
                    # It was one of the item's own options, which go with the item.
                    expected = question.draw_trap_answer(rng)
                trap.item_id, trap.shown = None, {"expected": expected}
            own = list(_introduced(way, index, own, {each.stage for each in trials}))
        for trial in own:
            trial.position = len(trials)
            trials.append(trial)
    return trials


def _attempts(way: Itinerary, index: int, pages_read: Sequence[int]) -> list[Trial]:
    """Return a screen for each attempt at a check. Those that are not needed go when it is passed."""
    own_pages = [page for page in pages_read if getattr(way.stages[page], "shown_to", None) != EVERYONE]
    shown = {"own_pages": own_pages} if own_pages else {}
    attempts = range(1, cast(Check, way.stages[index]).attempts + 1)
    return [Trial(stage=index, role=Role.CHECK, shown={"attempt": number} | shown) for number in attempts]


def _introduced(way: Itinerary, index: int, screens: Sequence[Trial], taken: set[int]) -> Iterator[Trial]:
    """Put a condition's own instructions before its first screen of a stage, and any check not `taken`."""
    met = set()
    for screen in screens:
        if screen.condition not in met:
            met.add(screen.condition)
            own = way.before_block(index, screen.condition)
            pages = [earlier for earlier in own if isinstance(way.stages[earlier], Instructions)]
            for earlier in own:
                if earlier in pages:
                    yield Trial(
                        stage=index,
                        role=Role.INSTRUCTIONS,
                        condition=screen.condition,
                        shown={"page": earlier},
                    )
                elif earlier not in taken:
                    taken.add(earlier)
                    yield from _attempts(way, earlier, [*way.pages, *pages])
        yield screen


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
    items, sets = _deal(task, stage, groups[group], seat_in_group, shortened)
    slots = plan_trials(
        items=len(items),
        conditions=groups[group],
        within_subjects=True,
        traps=min(stage.trap_count, 1) if shortened else stage.trap_count,
        seat=seat_in_group,
        study_seed=study.seed,
        rng=rng,
        interleaved=stage.interleaved,
        fixed_order=stage.fixed_order,
        sets=sets,
    )
    planned = []
    for slot in slots:
        if slot.display_index is not None:
            slot = replace(slot, role=Role(stage.role), display_index=tasks_before + slot.display_index)
        screen = Screen(stage, slot.role, study.condition(slot.condition))
        planned.append(Planned(items[slot.item], screen, slot, seat_in_group))
    return planned


def _deal(
    task: Task, stage: Trials, group: Sequence[str], seat: int, shortened: bool
) -> tuple[list[TypedItem], list[list[int]] | None]:
    """Return a stage's items for one seat, and which of them each of its conditions gets.

    The second value is None where the seat gets them all, and all of its conditions draw on the same ones.
    """
    shares, shown = task.shares_in(stage, group), task.shown_in(stage)
    items: list[TypedItem] = []
    sets: dict[str, list[int]] = {key: [] for key in group}
    for share in shares:
        own, blocks = task.in_sets_of(share.conditions, shown), len(share.conditions)
        own = own[: PREVIEW_TRIALS_PER_BLOCK * blocks] if shortened else own
        count = min(share.count, len(own))
        if len(shares) == 1 and count == len(own):
            return own, None
        for condition, dealt in zip(
            share.conditions, task.sets_for(own, count, blocks, seat) if own else (), strict=False
        ):
            sets[condition.key] = [len(items) + index for index in dealt]
        items += own
    return items, list(sets.values())


def _screens(index: int, planned: Sequence[Planned], shown: Sequence[Shown]) -> Iterator[Trial]:
    """Each planned trial, between its first answer and its feedback, and each block's questions."""
    pairs = zip(planned, shown, strict=True)
    for key, block in groupby(pairs, lambda pair: pair[0].slot.condition):
        for trial, content in block:
            slot, stage, condition = trial.slot, trial.screen.stage, trial.screen.condition
            stored = content.model_dump(mode="json", exclude_none=True)
            same = {"stage": index, "item_id": trial.item.pk, "condition": key, "shown": stored}
            if stage.first_questions and not slot.is_trap and stage.asked_in(Role.FIRST_ANSWER, condition):
                yield Trial(role=Role.FIRST_ANSWER, **same)
            yield Trial(
                role=slot.role, display_index=slot.display_index if slot.role == Role.TASK else None, **same
            )
            if stage.feedback and not slot.is_trap:
                yield Trial(role=Role.FEEDBACK, **same)
        if stage.asked_in(Role.BLOCK, condition):
            yield Trial(stage=index, role=Role.BLOCK, condition=key, shown={})
