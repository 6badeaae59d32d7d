"""Bonuses are proposed first, and owed only once a researcher has confirmed their total."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from explainee.errors import InputError
from recruiting.recruiters.platform import WorkStatus
from recruiting.recruiters.routes import recruitment_of
from recruiting.services import ledger
from recruiting.services.sync_schedule import request_sync
from studies.models import Participant, Payment, Study
from studies.money import format_money
from studies.services import audit, seats

State = Payment.State
LARGEST_BONUS = 50_000
LONGEST_REASON = 1_000
BY_HAND = "by hand "


@dataclass(frozen=True)
class BonusQuote:
    payments: list[Payment]
    """Each with its fee, at the rate that the platform charges for the reward."""

    @property
    def amount(self) -> int:
        return sum(payment.amount for payment in self.payments)

    @property
    def fees(self) -> int:
        return sum(payment.fee for payment in self.payments)

    @property
    def total(self) -> int:
        return self.amount + self.fees

    @property
    def seal(self) -> str:
        """Differs as soon as anything that the researcher was shown does."""
        lines = [(payment.pk, payment.amount, payment.fee) for payment in self.payments]
        return hashlib.sha256(repr(lines).encode()).hexdigest()


def propose_bonuses(
    study: Study,
    amounts: Mapping[Participant, int],
    *,
    key: str,
    reason: str,
    user: User | None = None,
    replace: bool = True,
) -> list[Payment]:
    """Replace the unconfirmed proposals under `key`, or add to them. Nobody gets two bonuses under one key.

    Amounts are minor units. Simulated participants, previews and amounts of zero are left out.
    """
    currency, purpose, reason = recruitment_of(study).currency, f"bonus: {key}"[:100], reason.strip()
    if not 0 < len(reason) <= LONGEST_REASON:
        raise InputError(f"A bonus needs a reason of at most {LONGEST_REASON:,} characters.")
    if any(amount != int(amount) or not 0 <= amount <= LARGEST_BONUS for amount in amounts.values()):
        raise InputError(
            f"A bonus must be whole minor units, and at most {format_money(LARGEST_BONUS, currency)}."
        )
    wanted = {participant.pk: int(amount) for participant, amount in amounts.items() if amount}
    with seats.locked(study.pk):
        earlier = study.payments.filter(purpose=purpose)
        if replace:
            earlier.filter(state=State.PROPOSED).delete()
        served = earlier.exclude(state=State.CANCELLED).values("participant")
        people = study.participants.payable().filter(pk__in=wanted).exclude(pk__in=served)
        proposals = Payment.objects.bulk_create(
            Payment(
                study=study,
                participant=participant,
                submission=getattr(participant, "submission", None),
                kind=Payment.Kind.BONUS,
                purpose=purpose,
                reason=reason,
                amount=wanted[participant.pk],
                currency=currency,
                state=State.PROPOSED,
            )
            for participant in people.select_related("submission")
        )
        if proposals:
            total = format_money(sum(payment.amount for payment in proposals), currency)
            audit.record(study, user, "bonuses proposed", f"{len(proposals)}, together {total}")
    return proposals


def propose_by_hand(
    study: Study, people: Collection[Participant], amount: int, *, key: str, reason: str, user: User
) -> list[Payment]:
    """For these people, it takes the place of an unconfirmed bonus that was also entered by hand."""
    with seats.locked(study.pk):
        entered = study.payments.filter(state=State.PROPOSED, purpose__startswith=f"bonus: {BY_HAND}")
        entered.filter(participant__in=people).delete()
        return propose_bonuses(
            study, dict.fromkeys(people, amount), key=BY_HAND + key, reason=reason, user=user
        )


def in_good_standing(study: Study) -> QuerySet[Participant]:
    """All who finished, but for those whose work was rejected, sent back or refused its reward."""
    rewards = study.payments.filter(purpose=Payment.FOR_TAKING_PART, participant=OuterRef("pk"))
    refused = Exists(rewards) & ~Exists(rewards.exclude(state=State.CANCELLED))
    turned_down = study.submissions.filter(
        Q(status=WorkStatus.REJECTED) | (~Q(decision="") & ~Q(status=WorkStatus.APPROVED))
    )
    finished = study.participants.payable().exclude(finished_at=None)
    return finished.exclude(refused).exclude(submission__in=turned_down)


def quote(study: Study) -> BonusQuote:
    proposals = list(study.payments.filter(state=State.PROPOSED).select_related("participant"))
    for payment in proposals:
        payment.fee = recruitment_of(study).fee_on(payment.amount)
    return BonusQuote(proposals)


def confirm(study: Study, actor: User, seal: str) -> int:
    """Owe the proposed bonuses, provided they are still the ones whose quote had this seal."""
    current = quote(study)
    if current.seal != seal:
        raise InputError(
            "These bonuses have been confirmed or changed since you looked. Nothing more was confirmed."
        )
    with seats.locked(study.pk):
        owed = [
            ledger.move(each, State.DUE, actor=actor, authorised_by=actor, fee=each.fee)
            for each in current.payments
        ]
        request_sync(study)
    return sum(owed)


def discard(study: Study, actor: User, newest_seen: int | None = None) -> None:
    """Drop the proposals, but none that was made after the one whose id the researcher last saw."""
    with seats.locked(study.pk):
        proposals = study.payments.filter(state=State.PROPOSED)
        if newest_seen and proposals.filter(pk__gt=newest_seen).exists():
            raise InputError("More bonuses have been proposed since you looked. Nothing was discarded.")
        _drop(study, proposals, actor)


def remove(study: Study, ids: Collection[int], actor: User) -> int:
    """Drop some of the proposals."""
    with seats.locked(study.pk):
        return _drop(study, study.payments.filter(state=State.PROPOSED, pk__in=ids), actor)


def _drop(study: Study, proposals: QuerySet[Payment], actor: User) -> int:
    if count := proposals.delete()[0]:
        audit.record(study, actor, "bonuses discarded", str(count))
    return count
