"""Where a study stands, from a number of queries that does not grow with its participants."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from annotation.models import Trial
from explainee.design import order_name
from studies.models import Participant, Study

Status = Participant.Status
FIELDS = (
    "status",
    "order",
    "exclusion_reason",
    "flags",
    "arrived_at",
    "consented_at",
    "started_at",
    "finished_at",
)


@dataclass(frozen=True)
class Group:
    name: str
    label: str
    places: int
    usable: int
    active: int


@dataclass(frozen=True)
class Progress:
    funnel: dict[str, int]
    statuses: dict[str, int]
    exclusions: dict[str, int]
    """Among those who completed, by reason."""
    flags: dict[str, int]
    failed_check: int
    groups: list[Group]
    ratings: int
    median_minutes: float | None

    @property
    def usable_per_order(self) -> dict[str, int]:
        return {group.name: group.usable for group in self.groups}


def progress_of(study: Study) -> Progress:
    people = list(study.participants.counted().values_list(*FIELDS, named=True))
    completed = [person for person in people if person.status == Status.COMPLETED]
    usable = Counter(person.order for person in completed if not person.exclusion_reason)
    active = Counter(person.order for person in people if person.status == Status.ACTIVE)
    minutes = [
        (person.finished_at - person.arrived_at).total_seconds() / 60
        for person in people
        if person.finished_at
    ]
    labels = study.condition_labels
    orders = study.orders
    return Progress(
        funnel={
            "arrived": len(people),
            "consented": sum(person.consented_at is not None for person in people),
            "started": sum(person.started_at is not None for person in people),
            "finished": len(minutes),
            "usable": usable.total(),
        },
        statuses=dict(Counter(person.status for person in people)),
        exclusions=dict(Counter(person.exclusion_reason for person in completed if person.exclusion_reason)),
        flags=dict(Counter(flag for person in people for flag in person.flags)),
        failed_check=sum(
            person.status == Status.SCREENED_OUT and bool(person.started_at) for person in people
        ),
        groups=[
            Group(
                name=order_name(order),
                label=" → ".join(labels[condition] for condition in order),
                places=len(range(index, study.places, len(orders))),
                usable=usable[index],
                active=active[index],
            )
            for index, order in enumerate(orders)
        ],
        ratings=Trial.objects.ratings().filter(participant__in=study.participants.counted()).count(),
        median_minutes=median(minutes) if minutes else None,
    )
