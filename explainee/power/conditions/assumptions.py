"""What a power plan assumes about a measure, until the researcher knows better."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from explainee.analysis.measure import Measure
from explainee.power.plan import STRICT
from explainee.wording import capitalised

PUBLISHED = "those of the third study of Schuff et al. (2022)"
# In the order of `Spreads`. docs/power.md says where they come from.
SHARE_SDS = (0.11, 0.09, 0.28, 0.05)
HEAD_TO_HEAD_SDS = (0, 0.12, 0, 0.08)
PUBLISHED_SPAN, SDS_AT_THAT_SPAN = 6, (0.28, 0.44, 0.34, 0.38, 1.06)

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


class CountedItems(BaseModel):
    """A stage of trials whose answers the measure uses."""

    model_config = STRICT

    items: str
    """The name of its set of items. Stages that name the same set show the same items."""
    counted: list[bool] = Field(min_length=1)
    """For each item, whether it counts: following wrong advice needs an item with wrong advice."""
    per_participant: int | None = Field(default=None, ge=1)
    """If the items are a pool, how many of them one participant gets."""
    is_before: bool = False
    """It comes before the conditions differ, and the measure is the change since."""

    @property
    def trials(self) -> int:
        return min(len(self.counted), self.per_participant or len(self.counted))


class Assumptions(BaseModel):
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
    stages: list[CountedItems] = Field(min_length=1)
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


def usual_assumptions(measure: Measure, stages: Sequence[CountedItems]) -> Assumptions | None:
    """Return what a plan for a measure starts from, or None if the measure cannot be simulated."""
    if not (measure.can_simulate and measure.is_compared and stages) or (
        measure.kind == "mean" and not measure.span
    ):
        return None
    difference, unit = {
        "share": (0.1, "As a share: 0.1 is ten percentage points."),
        "head to head": (
            0.2,
            "As the gap between their shares of the choices between them: 0.2 is 60% against 40%.",
        ),
        "tracking": (0.08, "In the participants' mean correlation of rating and score."),
        "mean": (
            0.3 if measure.published_sds else float(f"{measure.span / 12:.1g}"),
            "In the units of the answers.",
        ),
    }[measure.kind]
    sds: Sequence[float] = [round(sd * measure.span / PUBLISHED_SPAN, 3) for sd in SDS_AT_THAT_SPAN]
    basis = "those of the published reading errors of Schuff et al. (2022), stretched to this scale"
    if measure.published_sds:
        sds, basis = measure.published_sds, PUBLISHED
    elif measure.kind == "share":
        sds, basis = SHARE_SDS, "typical of published studies in which people decided with a model's advice"
    elif measure.kind == "head to head":
        sds, basis = HEAD_TO_HEAD_SDS, "assumed, because no published answers exist"
    return Assumptions(
        key=measure.key,
        label=capitalised(measure.label),
        kind=measure.kind,
        unit=unit,
        difference=difference,
        level=measure.usual_level if measure.kind in ("share", "tracking") else None,
        spreads=Spreads(**dict(zip(Spreads.model_fields, sds, strict=False))),
        basis=basis,
        stages=list(stages),
    )
