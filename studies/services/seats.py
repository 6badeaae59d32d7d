"""Who holds which place. Every change of seats runs under the study's lock, so arrivals queue up briefly."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from explainee.errors import InputError
from studies.models import Participant, Seat, Study
from studies.services import audit, outages

Status, TurnedDown = Participant.Status, Participant.TurnedDown
WITH_TRIALS = (Status.ACTIVE, Status.ABANDONED, Status.COMPLETED)
STILL_AT_WORK = timedelta(minutes=3)
SURPLUS = "surplus: the seat had gone to someone else"
BY_RESEARCHER = "excluded by the researcher"
EXCLUSION_CATEGORIES = (
    BY_RESEARCHER,
    "did not follow the instructions",
    "not eligible",
    "took part twice",
    "technical problem",
    "test run",
)


@contextmanager
def locked(study_id: int) -> Iterator[Study]:
    """A transaction that has the study to itself, and the study as it is now."""
    with transaction.atomic():
        # no_key, so that inserting rows that point to the study does not wait.
        # The settings can hold a whole perception model, so they are read only if they are used.
        yield Study.objects.select_for_update(no_key=True).defer("settings").get(pk=study_id)


def add_seats(study: Study) -> None:
    orders = len(study.orders)
    Seat.objects.bulk_create(
        Seat(study=study, number=number, order=number % orders) for number in range(study.places)
    )


def has_room(study: Study) -> bool:
    return study.seats.filter(Q(participant=None) | _idle(study, "participant__")).exists()


def is_server_crowded() -> bool:
    """Say whether as many are at work, in all studies together, as the server takes at once."""
    at_work = Participant.objects.payable().filter(
        status__in=[Status.ARRIVED, Status.SCREENING, Status.ACTIVE],
        last_seen_at__gt=timezone.now() - STILL_AT_WORK,
    )
    return bool(settings.MOST_AT_ONCE) and at_work.count() >= settings.MOST_AT_ONCE


def take_seat(study: Study, participant: Participant, *, promised: bool) -> int | None:
    """Seat a newcomer and return the seat's number, or None if the study is full. Needs the lock.

    Someone whom a platform has `promised` a place is let in even then. They wait for the seat that has
    been quiet longest, since the platform most likely gave them its holder's place.
    """
    release_idle(study)
    if seat := study.seats.filter(participant=None).first():
        seat.participant = participant
        seat.save(update_fields=["participant"])
        return seat.number
    if not promised:
        return None
    quietest = study.seats.filter(participant__status=Status.ACTIVE).order_by("participant__last_seen_at")
    return next(iter(quietest.values_list("number", flat=True)[:1]), participant.pk % study.places)


def resume(participant: Participant) -> None:
    """Let a late returner go on: in a seat of their order if one is free, else without one."""
    with locked(participant.study_id) as study:
        abandoned = study.participants.filter(pk=participant.pk, status=Status.ABANDONED)
        if abandoned.update(status=Status.ACTIVE, last_seen_at=timezone.now()):
            _retake_seat(participant)
    participant.refresh_from_db()


def abandon(participant: Participant) -> None:
    """Give up the seat of someone who has not finished, for instance because they returned the task."""
    with locked(participant.study_id) as study:
        working = study.participants.filter(pk=participant.pk, status=Status.ACTIVE)
        if outages.down_since(study):
            working.update(interrupted=True)
        if working.update(status=Status.ABANDONED):
            vacate(study, participant)


def release_idle(study: Study) -> None:
    """Needs the lock."""
    idle = study.participants.counted().filter(_idle(study))
    for participant in list(idle):
        # Filtered again: an answer may have come in meanwhile.
        if idle.filter(pk=participant.pk).update(status=Status.ABANDONED):
            vacate(study, participant)


def release_all_idle() -> None:
    active = Participant.objects.counted().filter(status=Status.ACTIVE)
    for study_id in set(active.values_list("study_id", flat=True)):
        with locked(study_id) as study:
            release_idle(study)


def exclude(participant: Participant, note: str, actor: User, category: str = BY_RESEARCHER) -> bool:
    """Leave someone out of the data and reopen their seat, if they are in it. Their pay is not touched.

    The category is published, and the note stays private.
    """
    if category not in EXCLUSION_CATEGORIES:
        raise InputError("Choose one of the listed reasons.")
    if not (note := note.strip()[:200]) and category == BY_RESEARCHER:
        raise InputError("An exclusion needs a reason.")
    with locked(participant.study_id) as study:
        has_data = study.participants.filter(pk=participant.pk, status__in=WITH_TRIALS)
        if changed := bool(has_data.update(exclusion_reason=category, exclusion_note=note)):
            vacate(study, participant)
            audit.record(study, actor, "excluded", f"{category}: {note}" if note else category, participant)
    participant.refresh_from_db()
    return changed


def reinstate(participant: Participant, actor: User) -> bool:
    """Undo an exclusion, if there is one. If their seat has been filled, their order has one more.

    Work that was rejected or returned on a platform stays out until it is approved there.
    """
    with locked(participant.study_id) as study:
        has_data = study.participants.filter(
            pk=participant.pk, status__in=WITH_TRIALS, turned_down__in=["", TurnedDown.REFUSED]
        )
        if not has_data.exclude(exclusion_reason="").update(exclusion_reason="", exclusion_note=""):
            return False
        participant.refresh_from_db()
        if participant.status != Status.ABANDONED:
            _retake_seat(participant)
        audit.record(study, actor, "reinstated", participant=participant)
    return True


def follow_decision(study: Study, participant: Participant, turned_down: str) -> None:
    """Take turned-down work out of the data and its seat, or put it back if `turned_down` is blank.

    An exclusion for another reason stays as it is. Needs the lock.
    """
    own = study.participants.filter(pk=participant.pk)
    changed = own.filter(status=Status.COMPLETED, exclusion_reason__in=["", participant.turned_down])
    if changed.exclude(exclusion_reason=turned_down).update(exclusion_reason=turned_down):
        audit.record(study, None, "excluded" if turned_down else "reinstated", turned_down, participant)
    own.update(turned_down=turned_down)
    if turned_down:
        vacate(study, participant)
    elif free := _seats_for(participant).filter(participant=None).first():
        _offer_to_waiting(free)


def vacate(study: Study, participant: Participant) -> None:
    """Needs the lock, and a participant who is no longer entitled to a seat."""
    if seat := study.seats.filter(participant=participant).first():
        seat.participant = None
        seat.save(update_fields=["participant"])
        _offer_to_waiting(seat)


def _seats_for(participant: Participant) -> QuerySet[Seat]:
    """Return the seats whose design is that of the participant's trials."""
    seats = Seat.objects.filter(study_id=participant.study_id, order=participant.order or 0)
    return seats if participant.pool_seat is None else seats.filter(number=participant.pool_seat)


def _retake_seat(participant: Participant) -> None:
    seats = _seats_for(participant)
    if (
        participant.exclusion_reason
        or participant.is_preview
        or seats.filter(participant=participant).exists()
    ):
        return
    if free := seats.filter(participant=None).first():
        seats.filter(pk=free.pk).update(participant=participant)


def _offer_to_waiting(seat: Seat) -> None:
    """Someone of this order who has done the work without a seat comes before a newcomer."""
    seatless = Participant.objects.counted().filter(study_id=seat.study_id, order=seat.order, seat=None)
    waiting = seatless.filter(
        Q(exclusion_reason="") | Q(exclusion_reason=SURPLUS, turned_down=""),
        Q(pool_seat=None) | Q(pool_seat=seat.number),
        status__in=[Status.ACTIVE, Status.COMPLETED],
    )
    heir = waiting.filter(status=Status.COMPLETED).order_by("finished_at").first() or waiting.first()
    if heir:
        Seat.objects.filter(pk=seat.pk).update(participant=heir)
        Participant.objects.filter(pk=heir.pk).update(exclusion_reason="")


def _idle(study: Study, prefix: str = "") -> Q:
    cutoff = (outages.down_since(study) or timezone.now()) - timedelta(minutes=study.idle_minutes)
    return Q(**{f"{prefix}status": Status.ACTIVE, f"{prefix}last_seen_at__lt": cutoff})
