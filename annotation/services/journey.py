"""A participant's steps from arrival to their first trial. Each is safe to repeat."""

import random
from typing import cast

from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.models import Trial
from annotation.services import earnings, frozen, tokens
from annotation.services.trials import build_trials
from explainee.design.stages import Instructions
from recruiting.services import recruiting
from studies.limits import MAX_PLATFORM_ID_CHARACTERS
from studies.models import Participant, Study
from studies.models.participant import id_digest
from studies.models.recruitment import work_digest
from studies.services import checks, seats

Status = Participant.Status


class NotAdmitted(Exception):
    """Carries the name of the notice that says why."""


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
    participant = study.participants.filter(platform_id__iexact=arrival.platform_id).first()
    if participant is None:
        if erased := _erased_as(study, arrival):
            return erased
        _require_admission(study, arrival)
        studies = list(study.excluded_studies.only("key"))
        same_person = Q(platform_id__iexact=arrival.platform_id) | Q(
            erased_id__in=[id_digest(each, arrival.platform_id) for each in studies]
        )
        if Participant.objects.filter(same_person, study__in=studies, started_at__isnull=False).exists():
            raise NotAdmitted("took_earlier_study")
        # Two browsers at once: the unique constraint lets one of them create the row.
        participant, _ = study.participants.get_or_create(platform_id=arrival.platform_id, defaults=claims)
    if arrival.work_id:
        study.participants.filter(pk=participant.pk).exclude(status=Status.ERASED).update(**claims)
    return participant


def _erased_as(study: Study, arrival: recruiting.Arrival) -> Participant | None:
    """Return the erased participant who had this id or this submission. Neither is stored again."""
    same_id = Q(erased_id=id_digest(study, arrival.platform_id))
    same_work = Q(submission__digest=work_digest(arrival.work_id, arrival.platform_id))
    return study.participants.filter(same_id | same_work, status=Status.ERASED).first()


def _require_admission(study: Study, arrival: recruiting.Arrival) -> None:
    promised = _is_promised_a_place(study, arrival.platform_id)
    # A platform takes a moment to pause, and whoever it sent meanwhile holds a place there.
    if study.state != Study.State.OPEN and not (promised and study.state == Study.State.PAUSED):
        raise NotAdmitted("closed" if study.state == Study.State.CLOSED else "not_open")
    if not promised and not seats.has_room(study):
        raise NotAdmitted("full")
    if not (promised or study.simulated) and seats.is_server_crowded():
        raise NotAdmitted("busy")


def _is_promised_a_place(study: Study, platform_id: str) -> bool:
    return bool(platform_id) and recruiting.promises_places(study)


def recognise(study: Study, earlier_token: str, new_token: str) -> Participant | None:
    """The participant whom a browser remembers. The one that its second visit made is removed again."""
    people = study.participants.counted()
    earlier = people.filter(pseudonym=tokens.pseudonym_in(earlier_token) or "").first()
    if earlier:
        new = people.filter(pseudonym=tokens.pseudonym_in(new_token) or "").exclude(pk=earlier.pk)
        with seats.locked(study.pk):
            new.filter(status=Status.ARRIVED, platform_id="").delete()
    return earlier


def start_preview(study: Study) -> Participant:
    checks.require_previewable(study)
    with seats.locked(study.pk):
        return study.participants.create(is_preview=True, pseudonym=tokens.preview_pseudonym(study))


def decline(participant: Participant) -> None:
    Participant.objects.filter(pk=participant.pk, status=Status.ARRIVED).update(status=Status.DECLINED)


def reconsider(participant: Participant) -> None:
    """Back to the consent page, after declining."""
    Participant.objects.filter(pk=participant.pk, status=Status.DECLINED).update(status=Status.ARRIVED)


def agree(participant: Participant, version: int) -> None:
    """Record consent to the version that was on the participant's screen."""
    with seats.locked(participant.study_id) as study:
        consent = study.consent_versions.filter(number=version).first()
        if consent is None and not participant.is_preview:
            return
        arrived = study.participants.filter(pk=participant.pk, status=Status.ARRIVED)
        agreed = arrived.update(status=Status.SCREENING, consent=consent, consented_at=timezone.now())
        if agreed and not study.stages.screening.is_on:
            _admit(study, participant)


def conclude_screen(participant: Participant, *, passed: bool) -> None:
    with seats.locked(participant.study_id) as study:
        screening = study.participants.filter(pk=participant.pk, status=Status.SCREENING)
        if not passed:
            if screening.update(status=Status.SCREENED_OUT):
                earnings.propose_for_screen_out(study, participant)
        elif screening.exists():
            _admit(study, participant)


def try_again(participant: Participant) -> None:
    """Admit someone who found the study paused or full, if it has room now."""
    with seats.locked(participant.study_id) as study:
        if study.participants.filter(pk=participant.pk, status=Status.TURNED_AWAY).exists():
            _admit(study, participant)
    participant.refresh_from_db(fields=["status", "order"])


def unread_instructions(participant: Participant) -> Instructions | None:
    """The next page of instructions, if it comes before the participant's next trial."""
    way = frozen.task_for(participant.study).itinerary(participant.order)
    waiting = Trial.objects.next_two(participant.pk)
    if waiting and way.pages_before(waiting[0].stage) > participant.instructions_read:
        return cast(Instructions, way.stages[way.pages[participant.instructions_read]])
    return None


def pass_instructions(participant: Participant, page: int) -> None:
    """`page` counts from 0. It keeps a double click from passing the page that follows too."""
    reading = Participant.objects.filter(pk=participant.pk, status=Status.ACTIVE, instructions_read=page)
    if page == 0 or unread_instructions(participant):
        now = timezone.now()
        reading.update(
            instructions_read=page + 1, started_at=Coalesce(F("started_at"), now), last_seen_at=now
        )


def _admit(study: Study, participant: Participant) -> None:
    """Needs the lock. Seat and trials come in one transaction, so nobody has one without the other."""
    own = study.participants.filter(pk=participant.pk)
    promised = _is_promised_a_place(study, participant.platform_id)
    seat: int | None = None
    if participant.is_preview:
        # Each preview shows the next order.
        seat = study.participants.filter(is_preview=True, pk__lt=participant.pk).count()
    elif study.state == Study.State.OPEN or promised:
        seat = seats.take_seat(study, participant, promised=promised)
    if seat is None:
        own.update(status=Status.TURNED_AWAY)
        return
    pool_seat = seat if study.stages.has_pool else None
    own.update(
        status=Status.ACTIVE, order=seat % len(study.orders), pool_seat=pool_seat, last_seen_at=timezone.now()
    )
    # Whoever takes over a seat gets its design, but random draws of their own.
    earlier = study.participants.counted().filter(order__isnull=False).count()
    rng = random.Random(f"{study.seed}/{seat}/{earlier}")
    task = frozen.task_for(study)
    trials = build_trials(task, seat, rng, shortened=participant.is_preview)
    for trial in trials:
        trial.participant_id = participant.pk
    Trial.objects.insert(trials)
