"""Advice: do people decide better with a model's prediction and its explanation?"""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from explainee.design.conditions import WITH_A_MODEL, Condition
from explainee.design.plan import Plan
from explainee.design.questions import Answer, Scale, Value, asks_for
from explainee.design.stages import Check, Debrief, Instructions, Screening, Stage, Stages, Trials
from paradigms import parts, references
from paradigms.cases.task import CaseTrial
from paradigms.cases.template import CaseTemplate, answer_with_chance, is_judged
from studies.registry import register
from studies.services import consent
from studies.services.items import FIRST_EXPLANATION, UNEXPLAINED

FIRST, FINAL = "first_answer", "final_answer"


class Advised(CaseTemplate):
    """A study in which people answer with a model's advice, perhaps after answering alone."""

    analysed = ("prediction",)

    def problems(self) -> list[str]:
        problems = super().problems()
        asked_first = [
            [question.column for question in stage.first_questions if asks_for(question) == "truth"]
            for stage in self.study.stages.tasks
        ]
        if any(asked_first) and not all(FIRST in columns for columns in asked_first):
            problems.append(
                f"The report reads the first answer from a question called {FIRST}, in every task."
            )
        return problems

    def columns(self) -> dict[str, str]:
        on_request = any(each.advice == "on request" for each in self.study.conditions)
        or_asked = ", or could be asked for" if on_request else ""
        return super().columns() | {
            "advised": f"1 if the prediction was shown before the final answer{or_asked}, else 0."
        }

    def export_row(self, trial: CaseTrial) -> dict[str, Any]:
        return super().export_row(trial) | {"advised": int(trial.screen.shows_prediction)}


@register
class Advice(Advised):
    name = kind = "advice"
    question = "Which explanation helps people decide well with my model?"
    summary = "People answer, see your model's advice, and answer again."
    required_questions = (parts.class_question(FINAL, "", "truth"),)
    balanced_classes = ("truth",)
    references = (references.BANSAL,)
    procedure = (
        "In an advice task (as in Bansal et al., 2021), participants decided on the true answer to each item."
    )
    habits = (
        "Alone they are right in about 65% of cases. Where the model disagrees, they switch to it in 35%; "
        "with an explanation, in 80% if it is right and in 25% if it is wrong."
    )

    @classmethod
    def design(cls) -> dict[str, Any]:
        introduction = parts.paragraphs(
            _("## What you will do"),
            _(
                "You will decide on a series of cases. For each, you first give your own answer. Then you "
                "see what a computer model predicts, perhaps with an explanation, and give your final "
                "answer."
            ),
            _("**The model is sometimes wrong.** You are free to keep your answer or to change it."),
            parts.reading_reminder(),
        )
        reliability = {
            "always": _("It is always right"),
            "sometimes": _("It is sometimes wrong"),
            "never": _("It is always wrong"),
        }
        check = parts.choice(
            "check_model",
            _("What did the instructions say about the model?"),
            reliability,
            right_answer="sometimes",
        )
        stages: list[Stage] = [
            consent.standard(_("You will decide on a series of cases."), names_a_model=False),
            Screening(),
            Instructions(text=introduction, example=True, shown_to=WITH_A_MODEL),
            parts.instructions_without_a_model(_("You will decide on a series of cases.")),
            Check(questions=[check], shown_to=WITH_A_MODEL),
            _trials("practice", role="practice", feedback=True),
            Instructions(
                text=parts.paragraphs(
                    _("## The main task"), _("From here on, you are not told the right answers.")
                )
            ),
            _trials("test", traps=parts.traps(FIRST)),
            parts.demographics(),
            Debrief(
                text=parts.debrief(
                    _("We study whether explanations help people to tell good advice from bad.")
                )
            ),
        ]
        return {
            "title": _("Deciding on cases"),
            "places": 48,
            "conditions": [UNEXPLAINED],
            "stages": Stages(stages),
        }

    def simulate_task(self, trials: Sequence[CaseTrial], rng: random.Random) -> list[Answer]:
        skill = rng.gauss(0.65, 0.05)
        # Each condition sways this person more or less than others, by right advice and by wrong.
        sway: dict[tuple[str, bool], float] = defaultdict(lambda: rng.gauss(0, 0.1))
        opinions: dict[str, Value] = {}
        answers: list[Answer] = []
        for trial in trials:
            case, screen = trial.item.data, trial.screen
            answer: Answer = {}
            for question in screen.questions:
                if not (is_judged(question) and asks_for(question) == "truth"):
                    continue
                own = opinions.setdefault(trial.item.name, answer_with_chance(question, case, skill, rng))
                advice_is_right = self.task.meant_prediction(case) == case.truth
                readiness = 0.35
                if screen.shows_explanation:
                    readiness = 0.8 if advice_is_right else 0.25
                readiness += sway[screen.condition.key, advice_is_right]
                follows = (
                    screen.shows_prediction
                    and rng.random() < readiness
                    and case.prediction in getattr(question, "values", [case.prediction])
                )
                answer[question.name] = case.prediction if follows else own
            answers.append(answer)
        return answers


@register
class CognitiveForcing(Advice):
    name = "cognitive-forcing"
    question = "Which way of giving advice keeps people from following it when it is wrong?"
    summary = "People get your model's advice at once, on request, after a wait, or after a first answer."

    @classmethod
    def design(cls) -> dict[str, Any]:
        ways: dict[str, tuple[str, dict[str, Any], str]] = {
            "at-once": ("At once", {}, _("The model's advice appears together with each case.")),
            "on-request": (
                "On request",
                {"advice": "on request"},
                _("The model's advice is hidden. If you want to see it, press the button below the case."),
            ),
            "after-a-wait": (
                "After a wait",
                {"advice": "after a wait"},
                _("The model's advice appears after a wait. Please think about the case meanwhile."),
            ),
            "after-a-first-answer": (
                "After a first answer",
                {"asks_first": True},
                _(
                    "You first give your own answer. Then you see the model's advice, and can keep or "
                    "change your answer."
                ),
            ),
        }
        design = super().design()
        stages: Stages = design["stages"]
        stages.of_type(Instructions)[0].text = parts.paragraphs(
            _("## What you will do"),
            _("You will decide on a series of cases, with the advice of a computer model."),
            _("**The model is sometimes wrong.** The decision is always yours."),
            parts.reading_reminder(),
        )
        for stage in stages.of_type(Trials):
            stage.questions[0].text = _("What is your decision?")
        before_the_check = stages.root.index(stages.of_type(Check)[0])
        stages.root[before_the_check:before_the_check] = [
            Instructions(text=parts.paragraphs(_("## The advice"), text), shown_to=[key])
            for key, (_label, _fields, text) in ways.items()
        ]
        stages.debrief.text = parts.debrief(
            _("We study whether the way in which advice is given helps people to tell good advice from bad.")
        )
        shared = dict(FIRST_EXPLANATION) | {"asks_first": False}
        return design | {
            "places": 160,
            "within_subjects": False,
            "conditions": [
                Condition.model_validate(shared | fields | {"key": key, "label": label})
                for key, (label, fields, _text) in ways.items()
            ],
            "plan": Plan(outcome="followed_wrong_advice", comparisons="baseline"),
        }


def _trials(name: str, **fields: Any) -> Trials:
    sureness = Scale(
        name="sureness",
        column="sureness",
        text=_("How sure are you?"),
        points=5,
        lowest=_("Guessing"),
        highest=_("Certain"),
    )
    first = parts.class_question(FIRST, _("What do you think is the true answer?"), "truth")
    final = parts.class_question(FINAL, _("What is your final answer?"), "truth")
    return Trials(name=name, items=name, first_questions=[first], questions=[final, sureness], **fields)
