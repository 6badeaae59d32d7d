"""A condition pairs a source of explanations with a display."""

from math import prod
from typing import Annotated, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from explainee.design.displays import Display, Heatmap
from explainee.design.part import Label, Name, Part, require_different

MAX_CONDITIONS = 36


class Source(Part):
    """Where a condition's explanations come from."""

    explanation: Label
    """The name under which every item holds it."""
    corrected: bool = False
    """Whether the study's perception model corrects the scores first. Only for a heatmap."""
    personal: bool = False
    """Whether they are corrected for each participant's own biases, which a calibration stage measures."""

    @model_validator(mode="after")
    def _personal_is_corrected(self) -> Self:
        if self.personal and not self.corrected:
            raise ValueError("personal scores are corrected ones, so both must be set")
        return self


class Condition(Part):
    """One way of showing the items. Without source and display, an item is shown unexplained."""

    key: Name
    """Stands in the exports."""
    label: str = Field(min_length=1, max_length=100)
    """Stands in the reports. Participants never see it."""
    source: Source | None = None
    display: Display | None = None
    shows_prediction: bool = Field(default=True, title="Show the prediction")
    """A stage can hide it all the same."""
    shows_confidence: bool = Field(default=False, title="Show the model's confidence")
    markdown: bool = Field(default=True, title="Texts are Markdown")
    """Otherwise the items' texts are shown letter for letter, asterisks included."""
    levels: dict[Name, Label] = Field(default={}, max_length=2)
    """Where two factors are crossed, its level of each. Each factor gets a column in the exports."""

    @field_validator("levels")
    @classmethod
    def _in_one_order(cls, levels: dict[str, str]) -> dict[str, str]:
        # PostgreSQL would reorder them.
        return dict(sorted(levels.items()))

    @property
    def is_corrected(self) -> bool:
        return self.source is not None and self.source.corrected

    @property
    def is_personal(self) -> bool:
        return self.source is not None and self.source.personal

    @model_validator(mode="after")
    def _can_be_shown(self) -> Self:
        if (self.source is None) != (self.display is None):
            raise ValueError("a condition needs both a source and a display, or neither")
        if self.is_corrected and self.display != Heatmap():
            raise ValueError(
                "only the plain red heatmap can be corrected, since that is what the model knows"
            )
        return self


def _different_conditions(conditions: list[Condition]) -> list[Condition]:
    require_different((condition.key for condition in conditions), "conditions")
    require_different((condition.label for condition in conditions), "conditions")
    factors = set(conditions[0].levels)
    if any(set(condition.levels) != factors for condition in conditions):
        raise ValueError("all conditions must have levels of the same factors")
    cells = {tuple(sorted(condition.levels.items())) for condition in conditions}
    possible = prod(len({condition.levels[factor] for condition in conditions}) for factor in factors)
    if factors and not len(conditions) == len(cells) == possible:
        raise ValueError("crossed factors need exactly one condition for each pair of their levels")
    return conditions


Conditions = Annotated[
    list[Condition], Field(min_length=1, max_length=MAX_CONDITIONS), AfterValidator(_different_conditions)
]
