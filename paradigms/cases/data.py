"""What a study of cases stores."""

from typing import Annotated

from pydantic import BaseModel, Field

from explainee.design.explanations import MAX_TEXT_CHARACTERS
from explainee.design.part import Label, Name, Part
from studies.paradigm import Shown

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Record = Annotated[list[Annotated[tuple[Text, Text], Field(strict=False)]], Field(max_length=100)]


class CasesSettings(BaseModel, use_attribute_docstrings=True):
    source: str = "the researcher's file"
    """Where the cases came from."""
    sources: dict[str, str] = {}
    """The same for each stage."""
    hidden_fields: list[str] = []
    """The fields of records that participants do not see."""
    shown_fields: list[str] = []
    """The fields that the researcher chose to show, although they may give the answer away."""
    class_names: dict[str, str] = {}
    """The names that the researcher gave to the classes of their file, which further files get too."""
    distinct_classes: list[str] = []
    """The classes that the researcher confirmed to be different, although they look like synonyms."""


class CaseContent(Part):
    input: Text | Record
    """A text, or a record as pairs of a field's name and its value."""
    prediction: Label | None = None
    confidence: float | None = Field(default=None, ge=0, le=1)
    truth: Label | None = None


class ShownCaseContent(Shown):
    """The rest follows from the item and the screen, which are frozen."""

    other_condition: Name | None = None
    """In a comparison, the condition that stands second."""
