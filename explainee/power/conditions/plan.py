"""What a power analysis of two conditions simulates."""

import math
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from explainee.power.conditions.assumptions import Assumptions, CountedItems
from explainee.power.plan import MAX_ANSWERS, BasePlan, PlanError

REPLICATES = 400
PLAN_FORMAT = "explainee-comparison-plan"


class ComparisonPlan(BasePlan):
    """The second of two conditions differs from the first. All others are like the first."""

    format: Literal["explainee-comparison-plan"] = "explainee-comparison-plan"
    version: Literal[1] = 1
    measure: Assumptions
    first: str
    second: str
    planned_pairs: tuple[tuple[str, str], ...] = ()
    """Those of the study's analysis plan, if the measure is its primary outcome."""
    differences: tuple[float, ...] = Field(min_length=1, max_length=6)
    """Second minus first, on the measure's own scale. Each gets a curve."""
    trials: int | None = Field(default=None, ge=1, le=1000)
    """In each of the measure's stages, if not the number of items that the study has."""
    study_screens: int = Field(ge=1)
    """With the study's own number of items."""
    screens_per_trial: int = Field(default=1, ge=1)
    """Of the measure's stages together."""
    study_seed: int = 0
    """It deals the items into sets."""
    replicates: int = Field(REPLICATES, ge=1, le=2000)

    @field_validator("differences")
    @classmethod
    def _each_once(cls, differences: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(dict.fromkeys(float(f"{each:zg}") for each in differences))

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        for setting, key in (("first", self.first), ("second", self.second)):
            if key not in self.measured:
                known = ", ".join(self.measured)
                raise PlanError(setting, f"This measure is taken in {known}, not in {key}.")
        if self.first == self.second:
            raise PlanError("second", "Choose two different conditions.")
        blocks = max(map(len, self.groups))
        if min(stage.trials for stage in self.stages) < blocks:
            raise PlanError("trials", f"A participant meets {blocks} conditions, and needs a trial in each.")
        if self.participants[-1] * sum(stage.trials for stage in self.stages) > MAX_ANSWERS:
            raise PlanError("participants", f"Participants times trials can be at most {MAX_ANSWERS:,}.")
        return self

    @model_validator(mode="after")
    def _stays_on_its_scale(self) -> Self:
        measure = self.measure
        if measure.kind in ("share", "tracking") and measure.level is None:
            raise PlanError(
                "level", "This measure needs a level. Give its value in the first condition, such as 0.7."
            )
        for difference in self.differences:
            if measure.kind == "head to head" and abs(difference) >= 1:
                raise PlanError("differences", "Two shares differ by less than 1. Write 20 points as 0.2.")
            if measure.level is not None and not 0 < measure.level + difference < 1:
                raise PlanError(
                    "differences",
                    f"From a level of {measure.level:g}, a difference of {difference:g} leads to "
                    f"{measure.level + difference:g}. It must stay between 0 and 1.",
                )
        variance = sum(getattr(measure.spreads, name) ** 2 for name in measure.spread_names)
        if variance >= self._most_variance():
            largest = max(measure.spread_names, key=dict(measure.spreads).__getitem__)
            raise PlanError(
                largest,
                "Together, the standard deviations are more than this measure can vary. Make them smaller.",
            )
        if measure.kind in ("mean", "adjusted mean") and not measure.spreads.answer:
            raise PlanError("answer", "Single answers must vary. Give them a standard deviation above 0.")
        return self

    def _most_variance(self) -> float:
        """That of chances which are all 0 or 1, or of correlations which are all −1 or 1."""
        level = self.measure.level or 0.5
        limits = {"share": level * (1 - level), "head to head": 0.25 / 2, "tracking": 1 - level**2}
        return limits.get(self.measure.kind, math.inf)

    @property
    def measured(self) -> list[str]:
        """The keys of the conditions in which the measure is taken."""
        return [key for key in self.conditions if key not in self.measure.left_out_in]

    @property
    def is_planned(self) -> bool:
        """If so, Holm's adjustment covers only the planned pairs, and otherwise all."""
        return {self.first, self.second} in map(set, self.planned_pairs)

    @property
    def stages(self) -> list[CountedItems]:
        """With another number of trials, a pool stays as it is. Otherwise the same share counts."""
        if self.trials is None:
            return self.measure.stages
        stages = []
        for stage in self.measure.stages:
            if stage.per_participant and self.trials <= len(stage.counted):
                stages.append(stage.model_copy(update={"per_participant": self.trials}))
                continue
            count = round(self.trials * sum(stage.counted) / len(stage.counted))
            counted = [item < count for item in range(self.trials)]
            stages.append(stage.model_copy(update={"counted": counted, "per_participant": None}))
        return stages

    @property
    def screens(self) -> int:
        added = self.stages[-1].trials - self.measure.stages[-1].trials
        return self.study_screens + added * self.screens_per_trial
