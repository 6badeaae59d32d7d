"""Where a study stands, from a number of queries that does not grow with its participants."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import cast

from annotation.models import Trial
from explainee.analysis.attrition import ATTENDANCE, is_uneven
from explainee.design import Role, order_name
from explainee.design.stages import Trials
from studies.models import Participant, Study
from studies.services import plans
from studies.task import Task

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
    attendance: dict[str, dict[str, int]]
    """For each condition's key, how many of those who took a seat in it met each fate of `ATTENDANCE`."""

    @property
    def is_loss_uneven(self) -> bool:
        counts = self.attendance.values()
        return is_uneven(
            [each["left"] + each["excluded"] for each in counts], [each["analysed"] for each in counts]
        )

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
    attendance = {key: dict.fromkeys(ATTENDANCE, 0) for key in labels}
    for person in (person for person in people if person.order is not None):
        for key in orders[person.order]:
            attendance[key]["started"] += 1
            attendance[key][_fate(person.status, person.exclusion_reason)] += 1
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
        attendance=attendance,
    )


def _fate(status: str, exclusion_reason: str) -> str:
    if status == Status.COMPLETED:
        return "excluded" if exclusion_reason else "analysed"
    # Whoever is screened out after taking a seat has failed the comprehension check.
    return {Status.ACTIVE.value: "working", Status.SCREENED_OUT.value: "excluded"}.get(status, "left")


def blanks_by_condition(task: Task) -> Counter[str]:
    """Count the usable participants' trials without an answer to the question of the primary outcome."""
    study = task.study
    design = plans.measured_design(task)
    outcome = study.plan.outcome if study.plan else design.measures[0].key
    # A task's own measures rest on questions that must be answered, unless the time runs out.
    can_time_out = any(condition.most_seconds for condition in study.conditions)
    columns = [column for column, measure in design.question_measures.items() if measure.key == outcome]
    blanks: Counter[str] = Counter()
    for index, stage in enumerate(study.stages):
        for role in (Role.FIRST_ANSWER, Role.TASK, Role.BLOCK) if stage in study.stages.tasks else ():
            asked = cast(Trials, stage).asked(role)
            if columns:
                asked = [each for each in asked if {each.column, getattr(each, "score", None)} & set(columns)]
            elif role != Role.TASK or not can_time_out:
                continue
            if asked and (can_time_out or all(each.optional for each in asked)):
                trials = Trial.objects.filter(
                    participant__in=study.participants.usable(), stage=index, role=role
                )
                for condition, answer in trials.values_list("condition", "answer").iterator():
                    given = [answer[each.name] for each in asked if answer and each.name in answer]
                    blanks[condition] += bool(given) and all(value is None for value in given)
    return blanks
