"""Withdrawal by a participant, and erasure by a researcher."""

from datetime import datetime
from urllib.parse import quote_plus

from django.contrib.auth.models import User
from django.db.models import Q

from explainee.errors import InputError
from studies.models import AuditEntry, FormReceipt, Job, Participant, Study
from studies.services import audit, jobs, seats
from studies.signals import erasing_participant

Status = Participant.Status
HAD_REMARKS = "remarks_erased"
"""The flag that takes the place of broken rules and flags, so that the work still waits for a review."""


def withdraw(participant: Participant) -> None:
    """Purge someone's answers at their own wish. Their platform id stays, so that they can still be paid."""
    with seats.locked(participant.study_id) as study:
        participant.refresh_from_db()
        if participant.status not in (Status.WITHDRAWN, Status.ERASED):
            has_answered = participant.trials.filter(answered_at__isnull=False).exists()
            _purge(study, participant, Status.WITHDRAWN)
            if not participant.is_preview:
                if has_answered:
                    _purge_analyses(study, since=participant.arrived_at)
                audit.record(study, None, "withdrew", participant=participant)


def erase(study: Study, identifier: str, actor: User) -> Participant:
    """Purge the answers and the platform id of whoever has this platform id, pseudonym or completion code."""
    with seats.locked(study.pk) as study:
        found = list(study.participants.counted().known_as(identifier)[:2])
        if len(found) != 1:
            raise InputError(f"{'More than one' if found else 'No'} participant of this study has that id.")
        participant = found[0]
        erasing_participant.send(Participant, participant=participant)
        if participant.platform_id:
            # A search for the id is kept in the address to which a form led.
            FormReceipt.objects.filter(led_to__icontains=quote_plus(participant.platform_id)).delete()
        participant.platform_id = participant.work_id = participant.posting_id = ""
        _purge(study, participant, Status.ERASED)
        _purge_analyses(study, since=participant.arrived_at)
        audit.record(study, actor, "erased", participant=participant)
    return participant


def _purge(study: Study, participant: Participant, status: Status) -> None:
    participant.trials.all().delete()
    participant.status = status
    participant.exclusion_reason = participant.exclusion_note = ""
    participant.failed_traps = participant.median_seconds = None
    participant.flags = [HAD_REMARKS] if participant.flags or participant.broken_rules else []
    participant.broken_rules = []
    participant.save()
    seats.vacate(study, participant)
    # The log keeps what was done, and of the details only those of money.
    about_money = Q(action="approved") | Q(action__startswith="payment ")
    AuditEntry.objects.filter(participant=participant).exclude(about_money).update(detail="")


def _purge_analyses(study: Study, since: datetime) -> None:
    for name, kind in jobs.JOB_KINDS.items():
        if kind.uses_answers:
            # Running jobs first: one that finishes meanwhile is then caught as finished.
            jobs.requeue(study.jobs.filter(kind=name, state=Job.State.RUNNING))
            ended = study.jobs.filter(kind=name, ended_at__gte=since)
            # An error can quote a cell, and a finding can name what someone typed.
            ended.exclude(error="").update(error="The message was erased with a participant's answers.")
            for job in ended.filter(state=Job.State.FINISHED):
                job.files.exclude(name__in=kind.outlasts_erasure).delete()
                figures = {
                    key: value
                    for key, value in job.result.items()
                    if key not in ("answer", "answers", "specification")
                }
                Job.objects.filter(pk=job.pk).update(answers_erased=True, key=None, result=figures)
