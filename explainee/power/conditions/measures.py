"""What a study measures, and what is assumed about it until the researcher knows better."""

from typing import Literal

from pydantic import BaseModel, Field

from explainee.power.plan import STRICT

Kind = Literal["mean", "adjusted mean", "share", "head to head", "tracking"]


class Spreads(BaseModel):
    """Standard deviations, on the measure's own scale. They are independent, and add up."""

    model_config = STRICT

    participant: float = Field(default=0, ge=0, le=1e12, title="Between participants")
    participant_in_condition: float = Field(
        default=0, ge=0, le=1e12, title="Of one participant, between conditions"
    )
    item: float = Field(default=0, ge=0, le=1e12, title="Between items")
    item_in_condition: float = Field(default=0, ge=0, le=1e12, title="Of one item, between conditions")
    answer: float = Field(default=0, ge=0, le=1e12, title="Between single answers")

    def scaled(self, factor: float) -> "Spreads":
        return Spreads(**{name: round(factor * sd, 3) for name, sd in self})


class Task(BaseModel):
    """A stage of trials whose answers the measure uses."""

    model_config = STRICT

    items: str
    """The name of its set of items. Stages that name the same set show the same items."""
    counted: list[bool] = Field(min_length=1)
    """For each item, whether it counts: following wrong advice needs an item with wrong advice."""
    is_before: bool = False
    """It comes before the conditions differ, and the measure is the change since."""


class Measure(BaseModel):
    model_config = STRICT

    key: str
    label: str
    kind: Kind
    """It picks the report's test, and says whether an answer is a number, or a yes or no."""
    unit: str
    """How a difference is written, for the form's help."""
    difference: float
    """One that may be worth finding."""
    level: float | None = Field(default=None, gt=0, lt=1)
    """In the first of the two conditions. Only shares and correlations need one."""
    spreads: Spreads
    basis: str
    """Where the spreads come from. It completes “They are”."""
    stages: list[Task] = Field(min_length=1)
    left_out_in: list[str] = []
    """The keys of the conditions that give it nothing to measure."""

    @property
    def spread_names(self) -> list[str]:
        """Those that matter. A yes or no brings its own noise, and a head-to-head choice has no level."""
        names = {
            "share": ["participant", "participant_in_condition", "item", "item_in_condition"],
            "head to head": ["participant_in_condition", "item_in_condition"],
            "tracking": ["participant", "participant_in_condition"],
        }
        return names.get(self.kind, list(Spreads.model_fields))
