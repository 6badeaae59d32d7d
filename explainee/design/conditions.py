"""A condition pairs a source of explanations with a display."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from explainee.design.explanations import Justification, RandomScores, TokenScores
from explainee.design.part import Name, Part, require_different

MAX_CONDITIONS = 16


class Source(Part):
    """Where a condition's explanations come from."""

    explanation: Name
    """The name under which every item holds it."""
    corrected: bool = False
    """Whether the study's perception model corrects the scores first. Only for a heatmap."""


class Heatmap(Part):
    """Each token on a red whose saturation is its score."""

    type: Literal["heatmap"] = "heatmap"
    draws: ClassVar = (TokenScores, RandomScores)


class Bars(Part):
    """A bar above each token."""

    type: Literal["bars"] = "bars"
    draws: ClassVar = (TokenScores, RandomScores)


class Reasons(Part):
    """A justification's text, its weights as bars, or both."""

    type: Literal["reasons"] = "reasons"
    draws: ClassVar = (Justification,)
    text: bool
    weights: bool


class Condition(Part):
    """One way of showing the items. Without source and display, an item is shown unexplained."""

    key: Name
    """Stands in the exports."""
    label: str = Field(min_length=1, max_length=100)
    """Stands in the reports. Participants never see it."""
    source: Source | None = None
    display: Annotated[Heatmap | Bars | Reasons, Field(discriminator="type")] | None = None

    @property
    def is_corrected(self) -> bool:
        return self.source is not None and self.source.corrected

    @model_validator(mode="after")
    def _can_be_shown(self) -> Self:
        if (self.source is None) != (self.display is None):
            raise ValueError("a condition needs both a source and a display, or neither")
        if self.is_corrected and not isinstance(self.display, Heatmap):
            raise ValueError("only a heatmap can be corrected")
        return self


def _different_conditions(conditions: list[Condition]) -> list[Condition]:
    require_different((condition.key for condition in conditions), "conditions")
    require_different((condition.label for condition in conditions), "conditions")
    return conditions


Conditions = Annotated[
    list[Condition], Field(min_length=1, max_length=MAX_CONDITIONS), AfterValidator(_different_conditions)
]
