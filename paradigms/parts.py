"""Stages and sentences that several templates share, in the active language."""

from django.utils.translation import gettext as _

from explainee.design.conditions import WITHOUT_A_MODEL
from explainee.design.questions import AsksFor, Choice, Number, Option, Question, Scale, placeholder_options
from explainee.design.stages import Instructions, Questionnaire, Traps


def paragraphs(*texts: str) -> str:
    return "\n\n".join(texts)


def reading_reminder() -> str:
    return _(
        "Please read each question, because a few of them ask for a particular answer. If you are "
        "interrupted, open the same page again and you will go on where you stopped."
    )


def instructions_without_a_model(task: str) -> Instructions:
    """Return the first page for people whose conditions all hide the model."""
    text = paragraphs(_("## What you will do"), task, reading_reminder())
    return Instructions(text=text, example=True, shown_to=WITHOUT_A_MODEL)


def debrief(purpose: str) -> str:
    return paragraphs(_("## Thank you"), _("All your answers have been saved."), purpose)


def choice(name: str, text: str, labels: dict[str, str], **fields: object) -> Choice:
    options = [Option(value=value, label=label) for value, label in labels.items()]
    return Choice.model_validate({"name": name, "column": name, "text": text, "options": options, **fields})


def class_question(name: str, text: str, asks_for: AsksFor) -> Choice:
    """Its options become the items' classes once there are items."""
    return Choice(name=name, column=name, text=text, options=placeholder_options(), asks_for=asks_for)


def traps(question: str, count: int = 3) -> Traps:
    return Traps(count=count, question=question, text=trap_text(typed=False))


def trap_text(*, typed: bool) -> str:
    if typed:
        return _("To show that you are reading, please answer {answer}.")
    return _("To show that you are reading, please choose “{answer}”.")


def demographics() -> Questionnaire:
    """Every question can be skipped."""
    genders = {"woman": _("Woman"), "man": _("Man"), "other": _("Another gender")}
    schooling = {
        "school": _("School"),
        "vocational": _("Vocational training"),
        "bachelor": _("A first university degree"),
        "higher": _("A higher university degree"),
    }
    age = Number(name="age", column="age", text=_("How old are you?"), minimum=18, maximum=110)
    familiarity = Scale(
        name="ai_knowledge",
        column="ai_knowledge",
        text=_("How much do you know about artificial intelligence?"),
        points=5,
        lowest=_("Nothing"),
        highest=_("A great deal"),
    )
    questions: list[Question] = [
        age,
        choice("gender", _("What is your gender?"), genders),
        choice("education", _("What is the highest education that you have finished?"), schooling),
        familiarity,
    ]
    for question in questions:
        question.optional = question.demographic = True
    return Questionnaire(heading=_("About you. You can skip any of these questions."), questions=questions)
