"""A condition pairs a source of explanations with a display, and says how a trial proceeds."""

from collections.abc import Iterable, Mapping
from math import prod
from typing import Annotated, Final, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from explainee.design.displays import Display, Heatmap
from explainee.design.limits import Word
from explainee.design.part import Label, Name, Part, require_different

MAX_CONDITIONS = 36
MAX_SECONDS = 1_200
EVERYONE: Final = "everyone"
WITH_A_MODEL: Final = "people with a model"
WITHOUT_A_MODEL: Final = "people without a model"

Audience = Literal["everyone", "people with a model", "people without a model"] | list[Name]
"""Who gets a stage or a question: a rule, or the keys of some conditions."""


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
            raise ValueError("a correction for each participant is a correction, so tick both")
        return self


class ItemSet(Part):
    """The items in which a covariate has one value, such as those whose difficulty is hard."""

    covariate: Name
    value: Word | float

    def __hash__(self) -> int:
        return hash((self.covariate, self.value))

    def __str__(self) -> str:
        return f"{self.covariate} is “{self.value_in_words}”"

    @property
    def value_in_words(self) -> str:
        return self.value if isinstance(self.value, str) else f"{self.value:.12g}"

    def holds(self, covariates: Mapping[str, str | float]) -> bool:
        return covariates.get(self.covariate) == self.value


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
    asks_first: bool = Field(default=True, title="Ask for a first answer before the advice")
    """Where a stage has questions for that. Otherwise this condition skips them."""
    advice: Literal["at once", "on request", "after a wait"] = Field(
        default="at once", title="Give the advice"
    )
    """Until it is due, neither the prediction nor the explanation is sent to the browser."""
    wait_seconds: int = Field(default=30, ge=1, le=MAX_SECONDS, title="Seconds to wait")
    """For advice after a wait. Nobody can answer before it has come."""
    least_seconds: int | None = Field(default=None, ge=1, le=MAX_SECONDS, title="Least time (seconds)")
    """How long each screen of a case is shown before it can be answered. Empty sets no limit."""
    most_seconds: int | None = Field(default=None, ge=1, le=MAX_SECONDS, title="Greatest time (seconds)")
    """After it the case disappears, and what is not answered stays blank. Empty sets no limit."""
    item_set: ItemSet | None = None
    """Show only these items, in each stage whose items have that covariate."""
    bonus_percent: int = Field(default=100, ge=0, le=10_000, title="Bonus (% of the study's)")
    """What a right answer earns in this condition. The study's own bonus is set under Recruiting."""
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

    @property
    def has_a_model(self) -> bool:
        return self.shows_prediction or self.source is not None

    @property
    def is_timed(self) -> bool:
        """Whether the server must know when a trial began, or whether its advice was asked for."""
        return self.advice != "at once" or bool(self.least_seconds or self.most_seconds)

    @property
    def procedure(self) -> tuple[object, ...]:
        """All that it says about what people do, as against what they see."""
        wait = self.wait_seconds if self.advice == "after a wait" else None
        times = wait, self.least_seconds, self.most_seconds
        return self.asks_first, self.advice, *times, self.item_set, self.bonus_percent

    @model_validator(mode="after")
    def _can_be_taken(self) -> Self:
        if self.advice != "at once" and not self.has_a_model:
            raise ValueError(f"advice {self.advice} needs the prediction or an explanation to be shown")
        wait = self.wait_seconds if self.advice == "after a wait" else 0
        if self.most_seconds and self.most_seconds <= max(wait, self.least_seconds or 0):
            raise ValueError("the greatest time must be longer than the least time and than the wait")
        return self

    @model_validator(mode="after")
    def _can_be_shown(self) -> Self:
        if (self.source is None) != (self.display is None):
            raise ValueError("a condition needs both a source and a display, or neither")
        if self.is_corrected and self.display != Heatmap():
            raise ValueError(
                "only the plain red heatmap can be corrected, since that is what the model knows"
            )
        return self


def includes(audience: Audience, conditions: Iterable[Condition]) -> bool:
    """Say whether somebody who meets these conditions belongs to an audience."""
    if isinstance(audience, list):
        return any(condition.key in audience for condition in conditions)
    return audience == EVERYONE or any(each.has_a_model for each in conditions) == (audience == WITH_A_MODEL)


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
