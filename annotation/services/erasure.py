"""Withdrawal by a participant, and erasure by a researcher."""

from django.contrib.auth.models import User

from explainee.errors import InputError
from studies.models import AuditEntry, Job, Participant, Study
from studies.services import audit, jobs, seats
from studies.signals import erasing_participant

Status = Participant.Status


def withdraw(participant: Participant) -> None:
    """Purge someone's answers at their own wish. Their platform id stays, so that they can still be paid."""
    with seats.locked(participant.study_id) as study:
        participant.refresh_from_db()
        if participant.status not in (Status.WITHDRAWN, Status.ERASED):
            _purge(study, participant, Status.WITHDRAWN)
            if not participant.is_preview:
                audit.record(study, None, "withdrew", participant=participant)


def erase(study: Study, identifier: str, actor: User) -> Participant:
    """Purge the answers and the platform id of whoever has this platform id, pseudonym or completion code."""
    with seats.locked(study.pk) as study:
        found = list(study.participants.counted().known_as(identifier)[:2])
        if len(found) != 1:
            raise InputError(f"{'More than one' if found else 'No'} participant of this study has that id.")
        participant = found[0]
        erasing_participant.send(Participant, participant=participant)
        participant.platform_id = participant.work_id = ""
        _purge(study, participant, Status.ERASED)
        # A researcher's reason for an exclusion may describe the person.
        AuditEntry.objects.filter(participant=participant, action="excluded").update(detail="")
        audit.record(study, actor, "erased", participant=participant)
    return participant


def _purge(study: Study, participant: Participant, status: Status) -> None:
    answered = participant.trials.filter(answered_at__isnull=False).order_by("answered_at")
    first_answer_at = answered.values_list("answered_at", flat=True).first()
    participant.trials.all().delete()
    participant.status, participant.exclusion_reason = status, ""
    participant.failed_traps = participant.median_seconds = None
    participant.flags, participant.broken_rules = [], []
    participant.save()
    seats.vacate(study, participant)
    if first_answer_at is None or participant.is_preview:
        return
    for name, kind in jobs.JOB_KINDS.items():
        if kind.uses_answers:
            # Running jobs first: one that finishes meanwhile is then caught as finished.
            jobs.requeue(study.jobs.filter(kind=name, state=Job.State.RUNNING))
            for job in study.jobs.filter(kind=name, state=Job.State.FINISHED, ended_at__gte=first_answer_at):
                job.files.exclude(name__in=kind.outlasts_erasure).delete()
                Job.objects.filter(pk=job.pk).update(stale=True, key=None)
