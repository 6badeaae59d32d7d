"""The fields of the Settings page that follow from a study's stages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.validators import RegexValidator

from explainee.design import stages
from explainee.design.limits import MAX_PAGE_CHARACTERS, MAX_WORDING_CHARACTERS
from explainee.design.part import Part
from explainee.design.questions import Choice, Question, Scale
from studies.task import Task

MARKDOWN = "Markdown: an empty line between paragraphs, **bold**, # headings, - lists, | tables |."
TEXTS, RULES = "Texts", "Quality rules"


@dataclass(frozen=True)
class StageField:
    """A field of the form, and the attribute of a stage or question that it edits."""

    name: str
    section: str
    part: Part
    attribute: str
    field: forms.Field


def stage_fields(task: Task) -> Iterator[StageField]:
    """The texts and rules that every study has. The Design page has the rest."""
    sequence = task.study.stages
    yield _page("consent", sequence.consent, "The blanks in [[double brackets]] are filled from Your lab. ")
    yield _page("instructions", sequence.of_type(stages.Instructions)[0])
    required = [question.name for question in task.template.required_questions]
    main_task = sequence.main_task
    # With several tasks, a question's words belong to each of them.
    for question in main_task.questions if len(sequence.tasks) == 1 else []:
        if question.name in required:
            yield from _question(question, task.template.placeholder_help)
    if main_task.traps:
        yield from _traps(main_task.traps)
    yield _page("debrief", sequence.debrief)
    for screening in sequence.of_type(stages.Screening):
        yield from _screening(screening)


def _page(name: str, stage: Part, hint: str = "") -> StageField:
    field = forms.CharField(widget=forms.Textarea, max_length=MAX_PAGE_CHARACTERS, help_text=hint + MARKDOWN)
    return StageField(name, TEXTS, stage, "text", field)


def _wording(name: str, part: Part, attribute: str, label: str, **options: Any) -> StageField:
    field = forms.CharField(label=label, max_length=MAX_WORDING_CHARACTERS, **options)
    return StageField(name, TEXTS, part, attribute, field)


def _question(question: Question, help_text: str) -> Iterator[StageField]:
    name, prefix = question.name, f"question.{question.name}"
    yield _wording(prefix, question, "text", f"Question “{name}”", help_text=help_text)
    if isinstance(question, Scale):
        yield _wording(f"{prefix}.lowest", question, "lowest", f"Label of {name} {question.first}")
        yield _wording(f"{prefix}.highest", question, "highest", f"Label of {name} {question.last}")
    elif isinstance(question, Choice):
        for option in question.options:
            yield _wording(f"{prefix}.{option.value}", option, "label", f"Answer “{option.value}”")


def _traps(traps: stages.Traps) -> Iterator[StageField]:
    names_the_answer = RegexValidator(r"\{answer\}", "The text must contain {answer}.")
    help_text = f"{{answer}} stands for the answer to give to the question “{traps.question}”."
    yield _wording(
        "trap_text", traps, "text", "Attention check", help_text=help_text, validators=[names_the_answer]
    )
    count = forms.IntegerField(
        label="Attention checks",
        min_value=0,
        max_value=stages.MAX_TRAPS,
        help_text="How many trials tell the participant what to answer.",
    )
    yield StageField("traps", RULES, traps, "count", count)


def _screening(stage: stages.Screening) -> Iterator[StageField]:
    colour_vision = forms.BooleanField(
        label="Screen for colour vision",
        required=False,
        help_text="Four plates of coloured dots. Not a clinical test.",
    )
    width = forms.IntegerField(
        label="Least window width (pixels)",
        min_value=0,
        max_value=stages.MAX_WINDOW_WIDTH,
        help_text="Narrower windows are screened out. 0 admits all.",
    )
    yield StageField("screens_colour_vision", RULES, stage, "colour_vision", colour_vision)
    yield StageField("min_window_width", RULES, stage, "min_window_width", width)
