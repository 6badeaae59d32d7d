"""Rationales: which words do people give as their reasons, and do a model's attributions find the same?"""

from typing import Any

from django.utils.translation import gettext as _

from explainee.design.conditions import Condition
from explainee.design.questions import Highlight
from explainee.design.stages import Debrief, Instructions, Screening, Stage, Stages, Trials
from paradigms import parts
from paradigms.cases.template import CaseTemplate, is_judged
from studies.registry import register
from studies.services import consent


@register
class Rationales(CaseTemplate):
    name = kind = "rationales"
    question = "Do my attributions mark the words that people would?"
    summary = "People mark the words that decide a text's class. Nobody sees a model."
    displays = (None,)
    needs_a_model = False
    procedure = "Participants marked the words on which they based their judgement of each item."
    habits = "They mark the words that the first attribution favours, or else long words, with much noise."

    @classmethod
    def design(cls) -> dict[str, Any]:
        task = _("You will read a series of texts, and mark the words that matter most for your answer.")
        introduction = parts.paragraphs(
            _("## What you will do"),
            task,
            _("Mark all the words that you need, and no others."),
            parts.reading_reminder(),
        )
        marks = Highlight(
            name="rationale", column="rationale", text=_("Mark the words that decide your answer.")
        )
        label = parts.class_question("label", _("What do you think is the true answer?"), "truth")
        stages: list[Stage] = [
            consent.standard(task, names_a_model=False),
            Screening(),
            Instructions(text=introduction),
            Trials(questions=[marks, label], traps=parts.traps(label.name, 2)),
            parts.demographics(),
            Debrief(
                text=parts.debrief(_("We study whether people and computer models rely on the same words."))
            ),
        ]
        return {
            "title": _("Which words matter?"),
            "places": 20,
            "conditions": [Condition(key="none", label="No model", shows_prediction=False)],
            "stages": Stages(stages),
            "plan": None,
        }

    def fit_questions(self) -> None:
        """Items without true classes get no question about the class, and no traps, which rest on it."""
        if any(item.data.truth for item in self.task.outline):
            super().fit_questions()
            return
        for stage in self.study.stages.of_type(Trials):
            if others := [each for each in stage.questions if not is_judged(each)]:
                if stage.traps and not stage.first_questions and is_judged(stage.trap_question):
                    stage.traps = None
                stage.questions, stage.feedback = others, False
