"""A participant's steps from arrival to their first trial. Each is safe to repeat."""

import json
import random

from django.db import connection
from django.utils import timezone

from annotation.models import Trial
from annotation.services import frozen
from explainee.design import plan_trials
from explainee.errors import InputError
from recruiting.services import recruiting
from studies.kinds import kind_of
from studies.limits import MAX_PLATFORM_ID_CHARACTERS
from studies.models import ConsentVersion, Participant, Study
from studies.services import checks, seats

Status = Participant.Status
PREVIEW_TRIALS_A_BLOCK = 3


class NotAdmitted(Exception):
    """Carries the name of the phrase that says why."""


def arrive(study: Study, arrival: recruiting.Arrival) -> Participant:
    """The participant behind an opened link: the one who came with this id before, or a new one."""
    claims = {"work_id": arrival.work_id, "posting_id": arrival.posting_id}
    if any(
        len(text) > MAX_PLATFORM_ID_CHARACTERS or "\0" in text
        for text in (arrival.platform_id, *claims.values())
    ):
        raise NotAdmitted("bad_link")
    if not arrival.platform_id:
        _require_admission(study, arrival)
        return study.participants.create(**claims)
    participant = study.participants.filter(platform_id=arrival.platform_id).first()
    if participant is None:
        _require_admission(study, arrival)
        earlier = Participant.objects.filter(study__in=study.excluded_studies.all(), started_at__isnull=False)
        if earlier.filter(platform_id=arrival.platform_id).exists():
            raise NotAdmitted("took_earlier_study")
        # Two browsers at once: the unique constraint lets one of them create the row.
        participant, _ = study.participants.get_or_create(platform_id=arrival.platform_id, defaults=claims)
    own = Participant.objects.filter(pk=participant.pk)
    if arrival.work_id:
        own.update(**claims)
    if participant.status == Status.TURNED_AWAY and study.state == Study.State.OPEN and seats.has_room(study):
        own.filter(status=Status.TURNED_AWAY).update(status=Status.ARRIVED)
    return participant


def _require_admission(study: Study, arrival: recruiting.Arrival) -> None:
    promised = recruiting.promises_places(study) and bool(arrival.platform_id)
    # A platform takes a moment to pause, and whoever it sent meanwhile holds a place there.
    if study.state != Study.State.OPEN and not (promised and study.state == Study.State.PAUSED):
        raise NotAdmitted("closed" if study.state == Study.State.CLOSED else "not_open")
    if not promised and not seats.has_room(study):
        raise NotAdmitted("full")


def start_preview(study: Study) -> Participant:
    if problems := checks.design_problems(study):
        raise InputError(problems[0])
    with seats.locked(study.pk):
        return study.participants.create(is_preview=True)


def consent_on_offer(participant: Participant) -> ConsentVersion:
    study = participant.study
    return study.consent_versions.last() or ConsentVersion(study=study, number=0, text=study.consent)


def decline(participant: Participant) -> None:
    Participant.objects.filter(pk=participant.pk, status=Status.ARRIVED).update(status=Status.DECLINED)


def agree(participant: Participant, version: int) -> None:
    """Record consent to the version that was on the participant's screen."""
    with seats.locked(participant.study_id) as study:
        consent = study.consent_versions.filter(number=version).first()
        if consent is None and not participant.is_preview:
            return
        arrived = study.participants.filter(pk=participant.pk, status=Status.ARRIVED)
        if (
            arrived.update(status=Status.SCREENING, consent=consent, consented_at=timezone.now())
            and not study.has_screen
        ):
            _admit(study, participant)


def conclude_screen(participant: Participant, *, passed: bool) -> None:
    with seats.locked(participant.study_id) as study:
        screening = study.participants.filter(pk=participant.pk, status=Status.SCREENING)
        if not passed:
            screening.update(status=Status.SCREENED_OUT)
        elif screening.exists():
            _admit(study, participant)


def start(participant: Participant) -> None:
    """The instructions have been read."""
    unstarted = Participant.objects.filter(pk=participant.pk, status=Status.ACTIVE, started_at=None)
    unstarted.update(started_at=timezone.now(), last_seen_at=timezone.now())


def _admit(study: Study, participant: Participant) -> None:
    """Needs the lock. Seat and trials come in one transaction, so nobody has one without the other."""
    own = study.participants.filter(pk=participant.pk)
    promised = recruiting.promises_places(study) and bool(participant.platform_id)
    seat: int | None = None
    if participant.is_preview:
        # Each preview shows the next order.
        seat = study.participants.filter(is_preview=True, pk__lt=participant.pk).count()
    elif study.state == Study.State.OPEN or promised:
        seat = seats.take_seat(study, participant, promised=promised)
    if seat is None:
        own.update(status=Status.TURNED_AWAY)
        return
    own.update(status=Status.ACTIVE, order=seat % len(study.orders), last_seen_at=timezone.now())
    # Whoever takes over a seat gets its design, but random draws of their own.
    earlier = study.participants.counted().filter(order__isnull=False).count()
    _insert(build_trials(study, participant, seat, random.Random(f"{study.seed}/{seat}/{earlier}")))


def _insert(trials: list[Trial]) -> None:
    """Written out: arrivals wait for one another here, and `bulk_create` takes several times as long."""
    columns = "participant_id, position, item_id, condition, display_index, shown, automated, comment"
    rows = ", ".join(["(%s, %s, %s, %s, %s, %s, FALSE, '')"] * len(trials))
    values = [
        value
        for t in trials
        for value in (
            t.participant_id,
            t.position,
            t.item_id,
            t.condition,
            t.display_index,
            json.dumps(t.shown),
        )
    ]
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO annotation_trial ({columns}) VALUES {rows}", values)


def build_trials(study: Study, participant: Participant, seat: int, chance: random.Random) -> list[Trial]:
    traps = study.traps
    if study.is_draft:
        items = list(study.items.all())
    else:
        study, items = frozen.launched_study(study.key), frozen.launched_items(study.key)
    if participant.is_preview:
        items, traps = items[: PREVIEW_TRIALS_A_BLOCK * len(study.orders[0])], min(traps, 1)
    slots = plan_trials(
        items=len(items),
        conditions=study.conditions,
        within_subjects=study.within_subjects,
        traps=traps,
        seat=seat,
        study_seed=study.seed,
        chance=chance,
    )
    return [
        Trial(
            participant_id=participant.pk,
            position=position,
            item_id=items[slot.item].pk,
            condition=slot.condition,
            display_index=slot.display_index,
            shown=shown,
        )
        for position, (slot, shown) in enumerate(
            zip(slots, kind_of(study).build(study, items, slots, chance), strict=True)
        )
    ]
