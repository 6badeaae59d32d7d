"""The study of Biran and McKeown (2017), as a starting point."""

from typing import Any

from django.utils.translation import gettext as _

from explainee.design.stages import Debrief, Instructions, Screening, Stages, Traps, Trials
from paradigms.decision.paradigm import Decision, questions
from paradigms.parts import paragraphs
from studies.registry import Template, register
from studies.services import consent


def _design() -> dict[str, Any]:
    task = _(
        "You will read a computer model's predictions and make a decision on each. It takes about 12 minutes."
    )
    instructions = paragraphs(
        _(
            "You will see a series of cases. Each comes with its facts and a computer model's prediction. "
            "**The model is sometimes wrong.** Some predictions come with the model's reasons, in words "
            "or as a chart. In a chart, a bar to the right speaks for the prediction and a bar to the "
            "left speaks against it."
        ),
        _(
            "For each case, decide whether to bet on the outcome that the question names. You gain if you "
            "bet and it is the true outcome, and you lose if it is not. If you pass, you neither gain "
            "nor lose. No real money is at stake: try to gain as much as you can."
        ),
        _("Then tell us whether the information helped you, and how satisfied you are with it."),
    )
    debrief = paragraphs(
        _(
            "Thank you. We are comparing four ways of showing a prediction: on its own, with a chart, "
            "with a short text, and with both. We want to learn which one best helps people to follow a "
            "model when it is right and to overrule it when it is wrong."
        ),
        _(
            "The texts were written by a program, and nothing that you saw is advice. A few screens only "
            "checked that you were reading."
        ),
    )
    trap = _(
        "To show that you are reading, answer {answer} to the last question, and the others as you like."
    )
    trials = Trials(questions=questions(), traps=Traps(question="satisfaction", text=trap))
    return {
        "title": _("Deciding with a model's predictions"),
        "places": 48,
        "conditions": list(Decision.presets),
        "stages": Stages(
            [
                consent.standard(task),
                Screening(),
                Instructions(text=instructions),
                trials,
                Debrief(text=debrief),
            ]
        ),
        "min_median_seconds": 2.0,
        # To be equally satisfied throughout is an opinion, not carelessness.
        "max_same_answer_percent": 100,
    }


register(
    Template(
        "decision",
        "People decide on a classifier's predictions: alone, with a graphic, with a text, or with both.",
        Decision,
        _design,
    )
)
