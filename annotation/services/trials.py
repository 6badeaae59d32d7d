"""Making a participant's trials."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from annotation.models import Trial
from explainee.design import Role, plan_trials
from explainee.design.screens import Screen
from explainee.design.stages import Check, Questionnaire, Trials
from studies.paradigm import Paradigm, Planned, Shown

PREVIEW_TRIALS_PER_BLOCK = 3


def build_trials(
    paradigm: Paradigm, seat: int, rng: random.Random, *, shortened: bool = False
) -> list[Trial]:
    """The trials of all stages, in order, for whoever takes this seat. They belong to nobody yet."""
    trials: list[Trial] = []
    for index, stage in enumerate(paradigm.study.stages):
        own: list[Trial] = []
        if isinstance(stage, Questionnaire):
            own = [Trial(role=Role.QUESTIONNAIRE, shown={})]
        elif isinstance(stage, Check):
            # Those that are not needed go when the check is passed.
            own = [Trial(role=Role.CHECK, shown={"attempt": n + 1}) for n in range(stage.attempts)]
        elif isinstance(stage, Trials):
            tasks_before = sum(trial.role == Role.TASK for trial in trials)
            planned = _plan(paradigm, stage, seat, rng, tasks_before, shortened)
            own = list(_screens(stage, planned, paradigm.build(planned, rng)))
        for trial in own:
            trial.stage = index
            trial.position = len(trials)
            trials.append(trial)
    return trials


def _plan(
    paradigm: Paradigm, stage: Trials, seat: int, rng: random.Random, tasks_before: int, shortened: bool
) -> list[Planned]:
    study = paradigm.study
    groups = study.groups
    seat_in_group, group = divmod(seat, len(groups))
    items = paradigm.shown_in(stage)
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
