"""Each stage's screens as a participant would see them, for the ethics pack and the editor's preview."""

import random

from django.template.loader import render_to_string

from annotation.services import rendering, screening
from annotation.services.procedure import only_for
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
    Role.INSTRUCTIONS: "Instructions before a block",
    Role.CHECK: "Comprehension check",
    Role.TRAP: "Attention check",
}
BY_CONDITION = (Role.TASK, Role.PRACTICE, Role.LEARNING, Role.INSTRUCTIONS)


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
            of_stage = screens[trial.shown["page"] if trial.role == Role.INSTRUCTIONS else trial.stage]
            if heading not in of_stage:
                recalled = answer_before if rendering.recalls_an_answer(task, trial) else None
                of_stage[heading] = rendering.trial_html(task, trial, recalled)
                if trial.item_id and (screen := rendering.view_of(task, trial).screen).holds_back_advice:
                    later = rendering.Clock(1000 * screen.wait_seconds, has_advice=True)
                    of_stage[f"{heading}, with the advice"] = rendering.trial_html(
                        task, trial, recalled, later
                    )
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
            readers = [each.key for way in study.itineraries if index in way.pages for each in way.conditions]
            if not readers:
                return {}
            html = rendering.instructions_html(task, stage, readers)
            bonuses = (recruiting.bonus_told(study, group) for group in study.groups if group[0] in readers)
            # Each group reads only its own bonus.
            template, context = (
                "instructions",
                {"html": html, "bonus": " / ".join(dict.fromkeys(filter(None, bonuses)))},
            )
        case Debrief():
            template, context = "end", {}
        case _:
            return {}
    context |= rendering.page_context(task, template)
    heading = stage.type.capitalize() + only_for(study, stage)
    return {heading: render_to_string(f"annotation/screens/{template}.html", context)}
