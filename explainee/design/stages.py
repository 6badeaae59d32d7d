"""A study is a sequence of stages, which every participant goes through in order."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self, TypeVar

from pydantic import Field, RootModel, model_validator

from explainee.design.part import Name, Part, require_different
from explainee.design.questions import Question

MAX_TRAPS = 20
MAX_WINDOW_WIDTH = 2000
ORDER = re.compile(
    "consent( screening)? instructions( instructions| questionnaire)* trials"
    "(( instructions)* questionnaire)* debrief"
)


class Consent(Part):
    """Asks for consent. After the launch, a changed text becomes a new version."""

    type: Literal["consent"] = "consent"
    text: str = Field(min_length=1)
    """Markdown."""


class Screening(Part):
    """Turns away those who could not see the displays. It is skipped while both checks are off."""

    type: Literal["screening"] = "screening"
    colour_vision: bool = False
    min_window_width: int = Field(default=0, ge=0, le=MAX_WINDOW_WIDTH)
    """In pixels."""

    @property
    def is_on(self) -> bool:
        return self.colour_vision or self.min_window_width > 0


class Instructions(Part):
    """A page to read."""

    type: Literal["instructions"] = "instructions"
    text: str = Field(min_length=1)
    """Markdown."""


class Traps(Part):
    """Trials that look like the others, but tell the participant what to answer."""

    count: int = Field(default=3, ge=0, le=MAX_TRAPS)
    question: Name
    """The name of the question that they ask about. The rule against equal answers looks at it too."""
    text: str = Field(pattern=r"\{answer\}")
    """{answer} stands for the answer to give."""


class Trials(Part):
    """Shows every item once, in blocks by condition, and asks the same questions about each."""

    type: Literal["trials"] = "trials"
    questions: list[Question] = Field(min_length=1, max_length=20)
    traps: Traps

    @model_validator(mode="after")
    def _traps_have_a_question(self) -> Self:
        if self.traps.question not in (question.name for question in self.questions):
            raise ValueError(f"the traps ask about {self.traps.question!r}, which is none of the questions")
        return self

    @property
    def trap_question(self) -> Question:
        return next(question for question in self.questions if question.name == self.traps.question)


class Questionnaire(Part):
    """One page of questions that are asked once. Their columns are in participants.csv."""

    type: Literal["questionnaire"] = "questionnaire"
    questions: list[Question] = Field(min_length=1, max_length=50)


class Debrief(Part):
    """Shown with the completion code."""

    type: Literal["debrief"] = "debrief"
    text: str = Field(min_length=1)
    """Markdown."""


Stage = Consent | Screening | Instructions | Trials | Questionnaire | Debrief
SomeStage = TypeVar("SomeStage", bound=Stage)


class Stages(RootModel[list[Annotated[Stage, Field(discriminator="type")]]]):
    """Consent, perhaps screening, instructions, trials, debrief.

    Questionnaires and further instructions may stand anywhere between the first instructions and the debrief,
    but the last of them must ask something.
    """

    @model_validator(mode="after")
    def _can_be_taken(self) -> Self:
        if len(self.root) > 50 or not ORDER.fullmatch(" ".join(stage.type for stage in self.root)):
            raise ValueError(
                "there must be at most 50, in this order: consent, perhaps screening, instructions, trials, "
                "debrief. Questionnaires and more instructions may stand before the trials, or after them "
                "if a questionnaire comes last"
            )
        require_different((question.name for question in self.questions), "questions")
        return self

    def __iter__(self) -> Iterator[Stage]:  # type: ignore[override]
        return iter(self.root)

    def of_type(self, wanted: type[SomeStage]) -> list[SomeStage]:
        return [stage for stage in self.root if isinstance(stage, wanted)]

    def asked_in(self, index: int) -> list[Question]:
        return getattr(self.root[index], "questions", [])

    def instructions_before(self, index: int) -> int:
        return sum(isinstance(stage, Instructions) for stage in self.root[:index])

    @property
    def questions(self) -> list[Question]:
        return [question for index in range(len(self.root)) for question in self.asked_in(index)]

    @property
    def consent(self) -> Consent:
        return self.of_type(Consent)[0]

    @property
    def screening(self) -> Screening:
        return next(iter(self.of_type(Screening)), Screening())

    @property
    def trials(self) -> Trials:
        return self.of_type(Trials)[0]

    @property
    def debrief(self) -> Debrief:
        return self.of_type(Debrief)[0]
