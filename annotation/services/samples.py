"""Each stage's screens as a participant would see them, for the ethics pack and the editor's preview."""

import random

from django.template.loader import render_to_string

from annotation.services import rendering, screening
from annotation.services.simulation import made_up_answers
from annotation.services.trials import build_trials
from explainee.design import Role
from explainee.design.stages import Consent, Debrief, Instructions, Screening
from recruiting.services import recruiting
from studies.models import Participant
from studies.services import consent
from studies.task import Task

HEADINGS = {
    Role.TASK: "Trial",
    Role.FIRST_ANSWER: "First answer",
    Role.BLOCK: "After a block",
    Role.CHECK: "Comprehension check",
}
BY_CONDITION = (Role.TASK, Role.PRACTICE, Role.LEARNING)


def sample_screens(task: Task, only_condition: str = "") -> list[dict[str, str]]:
    """For each stage, the HTML of each different screen, by its heading."""
    study = task.study
    screens = [_page(task, index) for index in range(len(study.stages.root))]
    # One seat of each group meets every condition.
    for seat in range(len(study.groups)):
        trials = build_trials(task, seat, random.Random(study.seed), shortened=True)
        answers = made_up_answers(task, trials, seat, careful=True)
        for trial, answer_before in zip(trials, [None, *answers], strict=False):
            if only_condition and (trial.condition != only_condition or trial.role not in BY_CONDITION):
                continue
            heading = HEADINGS.get(Role(trial.role), trial.role.capitalize())
            if trial.role in BY_CONDITION:
                heading += f": {study.condition(trial.condition).label}"
            if heading not in screens[trial.stage]:
                recalled = answer_before if rendering.recalls_an_answer(task, trial) else None
                screens[trial.stage][heading] = rendering.trial_html(task, trial, recalled)
    return screens


def _page(task: Task, index: int) -> dict[str, str]:
    """The screen of a stage that has no trials."""
    study = task.study
    stage = study.stages[index]
    context: dict[str, object]
    match stage:
        case Consent():
            template, context = "consent", {"consent": consent.on_offer(study)}
        case Screening() if stage.is_on:
            template, context = "screen", {"plates": screening.plates(Participant(study=study))}
        case Instructions():
            html = rendering.instructions_html(task, stage, list(study.condition_labels))
            template, context = (
                "instructions",
                {"html": html, "bonus": recruiting.extra_pay(study).get("right_answer")},
            )
        case Debrief():
            template, context = "end", {}
        case _:
            return {}
    context |= rendering.page_context(task, template)
    return {stage.type.capitalize(): render_to_string(f"annotation/screens/{template}.html", context)}
