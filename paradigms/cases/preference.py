"""Preference: of two explanations of one case, which do people find better?"""

import math
import random
from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import Any

from django.utils.translation import gettext as _

from explainee.design.content import Content
from explainee.design.questions import Answer, Choice
from explainee.design.stages import Debrief, Instructions, Screening, Stage, Stages, Trials
from paradigms import parts
from paradigms.cases.data import ShownCase
from paradigms.cases.stimulus import Painter
from paradigms.cases.task import CaseTask, CaseTrial
from paradigms.cases.template import DISPLAYS, CaseTemplate
from studies.registry import register
from studies.services import consent
from studies.services.items import FIRST_EXPLANATION
from studies.task import Planned


def _question(text: str) -> Choice:
    return parts.choice("preferred", text, {"left": "A", "right": "B"})


class PairTask(CaseTask):
    """A trial's own condition stands first. Each of the others stands beside it equally often."""

    def build(self, planned: Sequence[Planned[Content]], rng: random.Random) -> list[ShownCase]:
        trials = super().build(planned, rng)
        keys = list(self.study.condition_labels)
        met: Counter[tuple[str, bool]] = Counter()
        for trial, shown in zip(planned, trials, strict=True):
            own = trial.slot.condition
            place = keys.index(own)
            others = keys[place + 1 :] + keys[:place] or [own]
            # Each seat starts with the next partner, which evens out what one participant leaves over.
            shown.other_condition = others[(met[own, trial.slot.is_trap] + trial.seat) % len(others)]
            met[own, trial.slot.is_trap] += 1
        return trials

    def stimulus(self, trial: CaseTrial) -> str:
        study = self.study
        question = next(each for each in study.stages.main_task.questions if each.name == "preferred")
        assert isinstance(question, Choice) and trial.shown.other_condition
        sides = ""
        pair = {"left": trial.screen.condition, "right": study.condition(trial.shown.other_condition)}
        for side, condition in pair.items() if trial.screen.shows_explanation else ():
            explanation = Painter(self, condition).explanation_html(self.explanation_blocks(trial, condition))
            sides += f"<section><h2>{escape(question.captions[side])}</h2>{explanation}</section>"
        facts = Painter(self, trial.screen.condition).facts_html(trial.screen)
        # In every language the first stands on the left, which is what the exports call it.
        return (
            f'<div class="case">{self.case_html(trial)}{facts}<div '
            f'class="case-pair" dir="ltr">{sides}</div></div>'
        )


@register
class Preference(CaseTemplate):
    name = kind = "preference"
    question = "Which of my explanations do people prefer?"
    summary = "People choose between two explanations of one case, side by side."
    task_type = PairTask
    displays = DISPLAYS
    required_questions = (_question(""),)
    procedure = (
        "Participants saw two explanations of the same item side by side, and chose one. Pairs and sides "
        "were balanced."
    )
    habits = "They prefer each condition to the next one in the list about two times in three."

    @classmethod
    def design(cls) -> dict[str, Any]:
        introduction = parts.paragraphs(
            _("## What you will do"),
            _(
                "A computer model has made a prediction for each of a series of cases. You will see two "
                "explanations of each prediction, called A and B. Choose the one that helps you more to "
                "understand it. There are no right or wrong answers."
            ),
            parts.reading_reminder(),
        )
        question = _question(_("Which explanation helps you more to understand the prediction?"))
        stages: list[Stage] = [
            consent.standard(_("You will compare explanations of a computer model's predictions.")),
            Screening(),
            Instructions(text=introduction),
            Trials(questions=[question], traps=parts.traps(question.name), interleaved=True),
            parts.demographics(),
            Debrief(text=parts.debrief(_("We study which kinds of explanation people find most helpful."))),
        ]
        return {
            "title": _("Which explanation is better?"),
            "places": 48,
            "conditions": [FIRST_EXPLANATION],
            "stages": Stages(stages),
        }

    def problems(self) -> list[str]:
        study, problems = self.study, super().problems()
        if len(study.conditions) < 2:
            problems.append("A comparison needs two conditions or more. Add one under Design.")
        elif len(study.groups) > 1:
            problems.append(
                "Everyone compares all conditions, so the design must be within subjects. Change that "
                "under Design."
            )
        if len({(each.shows_prediction, each.shows_confidence) for each in study.conditions}) > 1:
            problems.append(
                "Two explanations share one prediction, so all conditions must show it alike. Change that "
                "under Design."
            )
        if study.varies_procedure or study.conditions[0].advice != "at once":
            problems.append(
                "Two conditions share each screen, so all must proceed alike, with advice at once. Change "
                "that under Design."
            )
        for item in self.task.outline:
            cases = [self.task.case_in(item, each) for each in study.conditions]
            if len({(case.prediction, case.confidence) for case in cases}) > 1:
                problems.append(
                    f"Two explanations share one prediction, but those of “{item.name}” bring their own. "
                    "Remove those predictions from the file."
                )
                break
        if not all(stage.shows_explanation for stage in study.stages.tasks):
            problems.append("A task hides the explanations that it asks about. Show them under Design.")
        return problems

    def columns(self) -> dict[str, str]:
        return super().columns() | {
            "left": "The condition that stood first: on the left, or above on a phone.",
            "right": "The condition that stood second.",
        }

    def export_row(self, trial: CaseTrial) -> dict[str, Any]:
        return super().export_row(trial) | {
            "left": trial.screen.condition.key,
            "right": trial.shown.other_condition,
        }

    def simulate_task(self, trials: Sequence[CaseTrial], rng: random.Random) -> list[Answer]:
        # With tastes this varied, a step of 0.77 in the log-odds wins two choices in three.
        liking = {key: rng.gauss(-0.77 * place, 0.5) for place, key in enumerate(self.study.condition_labels)}
        answers: list[Answer] = []
        for trial in trials:
            lead = liking[trial.screen.condition.key] - liking[str(trial.shown.other_condition)]
            side = "left" if rng.random() < 1 / (1 + math.exp(-lead)) else "right"
            answers.append({each.name: side for each in trial.screen.questions if each.name == "preferred"})
        return answers
