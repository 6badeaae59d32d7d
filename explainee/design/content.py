"""An item as a study holds it: what the model read, what it said, and what is true."""

from typing import Annotated, Any

from pydantic import Field

from explainee.design.explanations import MAX_TEXT_CHARACTERS
from explainee.design.limits import AtMost
from explainee.design.part import Part

MAX_RECORD_FIELDS = 500
MAX_OPTION_CHARACTERS = 1_000

Words = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Record = Annotated[
    list[Annotated[tuple[Words, Words], Field(strict=False)]], Field(max_length=MAX_RECORD_FIELDS)
]
Verdict = Annotated[str, Field(min_length=1), AtMost(MAX_OPTION_CHARACTERS)]


def _is_absent(value: Any) -> bool:
    return value is None


class Content(Part):
    input: Words | Record
    """A text, or a record as pairs of a field's name and its value."""
    prediction: Verdict | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    truth: Verdict | None = None
    statement: str | None = Field(default=None, min_length=1, max_length=1_000, exclude_if=_is_absent)
    """In a decision study, the prediction in a sentence, which is shown in its place."""
    return_if_acted: float | None = Field(default=None, ge=-1e100, le=1e100, exclude_if=_is_absent)
    """In a decision study, what acting on the case earns."""
