"""The payment export: the only one that holds platform ids."""

from collections.abc import Iterator

from explainee.files import csv_lines
from studies.models import Participant, Payment, Study, Submission
from studies.money import to_major

COLUMNS = (
    *("platform_id", "submission_id", "platform_status", "status", "completion_code", "finished_at"),
    *("payment", "kind", "state", "amount", "fee", "currency", "paid_at", "reason", "purpose"),
)


def payment_csv(study: Study) -> Iterator[str]:
    """A row for each payment, and one for each person or submission without any. It has no pseudonyms."""
    return csv_lines(COLUMNS, _rows(study))


def _rows(study: Study) -> Iterator[list[object]]:
    payments = study.payments.exclude(state=Payment.State.PROPOSED)
    for payment in payments.select_related("participant", "submission").iterator():
        yield [
            *_who(payment.participant, payment.submission),
            *(payment.pk, payment.kind, payment.state, to_major(payment.amount), to_major(payment.fee)),
            *(
                payment.currency,
                payment.paid_at and payment.paid_at.isoformat(timespec="seconds"),
                payment.reason,
                payment.purpose_label,
            ),
        ]
    nothing = [None] * (len(COLUMNS) - len(_who(None, None)))
    people = study.participants.payable().exclude(
        pk__in=payments.exclude(participant=None).values("participant")
    )
    for participant in people.select_related("submission").iterator():
        yield [*_who(participant, getattr(participant, "submission", None)), *nothing]
    for submission in study.submissions.filter(participant=None, payments=None).iterator():
        yield [*_who(None, submission), *nothing]


def _who(participant: Participant | None, submission: Submission | None) -> list[object]:
    known = submission or participant
    finished = participant.finished_at if participant else None
    return [
        known and known.platform_id,
        known and known.work_id,
        submission and submission.status,
        participant and participant.status,
        participant.completion_code if participant and finished else None,
        finished and finished.isoformat(timespec="seconds"),
    ]
