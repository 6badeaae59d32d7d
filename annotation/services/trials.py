"""Making a participant's trials, and showing one."""

import random

from django.utils import translation

from annotation.models import OpenTrial, Trial
from explainee.design import Role, plan_trials
from explainee.design.stages import Questionnaire, Trials
from studies.paradigm import Paradigm

PREVIEW_TRIALS_PER_BLOCK = 3


def build_trials(
    paradigm: Paradigm, seat: int, rng: random.Random, *, shortened: bool = False
) -> list[Trial]:
    """The trials of all stages, in order, for whoever takes this seat. They belong to nobody yet."""
    trials = []
    for index, stage in enumerate(paradigm.study.stages):
        if isinstance(stage, Questionnaire):
            trials.append(Trial(stage=index, role=Role.QUESTIONNAIRE, shown={}))
        elif isinstance(stage, Trials):
            trials += _trials_of_items(paradigm, index, seat, rng, shortened)
    for position, trial in enumerate(trials):
        trial.position = position
    return trials


def _trials_of_items(
    paradigm: Paradigm, stage: int, seat: int, rng: random.Random, shortened: bool
) -> list[Trial]:
    study = paradigm.study
    items = len(paradigm.items)
    traps = study.stages.trials.traps.count
    if shortened:
        items = min(items, PREVIEW_TRIALS_PER_BLOCK * len(study.orders[0]))
        traps = min(traps, 1)
    slots = plan_trials(
        items=items,
        conditions=list(study.condition_labels),
        within_subjects=study.within_subjects,
        traps=traps,
        seat=seat,
        study_seed=study.seed,
        rng=rng,
    )
    return [
        Trial(
            stage=stage,
            role=slot.role,
            item_id=paradigm.items[slot.item].pk,
            condition=slot.condition,
            display_index=slot.display_index,
            shown=shown.model_dump(mode="json", exclude_none=True),
        )
        for slot, shown in zip(slots, paradigm.build(slots, rng), strict=True)
    ]


def trial_html(paradigm: Paradigm, trial: Trial | OpenTrial) -> str:
    """Safe HTML: any stimulus, then the questions."""
    study = paradigm.study
    if trial.role == Role.QUESTIONNAIRE:
        return "".join(question.html({}) for question in study.stages.asked_in(trial.stage))
    with translation.override(study.language):
        return paradigm.render(
            study.condition(trial.condition), paradigm.shown_type.model_validate(trial.shown)
        )
