"""Writes the ledger. Every change of a payment is conditional on its state, and goes into the log."""

from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from recruiting.recruiters.platform import WorkStatus
from recruiting.recruiters.routes import recruitment_of, uses_platform
from studies.models import Participant, Payment, Recruitment, Study, Submission
from studies.services import audit, seats

State = Payment.State


def move(
    payment: Payment, target: State, note: str = "", *, actor: User | None = None, **changes: Any
) -> bool:
    """Change a payment, unless someone else has since `payment` was read. Says whether it did."""
    changes |= {"state": target, "note": note}
    if target == State.PAID:
        changes["paid_at"] = timezone.now()
    as_read = Payment.objects.filter(
        pk=payment.pk, state=payment.state, attempts=payment.attempts, kind=payment.kind
    )
    try:
        with transaction.atomic():
            if not as_read.update(**changes):
                return False
            detail = f"{payment}. {note}".strip()
            audit.record(payment.study, actor, f"payment {target}", detail, payment.participant)
    except IntegrityError:
        # Another bonus to the same person is in flight.
        return False
    for name, value in changes.items():
        setattr(payment, name, value)
    return True


def owe_reward(
    study: Study,
    participant: Participant | None,
    submission: Submission | None,
    actor: User | None,
    purpose: str = Payment.FOR_TAKING_PART,
    *,
    logged: bool = True,
) -> Payment | None:
    """Write a reward into the ledger. Returns None if it is there already."""
    recruitment = recruitment_of(study)
    try:
        with transaction.atomic():
            payment = study.payments.create(
                participant=participant,
                submission=submission,
                kind=Payment.Kind.REWARD,
                purpose=purpose,
                amount=recruitment.reward,
                fee=recruitment.reward_fee,
                currency=recruitment.currency,
                state=State.DUE,
                authorised_by=actor,
            )
            if logged:
                audit.record(study, actor, "approved", str(payment), participant)
    except IntegrityError:
        return None
    return payment


def rule_approves(study: Study, participant: Participant) -> bool:
    """Say whether the study's rule approves a finisher. Exclusion from the data plays no part in it."""
    approval, submission = recruitment_of(study).approval, getattr(participant, "submission", None)
    if submission:
        is_turned_down = submission.status in (WorkStatus.REJECTED, WorkStatus.RETURNED)
        if is_turned_down or submission.decision or submission.problem:
            return False
    elif not participant.can_be_paid or (uses_platform(study) and not participant.platform_id):
        return False
    if participant.interrupted:
        # Somebody who came back after all may have had their reward as a bonus already.
        made_up = participant.payments.filter(purpose=Payment.INTERRUPTION_BONUS)
        if made_up.filter(state__in=[State.PAID, *Payment.IN_FLIGHT]).exists():
            return False
    if approval == Recruitment.Approval.UNREMARKABLE:
        return not (participant.broken_rules or participant.flags)
    return approval == Recruitment.Approval.FINISHED


def approve_by_rule(study: Study, only: Participant | None = None) -> None:
    """Owe the reward to the finishers whom the study's rule approves."""
    recruitment = recruitment_of(study)
    if not recruitment.reward or recruitment.approval == Recruitment.Approval.NOBODY:
        return
    with seats.locked(study.pk):
        decided = study.payments.filter(purpose=Payment.FOR_TAKING_PART).exclude(participant=None)
        finished = (
            study.participants.payable()
            .exclude(finished_at=None)
            .exclude(pk__in=decided.values("participant"))
        )
        finished = finished.filter(pk=only.pk) if only else finished
        for participant in finished.select_related("submission"):
            # An earlier release took ids that differ in letter case for two people.
            namesakes = decided.filter(participant__platform_id__iexact=participant.platform_id)
            if rule_approves(study, participant) and not (participant.platform_id and namesakes.exists()):
                owe_reward(study, participant, getattr(participant, "submission", None), None)


def record_approvals(study: Study) -> None:
    """Enter what the platform shows as paid, whether we asked, its clock ran out or someone clicked."""
    rewards = study.payments.filter(kind=Payment.Kind.REWARD, paid_by_hand=False).exclude(
        state=State.CANCELLED
    )
    rewards = rewards.exclude(purpose=Payment.FOR_SCREEN_OUT)
    entered = rewards.filter(state=State.PAID).exclude(submission=None).values("submission")
    for submission in study.submissions.filter(status=WorkStatus.APPROVED).exclude(pk__in=entered):
        payment = (
            rewards.filter(submission=submission).first()
            or owe_reward(study, submission.participant, submission, None)
            # It was sent as a bonus or paid by hand, and then the platform approved the work after all.
            or owe_reward(study, submission.participant, submission, None, purpose=Payment.SECOND_REWARD)
        )
        if payment:
            note = "" if payment.attempts else "It was approved on the platform."
            second = payment.purpose != Payment.FOR_TAKING_PART
            move(payment, State.PAID, f"{note} The ledger has another reward for them." if second else note)


def record_screen_outs(study: Study) -> None:
    """Enter what the platform has paid by itself to those who were screened out."""
    recruitment = recruitment_of(study)
    if recruitment.screen_out_slots:
        for submission in study.submissions.filter(status=WorkStatus.SCREENED_OUT).exclude(
            payments__purpose=Payment.FOR_SCREEN_OUT
        ):
            amount, note = recruitment.screen_out_reward, "The platform paid for the screen-out."
            enter_paid(submission, Payment.Kind.REWARD, Payment.FOR_SCREEN_OUT, amount, note, None)


def enter_paid(
    submission: Submission, kind: str, purpose: str, amount: int, note: str, actor: User | None
) -> None:
    """Write a line for money that has moved without a call of ours."""
    study, recruitment = submission.study, recruitment_of(submission.study)
    with suppress(IntegrityError), transaction.atomic():
        payment = study.payments.create(
            participant=submission.participant,
            submission=submission,
            kind=kind,
            purpose=purpose,
            amount=amount,
            fee=recruitment.fee_on(amount),
            currency=recruitment.currency,
            state=State.PAID,
            paid_at=timezone.now(),
            note=note,
        )
        audit.record(study, actor, "payment paid", f"{payment}. {note}", submission.participant)
