"""What every power plan says: the sizes to try, the groups that they are split into, and their cost."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from explainee.errors import InputError

PARTICIPANTS, REPLICATES = (10, 20, 30, 50, 80), 100
MAX_PARTICIPANTS, MAX_ANSWERS = 1000, 200_000
# For a cost that is not given: pay and fees for an hour, and the time for consent and for each screen.
HOURLY_COST, OPENING_SECONDS, SCREEN_SECONDS = 16.0, 180, 8
STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def sizes_in(text: str) -> list[str]:
    """Split sizes that have commas or spaces between them. No size is 0, so "1,000" is a thousand."""
    return re.sub(r"(?<=\d),(?=0\d\d(?!\d))", "", text).replace(",", " ").split()


class PlanError(InputError):
    """Knows which setting to change, so that a form can show the reason beside its field."""

    def __init__(self, setting: str, reason: str) -> None:
        super().__init__(f"{setting}: {reason}")
        self.setting = setting
        self.reason = reason


class BasePlan(BaseModel):
    model_config = STRICT

    participants: tuple[Annotated[int, Field(ge=2, le=MAX_PARTICIPANTS)], ...] = Field(
        PARTICIPANTS, min_length=1, max_length=12
    )
    """Each is the size of the whole study, all groups together."""
    conditions: dict[str, str] = {}
    """Each condition's label by its key."""
    groups: list[list[str]] = []
    """The keys of the conditions that one participant meets. Seats take turns through the groups."""
    alpha: float = Field(0.05, gt=0, le=0.5)
    replicates: int = Field(REPLICATES, ge=1, le=2000)
    cost: float | None = Field(None, gt=0, le=1e6)
    """Of one participant, fees included, in any currency."""
    excluded: float = Field(0, ge=0, le=0.9)
    """The share of participants who are paid, but excluded and replaced."""
    seed: int = Field(0, ge=0)

    @field_validator("participants")
    @classmethod
    def _increasing(cls, sizes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(sizes)))

    @model_validator(mode="after")
    def _fills_its_groups(self) -> Self:
        if sorted(key for group in self.groups for key in group) != sorted(self.conditions):
            raise PlanError("groups", "Each condition must be in exactly one group.")
        if self.participants[0] < len(self.groups):
            raise PlanError("participants", f"The study has {len(self.groups)} groups to fill at every size.")
        return self

    @property
    @abstractmethod
    def screens(self) -> int:
        """How many one participant is paid for."""

    @property
    def cost_of_one(self) -> float:
        """Of one participant who is paid."""
        return self.cost or round(HOURLY_COST * (OPENING_SECONDS + SCREEN_SECONDS * self.screens) / 3600, 2)

    @property
    def cost_of_usable(self) -> float:
        return self.cost_of_one / (1 - self.excluded)


SomePlan = TypeVar("SomePlan", bound=BasePlan)


def checked(plan_type: type[SomePlan], **settings: Any) -> SomePlan:
    """The plan, or a `PlanError` for the first setting that is wrong."""
    try:
        return plan_type(**settings)
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), PlanError):
            raise cause from None
        setting, *within = map(str, first["loc"])
        if setting == "measure" and within:
            # To the researcher, a measure's assumptions are settings like any other.
            setting = within[-1]
        raise PlanError(setting, _reason(first)) from None


def _reason(error: Mapping[str, Any]) -> str:
    if error["type"] == "too_long":
        return f"Give at most {error['ctx']['max_length']}."
    if error["type"] == "too_short":
        return "Give at least one."
    return f"{error['msg'].replace('Input should', 'It must', 1)}."
