"""What a decision study stores: its settings, its items and its trials."""

from typing import Annotated

from pydantic import BaseModel, Field

from explainee.design.limits import Word, Wording
from explainee.design.part import Part
from explainee.narrative.classifiers.model_file import Number
from studies.paradigm import Shown

EXPLANATION = "justification"
MAX_RECORD_LINES = 500


class DecisionSettings(BaseModel, use_attribute_docstrings=True):
    act_on: Word | None = None
    """The class on which acting is right."""
    on_outcome: Wording = ""
    """That class in the predictions' words, such as 'that the price will rise' or 'on a rise'."""
    data_set: str = ""
    """Where the cases came from. This and the rest only record the choices made under Material."""
    data_set_id: int | None = None
    wrong_percent: int | None = None
    fingerprint: str = ""
    """Of the texts as they were drawn. While it fits, the methods can say where they came from."""


Line = Annotated[
    tuple[Annotated[str, Field(max_length=200)], Annotated[str, Field(max_length=500)]], Field(strict=False)
]


class CaseData(Part):
    statement: str = Field(min_length=1, max_length=1_000)
    """The prediction in a sentence, which every condition shows."""
    prediction: Word
    outcome: Word = Field(min_length=1)
    """The true class."""
    return_if_acted: Number
    record: list[Line] = Field([], max_length=MAX_RECORD_LINES)
    """The case itself, as labels and values, which every condition shows."""


class ShownCase(Shown):
    condition: str
    statement: str
    text: str | None = None
    bars: list[Annotated[tuple[str, float], Field(strict=False)]] | None = None
