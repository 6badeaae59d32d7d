"""Keeps our copy of the platform's submissions, and matches each to a participant."""

from collections.abc import Mapping, Sequence

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from recruiting.recruiters.platform import Payroll, Work, WorkStatus
from studies.models import Participant, Payment, Posting, Study, Submission
from studies.models.participant import id_digest
from studies.models.recruitment import work_digest
from studies.services import seats

GAVE_UP = (WorkStatus.RETURNED, WorkStatus.TIMED_OUT)


def store(study: Study, listed: Mapping[Posting, Sequence[Work]]) -> dict[int, Work]:
    """Take in what the platform lists, and return it by the id of our submission."""
    found = [(posting, work) for posting, works in listed.items() for work in works]
    # Of two submissions by one person, the earlier is the one that counts.
    found.sort(key=lambda pair: pair[1].submitted_at or timezone.now())
    works, gave_up = {}, []
    with seats.locked(study.pk):
        known = {submission.digest: submission for submission in study.submissions.all()}
        erased = dict(study.participants.exclude(erased_id="").values_list("erased_id", "pk"))
        for posting, work in found:
            digest = work_digest(work.id, work.worker_id)
            if digest not in known:
                known[digest] = _new_submission(study, digest, work, erased)
            submission = known[digest]
            if work.status in (*GAVE_UP, WorkStatus.REJECTED) and submission.status != work.status:
                gave_up.append(submission)
            _update(submission, work, posting)
            works[submission.pk] = work
        _match(study)
    for participant in study.participants.filter(submission__in=gave_up):
        seats.abandon(participant)
    return works


def _new_submission(study: Study, digest: str, work: Work, erased: Mapping[str, int]) -> Submission:
    """Return our record of new work. That of an erased person gets neither of the platform's ids."""
    if author := erased.get(id_digest(study, work.worker_id)):
        if study.submissions.filter(participant=author).exists():
            return Submission(study=study, digest=digest, is_repeat=True)
        return Submission(study=study, digest=digest, participant_id=author)
    return Submission(study=study, digest=digest, work_id=work.id, platform_id=work.worker_id)


def note_status(submission: Submission, status: WorkStatus) -> None:
    """Record the effect of our own call, ahead of the platform's next list."""
    Submission.objects.filter(pk=submission.pk).update(status=status.value)


def read_bonuses(submission: Submission, work: Work, payroll: Payroll) -> list[int]:
    # The time before the call: a payment made during it must not count as looked for.
    asked_at = timezone.now()
    amounts = payroll.bonuses_received(work.id)
    Submission.objects.filter(pk=submission.pk).update(bonuses=amounts, bonuses_read_at=asked_at)
    return amounts


def erase_platform_ids(participant: Participant) -> None:
    """Forget who this was. Their amounts stay in the ledger, and what they are owed is still paid."""
    if participant.platform_id:
        _match(participant.study)
        theirs = participant.study.submissions.filter(platform_id__iexact=participant.platform_id)
        erase_messages(theirs)
        theirs.update(platform_id="", work_id="", code="", problem="")


def erase_messages(submissions: QuerySet[Submission]) -> None:
    """Erase what a researcher wrote. A decision that has not been sent then comes back for review."""
    unsettled = submissions.filter(status__in=[WorkStatus.SUBMITTED, WorkStatus.WORKING])
    unsettled.filter(return_requested_at=None).update(decision="")
    submissions.update(message="")


def _update(submission: Submission, work: Work, posting: Posting) -> None:
    seen = {
        "posting_id": posting.pk,
        "status": work.status.value,
        # A participant types the code, and may put anything there. It stays erased with their id.
        "code": work.code if submission.work_id else "",
        "submitted_at": work.submitted_at,
        "return_requested_at": (submission.return_requested_at or timezone.now())
        if work.return_requested
        else None,
    }
    changed = [name for name, value in seen.items() if getattr(submission, name) != value]
    for name in changed:
        setattr(submission, name, seen[name])
    submission.save(update_fields=changed if submission.pk else None)


def _match(study: Study) -> None:
    """By who submitted, as the platform says. A link's assignment may since have been returned."""
    for submission in study.submissions.filter(participant=None, is_repeat=False).exclude(platform_id=""):
        if study.submissions.filter(platform_id=submission.platform_id, pk__lt=submission.pk).exists():
            submission.is_repeat = True
        else:
            people = study.participants.payable().filter(
                platform_id__iexact=submission.platform_id, submission=None
            )
            submission.participant = people.first()
        if submission.is_repeat or submission.participant:
            submission.save(update_fields=["is_repeat", "participant"])
            if submission.participant:
                _adopt_payments(submission)
    own = Submission.objects.filter(participant=OuterRef("participant")).values("pk")
    study.payments.filter(submission=None, participant__submission__isnull=False).update(
        submission=Subquery(own)
    )


def _adopt_payments(submission: Submission) -> None:
    """Work may have been approved before its author's record existed. That is the one reward they get."""
    approved = submission.payments.filter(participant=None).exclude(state=Payment.State.CANCELLED)
    doubles = Payment.objects.filter(
        participant=submission.participant, purpose__in=approved.values("purpose")
    )
    doubles.filter(state__in=Payment.UNSENT).update(state=Payment.State.CANCELLED)
    if not doubles.exclude(state=Payment.State.CANCELLED).exists():
        approved.update(participant=submission.participant)
