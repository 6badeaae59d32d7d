"""Where the ledger and the platform's records differ, person by person. No platform is asked here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from django.contrib.auth.models import User
from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from recruiting.recruiters.platform import WorkStatus
from recruiting.recruiters.routes import recruitment_of
from recruiting.services import entitlements, ledger
from recruiting.services.paying import LONGEST_DELIVERY
from studies.models import Payment, Study, Submission
from studies.models.recruitment import new_token
from studies.money import format_money
from studies.services import audit, seats

State, Kind = Payment.State, Payment.Kind
READ_EVERY = timedelta(hours=1)
READS_A_TURN = 50
"""Platforms list bonuses for one person at a time."""
MARKED_AS_PAID = "A researcher marked it as paid."


@dataclass(frozen=True)
class Difference:
    submission: Submission
    kind: Literal["extra", "twice", "missing"]
    amount: int
    text: str
    payment: Payment | None = None

    @property
    def key(self) -> str:
        """Names it on a page. A second click finds nothing under it, even if an equal one remains."""
        return f"{self.submission.pk}:{self.kind}:{self.amount}:{len(self.submission.payments.all())}"


def to_read(study: Study) -> QuerySet[Submission]:
    """The work whose bonuses the platform should be asked for, the longest unread first."""
    now = timezone.now()
    since = max(now - READ_EVERY, recruitment_of(study).changed_at or now - READ_EVERY)
    lately_sent = Payment.objects.filter(
        submission=OuterRef("pk"), kind=Kind.BONUS, last_sent_at__gt=now - LONGEST_DELIVERY
    )
    wanted = Q(bonuses_read_at=None) | Q(bonuses_read_at__lt=since) | Exists(lately_sent)
    return _listed(study).filter(wanted).order_by(F("bonuses_read_at").asc(nulls_first=True))[:READS_A_TURN]


def compared_at(study: Study) -> datetime | None:
    """When the least recent of the records was read. None while one has never been."""
    listed = _listed(study)
    return (
        None
        if listed.filter(bonuses_read_at=None).exists()
        else listed.aggregate(at=Min("bonuses_read_at"))["at"]
    )


def differences(study: Study) -> list[Difference]:
    with_money = study.submissions.filter(Q(payments__isnull=False) | ~Q(bonuses=[])).values("pk")
    submissions = (
        study.submissions.filter(pk__in=with_money).select_related("participant").prefetch_related("payments")
    )
    currency = recruitment_of(study).currency
    return [
        difference
        for submission in submissions
        for difference in (*_of_rewards(submission), *_of_bonuses(submission, currency))
    ]


def accept(study: Study, keys: list[str], actor: User) -> int:
    """Bring the ledger into line with the platform, for the differences that still stand."""
    with seats.locked(study.pk):
        chosen = {each.key: each for each in differences(study) if each.key in keys}
        for difference in chosen.values():
            _accept(difference, actor)
        entitlements.update(study)
    return len(chosen)


def _accept(difference: Difference, actor: User) -> None:
    submission, payment = difference.submission, difference.payment
    if payment is None:
        purpose, note = f"found on the platform: {new_token()}", "It was found on the platform."
        ledger.enter_paid(submission, Kind.BONUS, purpose, difference.amount, note, actor)
    elif difference.kind == "twice":
        Payment.objects.filter(pk=payment.pk).update(purpose="paid twice")
        audit.record(submission.study, actor, "payment made twice", str(payment), submission.participant)
    else:
        ledger.move(payment, State.UNKNOWN, "The platform does not show it.", actor=actor, paid_at=None)


def _listed(study: Study) -> QuerySet[Submission]:
    return study.submissions.exclude(posting=None).exclude(status=WorkStatus.WORKING)


def _of_rewards(submission: Submission) -> Iterator[Difference]:
    paid = [payment for payment in submission.payments.all() if payment.state == State.PAID]
    has_first = any(payment.purpose == Payment.FOR_TAKING_PART for payment in paid)
    for payment in paid:
        is_ours = (
            payment.kind == Kind.REWARD
            and payment.purpose == Payment.FOR_TAKING_PART
            and not payment.paid_by_hand
        )
        if payment.purpose == Payment.SECOND_REWARD and has_first:
            text = "Paid twice: the platform approved the work, and the reward was also paid another way."
            yield Difference(submission, "twice", payment.amount, text, payment)
        elif is_ours and submission.status != WorkStatus.APPROVED:
            text = f"The ledger has the {payment} as paid, but the platform has not approved the work."
            yield Difference(submission, "missing", payment.amount, text, payment)


def _of_bonuses(submission: Submission, currency: str) -> Iterator[Difference]:
    bonuses = [payment for payment in submission.payments.all() if payment.kind == Kind.BONUS]
    unclaimed = Counter(submission.bonuses)
    # A mark by hand is the likeliest to be wrong, so it is the last to claim a listed amount.
    paid = sorted(
        (payment for payment in bonuses if payment.state == State.PAID),
        key=lambda payment: (payment.paid_by_hand, payment.note == MARKED_AS_PAID),
    )
    for payment in paid:
        if unclaimed[payment.amount]:
            unclaimed[payment.amount] -= 1
        elif not payment.paid_by_hand and _was_looked_for(payment, submission):
            text = f"The ledger has the {payment} as paid, but the platform does not list it."
            yield Difference(submission, "missing", payment.amount, text, payment)
    # One that is on its way may be listed already. The next synchronisation marks it.
    unclaimed -= Counter(
        each.amount
        for each in bonuses
        if each.first_sent_at and each.state in (State.DUE, *Payment.IN_FLIGHT)
    )
    for amount in unclaimed.elements():
        was_repeated = any(payment.amount == amount and payment.attempts > 1 for payment in paid)
        text = f"The platform lists a bonus of {format_money(amount, currency)} that the ledger lacks."
        if was_repeated:
            text += " A bonus that was sent again was paid twice."
        yield Difference(submission, "extra", amount, text)


def _was_looked_for(payment: Payment, submission: Submission) -> bool:
    read_at, sent_at = submission.bonuses_read_at, payment.last_sent_at
    return read_at is not None and (sent_at is None or read_at > sent_at)
