"""The usual measures, with the spreads that a plan starts from."""

from collections.abc import Sequence

from explainee.power.conditions.measures import Kind, Measure, Spreads, Task

PUBLISHED = "those of the third study of Schuff et al. (2022)"
ASSUMED = "assumed, for want of published answers"


def _spreads(*sds: float) -> Spreads:
    return Spreads(**dict(zip(Spreads.model_fields, sds, strict=True)))


# In points of the published scale, which runs from 1 to 7.
RATING = _spreads(0.27, 0.40, 0.84, 0.44, 1.69)
ADJUSTED_RATING = _spreads(0.28, 0.42, 0, 0.37, 1.15)
"""What is left once saliency and the other covariates are allowed for."""
READING_ERROR = _spreads(0.28, 0.44, 0.34, 0.38, 1.06)
PUBLISHED_SPAN = 6

TRACKING = Spreads(participant=0.11, participant_in_condition=0.17)
SHARE = _spreads(0.08, 0.07, 0.15, 0.05, 0)
HEAD_TO_HEAD = Spreads(participant_in_condition=0.12, item_in_condition=0.08)


def share(key: str, label: str, stages: Sequence[Task], level: float = 0.6) -> Measure:
    return Measure(
        key=key,
        label=label,
        kind="share",
        unit="As a share: 0.1 is ten percentage points.",
        difference=0.1,
        level=level,
        spreads=SHARE,
        basis=ASSUMED,
        stages=list(stages),
    )


def number(key: str, label: str, stages: Sequence[Task], span: float) -> Measure:
    """An answer on any scale, whose ends lie `span` apart."""
    return Measure(
        key=key,
        label=label,
        kind="mean",
        unit="In the units of the answers.",
        difference=float(f"{span / 12:.1g}"),
        spreads=READING_ERROR.scaled(span / PUBLISHED_SPAN),
        basis="assumed: they are those of the published reading errors, stretched to this scale",
        stages=list(stages),
    )


def rating(key: str, label: str, stages: Sequence[Task], spreads: Spreads, kind: Kind = "mean") -> Measure:
    return Measure(
        key=key,
        label=label,
        kind=kind,
        unit="In rating points.",
        difference=0.3,
        spreads=spreads,
        basis=PUBLISHED,
        stages=list(stages),
    )


def tracking(stages: Sequence[Task]) -> Measure:
    return Measure(
        key="tracking",
        label="Tracking of the scores",
        kind="tracking",
        unit="In the participants' mean correlation of rating and score.",
        difference=0.08,
        level=0.81,
        spreads=TRACKING,
        basis=PUBLISHED,
        stages=list(stages),
    )


def head_to_head(stages: Sequence[Task]) -> Measure:
    return Measure(
        key="head_to_head",
        label="Share of choices won",
        kind="head to head",
        unit="Between the two shares of their meetings: 0.2 is 60% against 40%.",
        difference=0.2,
        spreads=HEAD_TO_HEAD,
        basis=ASSUMED,
        stages=list(stages),
    )
