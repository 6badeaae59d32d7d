"""A study is a sequence of stages, which every participant goes through in order."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, RootModel, model_validator

from explainee.design.conditions import EVERYONE, Audience, Condition, includes
from explainee.design.limits import PageText, Wording
from explainee.design.part import Label, Name, Part, require_different
from explainee.design.questions import (
    Answer,
    Checkboxes,
    Choice,
    FreeText,
    Highlight,
    NumericQuestion,
    Probability,
    Question,
    asks_for,
    scale_scores,
)
from explainee.design.trials import Role

MAX_TRAPS = 20
MAX_WINDOW_WIDTH = 2000
MAX_STAGES = 50
MAX_QUESTIONS = 100
# So that a page's answers stay within the size of a request.
MAX_TEXT_QUESTIONS = 10
TEST_ITEMS = "test"
EXAMPLE_ITEMS = "example"
TEXT_ATTRIBUTES = ("text", "heading", "label", "lowest", "highest")
ORDER = re.compile("consent( screening)? instructions( (instructions|check|questionnaire|trials))* debrief")


def order_fault(types: Sequence[str]) -> str | None:
    """Say why stages of these types cannot come in this order, if they cannot."""
    if not ORDER.fullmatch(" ".join(types)):
        return "they must come in this order: consent, perhaps screening, instructions, any others, debrief"
    if types[-2] == "instructions":
        return "instructions cannot come right before the debrief, which is a text itself"
    return None


def _fit_on_a_page(questions: list[Question]) -> list[Question]:
    if sum(isinstance(question, FreeText) for question in questions) > MAX_TEXT_QUESTIONS:
        raise ValueError(f"a page can have at most {MAX_TEXT_QUESTIONS} questions of free text")
    for name, members in scale_scores(questions).items():
        if len({(member.first, member.points) for member in members}) > 1:
            raise ValueError(f"the questions of the scale score {name!r} must have the same points")
    return questions


Page = Annotated[list[Question], Field(max_length=MAX_QUESTIONS), AfterValidator(_fit_on_a_page)]


class Consent(Part):
    """Asks for consent. After the launch, a changed text becomes a new version."""

    type: Literal["consent"] = "consent"
    text: PageText = Field(min_length=1)
    """Markdown."""
    records_events: bool = Field(default=False, title="Record events")
    """What people open, enlarge, follow, change, copy or paste. A sentence below this text tells them so.
    A study with time limits, advice that is held back or an own display always records events."""


class Screening(Part):
    """Turns away those who could not see the displays. It is skipped while both checks are off."""

    type: Literal["screening"] = "screening"
    colour_vision: bool = False
    min_window_width: int = Field(default=0, ge=0, le=MAX_WINDOW_WIDTH)
    """In pixels."""

    @property
    def is_on(self) -> bool:
        return self.colour_vision or self.min_window_width > 0


class ForSome(Part):
    """A stage that only some participants may get."""

    shown_to: Audience = EVERYONE
    """A rule, or the keys of the conditions whose participants get it."""


class Instructions(ForSome):
    """A page to read."""

    type: Literal["instructions"] = "instructions"
    text: PageText = Field(min_length=1)
    """Markdown. ![What it shows](name.png) places one of the study's pictures."""
    example: bool = Field(default=False, title="Draw an example")
    """Show an item below the text, as each of the participant's conditions shows it."""


class Check(ForSome):
    """A comprehension check. Whoever fails every attempt is screened out, and paid for their time."""

    type: Literal["check"] = "check"
    questions: list[Choice] = Field(min_length=1, max_length=20)
    attempts: int = Field(default=2, ge=1, le=5)
    """After a wrong answer, the instructions are shown again beside the questions."""

    @model_validator(mode="after")
    def _has_right_answers(self) -> Self:
        for question in self.questions:
            if question.right_answer is None or question.optional:
                raise ValueError(f"{question.name!r} needs a right answer, and cannot be optional")
        return self

    def is_passed_by(self, answer: Answer) -> bool:
        return all(answer[question.name] == question.right_answer for question in self.questions)


class Traps(Part):
    """Trials that look like the others, but tell the participant what to answer."""

    count: int = Field(default=3, ge=0, le=MAX_TRAPS)
    question: Name
    """The name of the question that they ask about. The rule against equal answers looks at it too."""
    text: Wording = Field(pattern=r"\{answer\}")
    """{answer} stands for the answer to give."""


class Trials(Part):
    """Shows some items once each, and asks the same questions about each."""

    type: Literal["trials"] = "trials"
    name: Name = "test"
    """Stands in the export's column `stage`."""
    role: Literal["task", "practice", "learning", "calibration"] = "task"
    """Only the answers of a task are analysed. Learning needs no questions."""
    calibration_trials: int = Field(default=50, ge=1, le=200)
    """A calibration shows at most so many of its items: those that tell most."""
    items: Label = TEST_ITEMS
    """It shows the items that are marked for this stage, such as test, learning or practice."""
    per_participant: int | None = Field(default=None, ge=1, le=10_000, title="Items for each participant")
    """Empty shows everybody all. With fewer, the items are a pool, and each is shown equally often."""
    fixed_order: bool = Field(default=False, title="Keep the file's order")
    """Otherwise each participant gets the items in a random order."""
    shuffles_options: bool = Field(default=False, title="Shuffle the options")
    """If the items have options of their own, each trial shows them in a random order."""
    shows_prediction: bool = Field(default=True, title="Show the prediction")
    """Where the condition shows it."""
    shows_explanation: bool = Field(default=True, title="Show the explanation")
    shows_truth: bool = Field(default=False, title="Show the true class")
    feedback: bool = Field(default=False, title="Give feedback")
    """After each trial, tell the right answer."""
    interleaved: bool = Field(default=False, title="Mix the conditions")
    """Otherwise each of the participant's conditions has a block of its own."""
    first_questions: Page = []
    """Asked about each item before its prediction and explanation appear. These answers are final."""
    questions: Page = []
    block_questions: Page = []
    """Asked after each condition's block."""
    traps: Traps | None = None

    @model_validator(mode="after")
    def _can_be_taken(self) -> Self:
        if not self.questions and self.role != "learning":
            raise ValueError("it needs a question, unless it is for learning")
        if self.interleaved and self.block_questions:
            raise ValueError("mixed conditions have no blocks, so remove the questions after each block")
        if self.feedback and not any(map(asks_for, self.questions)):
            raise ValueError("feedback needs a question that asks for the truth or the prediction")
        usable = [
            each.name
            for each in self.asked(Role.TRAP)
            if not isinstance(each, Checkboxes | Highlight) and each.shown_to == EVERYONE
        ]
        if self.traps and self.traps.question not in usable:
            raise ValueError(
                f"the attention checks ask about {self.traps.question!r}, which is none of the questions "
                "with one answer that everyone gets on a trial's first screen"
            )
        for page in (self.first_questions, self.questions):
            is_sure = any(isinstance(each, Probability) and "own" in each.event for each in page)
            if is_sure and not any(isinstance(each, Choice | FreeText) and each.asks_for for each in page):
                raise ValueError(
                    "the probability that one's own answer is right needs, on the same screen, a question "
                    "that asks for the truth or the prediction"
                )
        return self

    def asked(self, role: str) -> list[Question]:
        match role:
            case Role.FIRST_ANSWER:
                return self.first_questions
            case Role.TRAP:
                # A trap looks like the first screen of any other trial.
                return self.first_questions or self.questions
            case Role.BLOCK:
                return self.block_questions
            case Role.FEEDBACK | Role.INSTRUCTIONS:
                return []
        return self.questions

    def asked_in(self, role: str, condition: Condition) -> list[Question]:
        """Return the questions of a screen in one condition."""
        if role == Role.FIRST_ANSWER and not condition.asks_first:
            return []
        return [each for each in self.asked(role) if includes(each.shown_to, [condition])]

    @property
    def trap_count(self) -> int:
        return self.traps.count if self.traps else 0

    @property
    def trap_question(self) -> Question:
        return next(each for each in self.asked(Role.TRAP) if self.traps and each.name == self.traps.question)

    def count_shown(self, items: int) -> int:
        """Return how many of its items one participant gets."""
        return min(items, self.per_participant or items)


class Questionnaire(ForSome):
    """One page of questions that are asked once. Their columns are in participants.csv."""

    type: Literal["questionnaire"] = "questionnaire"
    heading: Wording = ""
    questions: Page = Field(min_length=1)


class Debrief(Part):
    """Shown with the completion code."""

    type: Literal["debrief"] = "debrief"
    text: PageText = Field(min_length=1)
    """Markdown."""


Stage = Consent | Screening | Instructions | Check | Trials | Questionnaire | Debrief
SomeStage = TypeVar("SomeStage", bound=Stage)
PAGES = ("first_questions", "questions", "block_questions")
"""The attributes in which a stage can hold questions."""


def questions_of(stage: Stage) -> list[Question]:
    return [question for page in PAGES for question in getattr(stage, page, [])]


class Stages(RootModel[list[Annotated[Stage, Field(discriminator="type")]]]):
    """Consent, perhaps screening, instructions, any other stages with one or more tasks, and the debrief."""

    @model_validator(mode="after")
    def _can_be_taken(self) -> Self:
        if len(self.root) > MAX_STAGES:
            raise ValueError(f"a study can have at most {MAX_STAGES} stages")
        if not self.tasks:
            raise ValueError("one of them must be trials whose role is task, so keep at least one task")
        if fault := order_fault([stage.type for stage in self.root]):
            raise ValueError(fault)
        require_different((stage.name for stage in self.of_type(Trials)), "stages of trials")
        return self

    @model_validator(mode="after")
    def _questions_can_be_told_apart(self) -> Self:
        """Stages of trials can repeat a question, and then share its column."""
        in_trials: dict[str, tuple[object, ...]] = {}
        for stage in self.of_type(Trials):
            require_different((question.name for question in questions_of(stage)), "questions")
            for question in questions_of(stage):
                shape = question.type, question.column, getattr(question, "values", None)
                if in_trials.setdefault(question.name, shape) != shape:
                    raise ValueError(
                        f"two questions are called {question.name!r}, but differ in their answers"
                    )
        others = [
            each for stage in self.root if not isinstance(stage, Trials) for each in questions_of(stage)
        ]
        require_different([*in_trials, *(question.name for question in others)], "questions")
        if any(question.shown_to != EVERYONE for question in others):
            raise ValueError("outside trials, choose who gets the whole stage, and not who gets one question")
        return self

    def __iter__(self) -> Iterator[Stage]:  # type: ignore[override]
        return iter(self.root)

    def __getitem__(self, index: int) -> Stage:
        return self.root[index]

    def of_type(self, wanted: type[SomeStage]) -> list[SomeStage]:
        return [stage for stage in self.root if isinstance(stage, wanted)]

    @property
    def test_before(self) -> str | None:
        """The name of the first task, if there are more and no explanation has been shown by its end."""
        first, trials = self.tasks[0], self.of_type(Trials)
        is_unexplained = not any(stage.shows_explanation for stage in trials[: trials.index(first) + 1])
        return first.name if is_unexplained and len(self.tasks) > 1 else None

    def texts(self) -> Iterator[tuple[Part, str]]:
        """Yield each text that participants read, as the part that holds it and the attribute's name."""
        options = [option for each in self.questions for option in getattr(each, "options", [])]
        traps = [stage.traps for stage in self.of_type(Trials) if stage.traps]
        for part in (*self.root, *self.questions, *options, *traps):
            yield from ((part, name) for name in TEXT_ATTRIBUTES if hasattr(part, name))

    @property
    def questions(self) -> list[Question]:
        return [question for stage in self.root for question in questions_of(stage)]

    @property
    def class_questions(self) -> list[Choice]:
        """The questions whose options are the items' classes."""
        return [each for each in self.questions if isinstance(each, Choice) and each.asks_for]

    @property
    def highlight_questions(self) -> list[Highlight]:
        return [each for each in self.questions if isinstance(each, Highlight)]

    @property
    def consent(self) -> Consent:
        return self.of_type(Consent)[0]

    @property
    def screening(self) -> Screening:
        return next(iter(self.of_type(Screening)), Screening())

    @property
    def tasks(self) -> list[Trials]:
        return [stage for stage in self.of_type(Trials) if stage.role == "task"]

    @property
    def calibrations(self) -> list[Trials]:
        return [stage for stage in self.of_type(Trials) if stage.role == "calibration"]

    @property
    def main_task(self) -> Trials:
        return self.tasks[-1]

    @property
    def trap_count(self) -> int:
        return sum(stage.trap_count for stage in self.of_type(Trials))

    @property
    def has_right_answers(self) -> bool:
        return any(asks_for(question) for stage in self.tasks for question in stage.questions)

    @property
    def quantity_question(self) -> NumericQuestion | None:
        """The question that asks for the items' true values, if those are numbers."""
        return next(
            (each for each in self.questions if isinstance(each, NumericQuestion) and each.asks_for), None
        )

    @property
    def has_typed_answers(self) -> bool:
        return any(isinstance(each, FreeText) and each.asks_for for each in self.questions)

    @property
    def has_pool(self) -> bool:
        return any(stage.per_participant for stage in self.tasks)

    @property
    def debrief(self) -> Debrief:
        return self.of_type(Debrief)[0]
