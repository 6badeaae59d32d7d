"""Bonuses are proposed first, and owed only once a researcher has confirmed their total."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from explainee.errors import InputError
from recruiting.recruiters.routes import recruitment_of
from recruiting.services import entitlements, ledger
from recruiting.services.sync_schedule import request_sync
from studies.models import AuditEntry, Participant, Payment, Study
from studies.money import format_money
from studies.services import audit, seats

State = Payment.State
LARGEST_BONUS = 50_000
LONGEST_REASON = 1_000
BY_HAND = "by hand "
UNCONFIRMED = Q(state=State.PROPOSED) | Q(state=State.WITHHELD, withheld_from=State.PROPOSED)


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
    def has_entered(self) -> bool:
        return not all(payment.is_promised for payment in self.payments)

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

    Amounts are minor units. Simulated participants, previews, amounts of zero and those who cannot be paid
    since their erasure are left out. A finisher's bonus goes with the decision on their reward, unless a
    researcher enters it by hand after their work was turned down.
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
            earlier.filter(UNCONFIRMED).delete()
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
                follows_reward=bool(participant.finished_at)
                and not (participant.turned_down and key.startswith(BY_HAND)),
            )
            for participant in people.select_related("submission")
            if participant.can_be_paid
        )
        if proposals:
            total = format_money(sum(payment.amount for payment in proposals), currency)
            audit.record(study, user, "bonuses proposed", f"{len(proposals)}, together {total}")
            entitlements.update(study, amounts)
    return proposals


def propose_by_hand(
    study: Study, people: Collection[Participant], amount: int, *, key: str, reason: str, user: User
) -> list[Payment]:
    """For these people, it takes the place of an unconfirmed bonus that was also entered by hand."""
    with seats.locked(study.pk):
        entered = _entered(study).filter(purpose__startswith=f"bonus: {BY_HAND}", participant__in=people)
        _drop(study, entered.exclude(purpose=f"bonus: {BY_HAND}{key}"), user)
        return propose_bonuses(
            study, dict.fromkeys(people, amount), key=BY_HAND + key, reason=reason, user=user
        )


def in_good_standing(study: Study) -> QuerySet[Participant]:
    """Return all who finished, except those whose work was rejected, returned or refused its reward."""
    return study.participants.payable().exclude(finished_at=None).filter(turned_down="")


def quote(study: Study) -> BonusQuote:
    proposals = list(study.payments.filter(state=State.PROPOSED).select_related("participant"))
    recruitment = recruitment_of(study)
    for payment in proposals:
        payment.fee = recruitment.fee_on(payment.amount)
    return BonusQuote(proposals)


def confirm(study: Study, actor: User, seal: str) -> int:
    """Owe the proposed bonuses, provided they are still the ones whose quote had this seal."""
    entitlements.update(study)
    # Proposals change only under the lock, so they can all be moved at once.
    with seats.locked(study.pk):
        current = quote(study)
        if current.seal != seal:
            raise InputError(
                "These bonuses have been confirmed or changed since you looked. Nothing more was "
                "confirmed. Look at the new total, and confirm again."
            )
        for payment in current.payments:
            payment.state, payment.authorised_by, payment.note = State.DUE, actor, ""
        Payment.objects.bulk_update(current.payments, ["state", "authorised_by", "note", "fee"], 500)
        _log_each(study, actor, "payment due", {payment: f"{payment}." for payment in current.payments})
        request_sync(study)
    return len(current.payments)


def discard(study: Study, actor: User, newest_seen: int | None = None) -> int:
    """Drop the unconfirmed bonuses that researchers entered, unless one is newer than `newest_seen`."""
    with seats.locked(study.pk):
        if newest_seen and _entered(study).filter(pk__gt=newest_seen).exists():
            raise InputError(
                "More bonuses have been proposed since you looked. Nothing was discarded. Look at them, "
                "and try again."
            )
        return _drop(study, _entered(study), actor)


def remove(study: Study, ids: Collection[int], actor: User) -> int:
    """Drop some of the proposals. A promised bonus is cancelled instead, so that this can be undone."""
    with seats.locked(study.pk):
        promised = study.payments.filter(UNCONFIRMED, pk__in=ids, purpose__in=Payment.PROMISED)
        note = "A researcher removed it before it was confirmed."
        cancelled = sum(ledger.move(payment, State.CANCELLED, note, actor=actor) for payment in promised)
        return cancelled + _drop(study, _entered(study).filter(pk__in=ids), actor)


def _entered(study: Study) -> QuerySet[Payment]:
    return study.payments.filter(UNCONFIRMED).exclude(purpose__in=Payment.PROMISED)


def _drop(study: Study, proposals: QuerySet[Payment], actor: User) -> int:
    # With the reason, so that an erasure still finds the other lines that share it.
    _log_each(study, actor, "bonus discarded", {each: f"{each}: {each.reason}" for each in proposals})
    return proposals.delete()[0]


def _log_each(study: Study, actor: User, action: str, details: Mapping[Payment, str]) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(
            study=study, actor=actor, action=action, detail=text, participant_id=payment.participant_id
        )
        for payment, text in details.items()
    )
