"""What a researcher can do about a payment that Explainee cannot settle by itself."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from explainee.errors import InputError
from recruiting.recruiters.platform import WorkStatus
from recruiting.recruiters.routes import uses_platform
from recruiting.services import ledger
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
}
LONGEST_WAIT = timedelta(days=1)
INSTEAD_OF_REWARD = "Your reward for finishing our study, whose submission the platform could not approve."


def remedies(payment: Payment, on_platform: bool) -> list[str]:
    if payment.state == State.DUE and not (on_platform and payment.submission_id):
        return ["paid", "cancel"]
    if payment.state == State.DUE:
        return ["cancel"]
    if payment.state == State.UNKNOWN:
        return ["paid", "send"]
    if payment.state != State.FAILED:
        return []
    status = payment.submission.status if payment.kind == Payment.Kind.REWARD and payment.submission else ""
    if status == WorkStatus.SUBMITTED:
        # Paid by hand, it would be paid again when the platform's clock approves it.
        return ["send", "cancel"]
    return ["paid", "as_bonus" if status in GAVE_UP else "send", "cancel"]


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
        request_sync(study)
    return outcome


def _apply(payment: Payment, remedy: str, actor: User) -> bool:
    if remedy == "paid":
        # Unless a call of ours is in doubt, it was paid some other way, and we were charged no fee.
        by_hand: dict[str, Any] = {} if payment.state == State.UNKNOWN else {"paid_by_hand": True, "fee": 0}
        return ledger.move(payment, State.PAID, "A researcher marked it as paid.", actor=actor, **by_hand)
    if remedy == "cancel":
        return ledger.move(payment, State.CANCELLED, actor=actor)
    as_bonus: dict[str, Any] = {
        "kind": Payment.Kind.BONUS,
        "reason": INSTEAD_OF_REWARD,
        "first_sent_at": None,
    }
    changes = as_bonus if remedy == "as_bonus" else {}
    return ledger.move(payment, State.DUE, actor=actor, authorised_by=actor, **changes)


def overdue(study: Study) -> QuerySet[Payment]:
    """Owed for so long that waiting will hardly settle it: the work was never submitted, for instance."""
    return study.payments.filter(state=State.DUE, created_at__lt=timezone.now() - LONGEST_WAIT)


def finished_without_reward(study: Study) -> QuerySet[Participant]:
    """Those whom neither the ledger nor the review page would bring to a researcher's notice."""
    rewarded = (
        study.payments.filter(purpose=Payment.FOR_TAKING_PART).exclude(participant=None).values("participant")
    )
    finished = study.participants.payable().exclude(finished_at=None).exclude(pk__in=rewarded)
    return finished.filter(Q(submission=None) | Q(submission__status__in=[*GAVE_UP, WorkStatus.SCREENED_OUT]))


def approve_finishers(study: Study, ids: list[int], actor: User) -> int:
    with seats.locked(study.pk):
        people = finished_without_reward(study).filter(pk__in=ids).select_related("submission")
        owed = [
            ledger.owe_reward(study, person, getattr(person, "submission", None), actor) for person in people
        ]
        request_sync(study)
    return sum(map(bool, owed))
