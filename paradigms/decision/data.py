"""What a decision study stores: its settings, its items and its trials."""

from typing import Annotated

from pydantic import BaseModel, Field

from explainee.design.part import Part
from explainee.narrative.classifiers.linear import Number
from studies.paradigm import Shown

EXPLANATION = "justification"


class DecisionSettings(BaseModel, use_attribute_docstrings=True):
    act_on: str | None = None
    """The class on which acting is right."""
    data_set: str = ""
    """Where the cases came from. This and the rest only record the choices made under Material."""
    data_set_id: int | None = None
    wrong_percent: int | None = None


class CaseData(Part):
    statement: str = Field(min_length=1, max_length=1_000)
    """The prediction in a sentence, which every condition shows."""
    prediction: str
    outcome: str = Field(min_length=1)
    """The true class."""
    return_if_acted: Number


class ShownCase(Shown):
    condition: str
    statement: str
    text: str | None = None
    bars: list[Annotated[tuple[str, float], Field(strict=False)]] | None = None
