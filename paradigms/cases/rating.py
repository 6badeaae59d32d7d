"""Rating explanations: any questions about any material. It needs no class and no model."""

from typing import Any

from django.utils.translation import gettext as _

from explainee.design.questions import Checkboxes, Option, Scale
from explainee.design.screens import Screen
from explainee.design.stages import Debrief, Instructions, Screening, Stage, Stages, Trials
from explainee.items import samples
from paradigms import parts
from paradigms.cases.template import CaseTemplate
from studies.registry import register
from studies.services import consent
from studies.services.items import FIRST_EXPLANATION


@register
class ExplanationRating(CaseTemplate):
    name = kind = "explanation-rating"
    question = "What do people think of my explanations?"
    summary = "People answer your own questions about each explanation. It needs no class and no model."
    needs_a_model = False
    sample = samples.QUESTIONS
    procedure = "Participants answered questions about each item."
    habits = "They rate each condition a tenth of the scale above the next one in the list."

    @classmethod
    def design(cls) -> dict[str, Any]:
        introduction = parts.paragraphs(
            _("## What you will do"),
            _(
                "You will read a series of cases, each with an explanation, and tell us what you think of "
                "it. There are no right or wrong answers."
            ),
            parts.reading_reminder(),
        )
        helpfulness = Scale(
            name="helpfulness",
            column="helpfulness",
            text=_("How helpful is this explanation?"),
            points=7,
            lowest=_("Not at all"),
            highest=_("Very"),
        )
        flaws = {
            "unclear": _("Hard to understand"),
            "long": _("Too long"),
            "incomplete": _("Leaves something out"),
            "none": _("None of these"),
        }
        ticks = Checkboxes(
            name="flaws",
            column="flaws",
            text=_("Which of these apply? Tick all that do."),
            options=[Option(value=value, label=label) for value, label in flaws.items()],
        )
        stages: list[Stage] = [
            consent.standard(_("You will read explanations, and rate them.")),
            Screening(),
            Instructions(text=introduction),
            Trials(questions=[helpfulness, ticks], traps=parts.traps(helpfulness.name, 2), interleaved=True),
            parts.demographics(),
            Debrief(text=parts.debrief(_("We study which kinds of explanation people find most helpful."))),
        ]
        return {
            "title": _("How good is this explanation?"),
            "places": 48,
            "conditions": [FIRST_EXPLANATION],
            "stages": Stages(stages),
            # To find all explanations equally good is an opinion, not carelessness.
            "max_same_answer_percent": 100,
        }

    def lift(self, screen: Screen) -> float:
        return 0.2 - 0.1 * self.study.conditions.index(screen.condition)
