"""Makes the calls that move money.

A payment is committed as "sending" just before its call. If no answer comes, or the worker dies, it becomes
"unknown", and only the platform's own records or a researcher can move it on.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from recruiting.recruiters.errors import Busy, OutcomeUnknown, PlatformError, Refused, redact
from recruiting.recruiters.platform import Bonus, Payroll, Work, WorkStatus
from recruiting.services import ledger, submissions
from recruiting.services.sync_schedule import patience
from studies.models import Payment

State = Payment.State
LONGEST_DELIVERY = timedelta(hours=2)
"""Prolific promises minutes. A bonus that has not shown after this long is taken not to come."""
NOT_IN_LEDGER = (
    "The platform already shows a bonus of this amount that the ledger lacks. It may have been paid on the "
    "platform itself, or after a backup was made."
)
APPROVE_THERE = " You can approve it on the platform's website. Do not also send it as a bonus."


def advance(payment: Payment, work: Work, payroll: Payroll) -> None:
    """Take one payment as far as is safe. Raises `PlatformError` where the platform gave no answer."""
    if payment.state == State.SENDING:
        if _since_sending(payment) < patience():
            return
        if not ledger.move(payment, State.UNKNOWN, "The worker stopped during the call."):
            return
    try:
        if payment.kind == Payment.Kind.REWARD:
            _advance_reward(payment, work, payroll)
        else:
            _advance_bonus(payment, work, payroll)
    except Refused as refusal:
        if payment.state != State.DUE:
            raise
        ledger.move(payment, State.FAILED, without_ids(refusal, work))


def without_ids(error: PlatformError, work: Work) -> str:
    """A platform's message may quote the ids that only the payment export may hold."""
    return redact(str(error), [work.id, work.worker_id])


def _advance_reward(payment: Payment, work: Work, payroll: Payroll) -> None:
    if work.status in (WorkStatus.WORKING, WorkStatus.OTHER):
        return
    if work.status == WorkStatus.APPROVED:
        ledger.move(payment, State.PAID)
    elif work.status == WorkStatus.SUBMITTED or (
        work.status == WorkStatus.REJECTED and payment.authorised_by_id
    ):
        # Safe after an unknown outcome too: the platform shows the work as unpaid, and approves it only once.
        call = partial(_approve, work, payroll)
        if _send(payment, work, call, if_not_sent=State.DUE, if_accepted=State.PAID) and payment.submission:
            submissions.note_status(payment.submission, WorkStatus.APPROVED)
    else:
        status = work.status.replace("_", " ")
        advice = APPROVE_THERE if work.status == WorkStatus.TIMED_OUT else ""
        ledger.move(
            payment, State.FAILED, f"The platform shows the work as {status}, so it was not approved.{advice}"
        )


def _approve(work: Work, payroll: Payroll) -> None:
    try:
        payroll.approve(work)
    except Refused:
        # An earlier call, or the platform's own clock, may have approved it since it was listed.
        if payroll.work(work.id).status != WorkStatus.APPROVED:
            raise


def on_their_way(payments: QuerySet[Payment]) -> QuerySet[Payment]:
    """Return the bonuses that may still arrive. A platform's list would not tell a second one from them."""
    cancelled_lately = Q(
        state=State.CANCELLED, first_sent_at__isnull=False, last_sent_at__gt=timezone.now() - LONGEST_DELIVERY
    )
    return payments.filter(Q(state__in=Payment.IN_FLIGHT) | cancelled_lately, kind=Payment.Kind.BONUS)


def waiting_for_reward(payments: QuerySet[Payment]) -> QuerySet[Payment]:
    """Return the due bonuses of those whose work can still be returned or rejected, since it is unpaid."""
    paid = Payment.objects.filter(
        participant=OuterRef("participant"), purpose=Payment.FOR_TAKING_PART, state=State.PAID
    )
    unpaid = payments.filter(~Exists(paid), state=State.DUE, follows_reward=True)
    return unpaid.exclude(submission__status=WorkStatus.APPROVED)


def is_overdue(payment: Payment) -> bool:
    """Whether its last call would have shown by now, had it taken effect."""
    return _since_sending(payment) > LONGEST_DELIVERY


def _other_bonuses(payment: Payment) -> QuerySet[Payment]:
    return Payment.objects.filter(submission=payment.submission_id, kind=Payment.Kind.BONUS).exclude(
        pk=payment.pk
    )


def _advance_bonus(payment: Payment, work: Work, payroll: Payroll) -> None:
    assert payment.submission
    if (
        work.status == WorkStatus.WORKING
        or waiting_for_reward(Payment.objects.filter(pk=payment.pk)).exists()
    ):
        return
    if payment.state == State.DUE and on_their_way(_other_bonuses(payment)).exists():
        return
    listed = submissions.read_bonuses(payment.submission, work, payroll).count(payment.amount)
    equal = _other_bonuses(payment).filter(state=State.PAID, amount=payment.amount)
    sent_by_us = equal.filter(paid_by_hand=False)
    foreign = listed - sent_by_us.count()
    if _has_arrived(payment, listed, sent_by_us):
        ledger.move(payment, State.PAID)
    elif payment.state == State.SENT:
        if is_overdue(payment):
            ledger.move(payment, State.UNKNOWN, "The platform accepted it, but still does not show it.")
    elif payment.state == State.DUE and _replaces_paid_reward(payment, work):
        ledger.move(payment, State.CANCELLED, "The platform has paid the reward after all.")
    elif payment.state == State.DUE and foreign > max(
        payment.foreign_bonuses, equal.filter(paid_by_hand=True).count()
    ):
        # Noted, so that a researcher's "send it" gets past this check.
        ledger.move(
            payment, State.FAILED, NOT_IN_LEDGER, attempts=payment.attempts + 1, foreign_bonuses=foreign
        )
    elif payment.state == State.DUE or _token_is_remembered(payment, payroll):
        _send_bonus(payment, work, payroll, payment.listed_before if payment.first_sent_at else listed)


def _has_arrived(payment: Payment, listed: int, equal: QuerySet[Payment]) -> bool:
    """By the platform's count before and after, since a researcher's mark on another line may be wrong."""
    if payment.first_sent_at is None:
        return False
    return listed > payment.listed_before + equal.filter(last_sent_at__gt=payment.first_sent_at).count()


def _send_bonus(payment: Payment, work: Work, payroll: Payroll, listed_before: int) -> None:
    bonus = Bonus(work, payment.amount, payment.reason, payment.token)
    reference, fee = payroll.prepare_bonus(bonus)
    accepted = State.PAID if payroll.pays_bonuses_at_once else State.SENT
    call = partial(payroll.send_bonus, bonus, reference)
    sent = _send(payment, work, call, State(payment.state), accepted, fee=fee, listed_before=listed_before)
    if sent and accepted == State.SENT:
        _advance_bonus(payment, work, payroll)


def _send(
    payment: Payment,
    work: Work,
    call: Callable[[], None],
    if_not_sent: State,
    if_accepted: State,
    **changes: Any,
) -> bool:
    """Make the call, and say whether the platform accepted it."""
    now, earlier = timezone.now(), payment.first_sent_at
    changes |= {"attempts": payment.attempts + 1, "first_sent_at": earlier or now, "last_sent_at": now}
    # Two workers may have read the same payment: only the one whose update matches makes the call.
    if not ledger.move(payment, State.SENDING, **changes):
        return False
    try:
        call()
    except OutcomeUnknown as error:
        ledger.move(payment, State.UNKNOWN, str(error))
        raise
    except Busy as error:
        ledger.move(payment, if_not_sent, str(error), first_sent_at=earlier)
        raise
    except Refused as refusal:
        # A refusal of this call says nothing about an earlier one whose outcome is unknown.
        target = State.FAILED if if_not_sent == State.DUE else if_not_sent
        ledger.move(payment, target, without_ids(refusal, work), first_sent_at=earlier)
    else:
        return ledger.move(payment, if_accepted)
    return False


def _replaces_paid_reward(payment: Payment, work: Work) -> bool:
    return payment.purpose == Payment.FOR_TAKING_PART and work.status == WorkStatus.APPROVED


def _token_is_remembered(payment: Payment, payroll: Payroll) -> bool:
    """Whether the platform itself would refuse to pay this a second time."""
    return payment.first_sent_at is not None and timezone.now() - payment.first_sent_at < payroll.token_memory


def _since_sending(payment: Payment) -> timedelta:
    return timezone.now() - (payment.last_sent_at or payment.created_at)
