"""What a researcher can do about a payment that Explainee cannot settle by itself."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from explainee.errors import InputError
from recruiting.recruiters.platform import WorkStatus
from recruiting.recruiters.routes import recruitment_of, uses_platform
from recruiting.services import entitlements, ledger, paying
from recruiting.services.reconciling import MARKED_AS_PAID
from recruiting.services.review import Outcome
from recruiting.services.submissions import GAVE_UP
from recruiting.services.sync_schedule import request_sync
from studies.models import Participant, Payment, Study
from studies.services import seats

State = Payment.State
REMEDIES = {
    "paid": "It was paid",
    "send": "It was not paid: send it",
    "as_bonus": "Send it as a bonus",
    "cancel": "Cancel it",
    "undo": "Undo",
}
WARNINGS = {
    "send": "If an earlier call or payment went through after all, they are paid twice.",
    "as_bonus": "If the work is also approved on the platform's website, they are paid twice.",
}
LONGEST_WAIT = timedelta(days=1)
INSTEAD_OF_REWARD = "Your reward for finishing our study, whose submission the platform could not approve."


def remedies(payment: Payment, on_platform: bool) -> list[str]:
    is_settled = payment.state in (State.PAID, State.CANCELLED)
    if is_settled and payment.participant and not (payment.submission_id or payment.participant.can_be_paid):
        return []
    if payment.state == State.WITHHELD:
        return ["cancel"]
    if payment.state == State.DUE and not (on_platform and payment.submission_id):
        return ["paid", "cancel"]
    if payment.state == State.DUE:
        return ["cancel"]
    if payment.state == State.CANCELLED or (payment.state == State.PAID and payment.note == MARKED_AS_PAID):
        return ["undo"]
    if payment.state == State.UNKNOWN or (payment.state in Payment.IN_FLIGHT and paying.is_overdue(payment)):
        return ["paid", "send", "cancel"] if not must_wait(payment) else ["paid", "cancel"]
    if payment.state != State.FAILED:
        return []
    status = payment.submission.status if payment.kind == Payment.Kind.REWARD and payment.submission else ""
    if status == WorkStatus.SUBMITTED:
        # Paid by hand, it would be paid again when the platform's clock approves it.
        return ["send", "cancel"]
    return ["paid", "as_bonus" if status in GAVE_UP else "send", "cancel"]


def must_wait(payment: Payment) -> bool:
    """A platform approves work only once, but pays a bonus as often as it is asked."""
    is_in_doubt = payment.state == State.UNKNOWN and payment.kind == Payment.Kind.BONUS
    return is_in_doubt and payment.last_sent_at is not None and not paying.is_overdue(payment)


def settle(study: Study, seen_attempts: Mapping[int, int], remedy: str, actor: User) -> Outcome:
    """Apply a remedy to payments, each given with its number of attempts as the researcher saw it.

    A second click, or a page left open, must not authorise a send after the one that it was about.
    """
    if remedy not in REMEDIES:
        raise InputError("Choose what to do with these payments.")
    outcome = Outcome()
    with seats.locked(study.pk):
        for payment in study.payments.filter(pk__in=seen_attempts).select_related(
            "participant", "submission"
        ):
            allowed = payment.attempts == seen_attempts[payment.pk] and remedy in remedies(
                payment, uses_platform(study)
            )
            if allowed and _apply(payment, remedy, actor):
                outcome.done += 1
            else:
                outcome.skipped.append(f"{payment}: it has changed, or this does not apply to it")
        entitlements.update(study)
        request_sync(study)
    return outcome


def _apply(payment: Payment, remedy: str, actor: User) -> bool:
    if remedy == "paid":
        # Unless a call of ours is in doubt, it was paid some other way, and we were charged no fee.
        by_hand: dict[str, Any] = (
            {} if payment.state in Payment.IN_FLIGHT else {"paid_by_hand": True, "fee": 0}
        )
        return ledger.move(payment, State.PAID, MARKED_AS_PAID, actor=actor, **by_hand)
    if remedy == "cancel":
        return ledger.move(payment, State.CANCELLED, actor=actor)
    if remedy == "undo":
        return _undo(payment, actor)
    as_bonus: dict[str, Any] = {
        "kind": Payment.Kind.BONUS,
        "reason": INSTEAD_OF_REWARD,
        "first_sent_at": None,
    }
    changes = as_bonus if remedy == "as_bonus" else {}
    return ledger.move(payment, State.DUE, actor=actor, authorised_by=actor, **changes)


def _undo(payment: Payment, actor: User) -> bool:
    """Back to a state that sends nothing before the researcher says so."""
    study = payment.study
    unsent = State.FAILED if uses_platform(study) else State.DUE
    if payment.purpose.startswith("bonus: ") and not payment.authorised_by_id:
        unsent = State.PROPOSED
    target = State.UNKNOWN if payment.first_sent_at else unsent
    fee = payment.fee or recruitment_of(study).fee_on(payment.amount)
    note = f"A researcher undid its mark as {payment.state}."
    # One more attempt, so that a page from before the undoing cannot act on it.
    changes = {"paid_by_hand": False, "paid_at": None, "fee": fee, "attempts": payment.attempts + 1}
    return ledger.move(payment, target, note, actor=actor, **changes)


def overdue(study: Study) -> QuerySet[Payment]:
    """Owed for so long that waiting will hardly settle it: the work was never submitted, for instance."""
    return study.payments.filter(state=State.DUE, created_at__lt=timezone.now() - LONGEST_WAIT)


def finished_without_reward(study: Study) -> QuerySet[Participant]:
    """Those whom neither the ledger nor the review page would bring to a researcher's notice."""
    rewarded = (
        study.payments.filter(purpose=Payment.FOR_TAKING_PART).exclude(participant=None).values("participant")
    )
    finished = study.participants.payable().exclude(finished_at=None).exclude(pk__in=rewarded)
    unapprovable = Q(submission__status__in=[WorkStatus.TIMED_OUT, WorkStatus.SCREENED_OUT])
    return finished.filter(unapprovable | (Q(submission=None) & ~Q(status=Participant.Status.ERASED)))


def approve_finishers(study: Study, ids: list[int], actor: User) -> int:
    with seats.locked(study.pk):
        people = finished_without_reward(study).filter(pk__in=ids).select_related("submission")
        owed = [
            ledger.owe_reward(study, person, getattr(person, "submission", None), actor) for person in people
        ]
        entitlements.update(study)
        request_sync(study)
    return sum(map(bool, owed))


def refuse_finishers(study: Study, ids: list[int], actor: User) -> int:
    """As a cancelled reward, so that the decision stands in the ledger and can be undone."""
    with seats.locked(study.pk):
        people = list(finished_without_reward(study).filter(pk__in=ids).select_related("submission"))
        for person in people:
            if reward := ledger.owe_reward(
                study, person, getattr(person, "submission", None), actor, logged=False
            ):
                ledger.move(reward, State.CANCELLED, "A researcher refused the reward.", actor=actor)
        entitlements.update(study)
    return len(people)
