"""Withdrawal by a participant, and erasure by a researcher."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote_plus

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from explainee.errors import InputError
from recruiting.services import entitlements, submissions
from studies.models import AuditEntry, FormReceipt, Job, Participant, Payment, Study, Submission
from studies.models.participant import id_digest
from studies.services import audit, jobs, seats
from studies.signals import erasing_participant

Status = Participant.Status
HAD_REMARKS = "remarks_erased"
"""The flag that takes the place of broken rules and flags, so that the work still waits for a review."""
NOTES_ON_PAY = ("rejected", "asked to return", "bonus discarded")
"""In the log, the details of these actions and of an exclusion end with a colon and a researcher's note."""


@dataclass(frozen=True)
class _Notes:
    """What researchers wrote about a person. A note for several people at once may name any of them."""

    texts: set[str]
    platform_id: str

    @classmethod
    def about(cls, participant: Participant, actions: Collection[str]) -> "_Notes":
        logged = AuditEntry.objects.filter(participant=participant, action__in=actions)
        texts = {participant.exclusion_note, *(entry.detail.partition(": ")[2] for entry in logged)}
        texts.update(
            _entered_bonuses(participant.study)
            .filter(participant=participant)
            .values_list("reason", flat=True)
        )
        texts.update(Submission.objects.filter(participant=participant).values_list("message", flat=True))
        return cls(texts - {""}, participant.platform_id)

    def match(self, note: str) -> bool:
        """Say whether a note is a copy of one of these, or quotes the person's platform id."""
        quoted_id = rf"(?<!\w){re.escape(self.platform_id)}(?!\w)"
        return note in self.texts or bool(self.platform_id and re.search(quoted_id, note, re.IGNORECASE))

    def among(self, rows: QuerySet, field: str) -> QuerySet:
        return rows.filter(pk__in=[pk for pk, note in rows.values_list("pk", field) if self.match(note)])


def withdraw(participant: Participant) -> None:
    """Purge someone's answers at their own wish. Their platform id stays, so that they can still be paid."""
    with seats.locked(participant.study_id) as study:
        participant.refresh_from_db()
        if participant.status not in (Status.WITHDRAWN, Status.ERASED):
            has_answered = participant.trials.filter(answered_at__isnull=False).exists()
            # Their own copy goes now, and without it a later erasure could not find the others.
            _erase_exclusion_notes(study, _Notes.about(participant, ["excluded"]))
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
            raise InputError(
                f"{'More than one' if found else 'No'} participant of this study has that id. Check it, or "
                "use the pseudonym that the list shows."
            )
        participant = found[0]
        notes = _Notes.about(participant, ["excluded", *NOTES_ON_PAY])
        _erase_exclusion_notes(study, notes)
        _erase_notes_on_pay(study, notes)
        erasing_participant.send(Participant, participant=participant)
        participant.refresh_from_db()
        if participant.platform_id:
            participant.erased_id = id_digest(study, participant.platform_id)
            # A search for the id is kept in the address to which a form led.
            FormReceipt.objects.filter(led_to__icontains=quote_plus(participant.platform_id)).delete()
        participant.platform_id = participant.work_id = participant.posting_id = ""
        _purge(study, participant, Status.ERASED)
        _purge_analyses(study, since=participant.arrived_at)
        entitlements.update(study)
        audit.record(study, actor, "erased", participant=participant)
    return participant


def _erase_exclusion_notes(study: Study, notes: _Notes) -> None:
    notes.among(study.participants.all(), "exclusion_note").update(exclusion_note="")
    _erase_from_log(study, notes, ["excluded"])


def _erase_notes_on_pay(study: Study, notes: _Notes) -> None:
    # MTurk sends no bonus without a reason.
    notes.among(_entered_bonuses(study), "reason").update(reason="Thank you.")
    submissions.erase_messages(notes.among(study.submissions.all(), "message"))
    _erase_from_log(study, notes, NOTES_ON_PAY)


def _erase_from_log(study: Study, notes: _Notes, actions: Collection[str]) -> None:
    for entry in study.audit_entries.filter(action__in=actions):
        entry.detail, _, note = entry.detail.partition(": ")
        if notes.match(note):
            entry.save(update_fields=["detail"])


def _entered_bonuses(study: Study) -> QuerySet[Payment]:
    return study.payments.exclude(purpose__in=[*Payment.PROMISED, Payment.FOR_TAKING_PART])


def _purge(study: Study, participant: Participant, status: Status) -> None:
    # With the trials locked, no event can join them between the deletion of their events and their own.
    list(participant.trials.select_for_update().values_list("pk"))
    participant.trials.all().delete()
    participant.status = status
    participant.exclusion_reason = participant.exclusion_note = ""
    participant.failed_traps = participant.median_seconds = None
    participant.flags = [HAD_REMARKS] if participant.flags or participant.broken_rules else []
    participant.broken_rules = []
    participant.save()
    seats.vacate(study, participant)
    # The log keeps what was done, and of the details only those of money.
    about_money = Q(action__in=["approved", *NOTES_ON_PAY]) | Q(action__startswith="payment ")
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
                    key: value for key, value in job.result.items() if key not in ("answer", "specification")
                }
                Job.objects.filter(pk=job.pk).update(answers_erased=True, key=None, result=figures)
