"""A researcher's decisions on submitted work. They are written here and sent by the next synchronisation."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from explainee.errors import InputError
from recruiting.recruiters import policy
from recruiting.recruiters.base import PlatformRecruiter
from recruiting.recruiters.platform import Ground, WorkStatus
from recruiting.recruiters.routes import recruiter_of, recruitment_of
from recruiting.services import entitlements, ledger, quotes
from recruiting.services.sync_schedule import request_sync
from studies.models import Participant, Payment, Recruitment, Study, Submission
from studies.services import audit, seats

Status, State = Participant.Status, Payment.State
SENT_AWAY = (Status.DECLINED, Status.SCREENED_OUT, Status.TURNED_AWAY, Status.WITHDRAWN, Status.ERASED)
TIME_FOR_A_RETURN = timedelta(days=3)
"""After it, the work comes back for a decision, well before Prolific would approve it."""
REMARKS = {
    "traps": "failed traps",
    "speed": "too fast",
    "flat": "flat answers",
    "away": "long away from the tab",
    "often_away": "left the tab in many trials",
    "copied": "copied the text of several cases",
    "pasted": "pasted an answer from elsewhere",
    "automation": "signs of automation",
    "remarks_erased": "had broken a rule or been flagged before their answers were erased",
}


@dataclass
class Outcome:
    done: int = 0
    skipped: list[str] = field(default_factory=list)


def undecided(study: Study) -> QuerySet[Submission]:
    """Submitted work that waits for a researcher, until the platform's clock approves it."""
    # Whoever was paid by hand before they submitted is about to be paid again.
    rewards = study.payments.filter(
        submission=OuterRef("pk"), purpose=Payment.FOR_TAKING_PART, paid_by_hand=False
    )
    never_returned = Q(
        decision=Submission.Decision.RETURN, return_requested_at__lt=timezone.now() - TIME_FOR_A_RETURN
    )
    waiting = study.submissions.filter(Q(decision="") | never_returned, status=WorkStatus.SUBMITTED)
    return waiting.exclude(Exists(rewards.exclude(state=State.CANCELLED)))


def remarks(participant: Participant) -> list[str]:
    return [REMARKS.get(name, name) for name in participant.broken_rules + participant.flags]


def findings(submission: Submission, recruitment: Recruitment) -> list[str]:
    """Where the platform's record and ours disagree, and what the quality rules found."""
    participant = submission.participant
    if submission.is_repeat:
        return ["a second submission by the same person"]
    if participant is None:
        return ["never opened the study"]
    if not participant.finished_at:
        return [f"did not finish ({participant.status.replace('_', ' ')})"]
    found = remarks(participant)
    shared_code = recruitment.route == Recruitment.Route.PROLIFIC
    expected = recruitment.outcome_codes["completed"] if shared_code else participant.completion_code
    if submission.submitted_at and submission.work_id and submission.code != expected:
        found.append("wrong or missing code")
    return found


def approve(study: Study, ids: Collection[int], actor: User) -> Outcome:
    """Owe the reward for this work, also where that overrides a rejection."""

    def approve_one(submission: Submission) -> str | None:
        if submission.status not in (WorkStatus.SUBMITTED, WorkStatus.REJECTED):
            return f"the work is {submission.status.replace('_', ' ')}"
        rewards = submission.payments.filter(kind=Payment.Kind.REWARD)
        if unpaid := rewards.filter(state__in=[State.FAILED, State.WITHHELD]).first():
            ledger.move(unpaid, State.DUE, actor=actor, authorised_by=actor)
        elif not ledger.owe_reward(study, submission.participant, submission, actor):
            return "the reward is in the ledger already"
        _decide(submission, "")
        return None

    return _for_each(study, ids, approve_one)


def reject(study: Study, ids: Collection[int], actor: User, ground: Ground, message: str) -> Outcome:
    lengths = _platform(study).rejection_length
    if len(message) not in lengths:
        raise InputError(
            f"The message must have {lengths[0]} to {lengths[-1]:,} characters, and has {len(message)}."
        )
    minutes, fastest = recruitment_of(study).minutes, policy.fastest_plausible(quotes.finishing_times(study))

    def reject_one(submission: Submission) -> str | None:
        if submission.status != WorkStatus.SUBMITTED:
            return f"the work is {submission.status.replace('_', ' ')}"
        objection = policy.objection(
            ground, _conduct(submission.participant), minutes=minutes, fastest=fastest
        )
        if obstacle := objection or _cancel_reward(submission, actor):
            return obstacle
        _decide(submission, Submission.Decision.REJECT, ground.value, message)
        detail = f"{submission}, for {ground.replace('_', ' ')}: {message}"
        audit.record(study, actor, "rejected", detail, submission.participant)
        return None

    return _for_each(study, ids, reject_one)


def request_return(study: Study, ids: Collection[int], actor: User, message: str) -> Outcome:
    if not _platform(study).takes_return_requests:
        raise InputError(
            "This platform cannot ask a participant to return their work. Approve or reject it instead."
        )
    if not message.strip():
        raise InputError("Tell the participant why.")

    def ask_one(submission: Submission) -> str | None:
        if submission.status not in (WorkStatus.SUBMITTED, WorkStatus.WORKING):
            return f"the work is {submission.status.replace('_', ' ')}"
        if obstacle := _cancel_reward(submission, actor):
            return obstacle
        if submission.decision == Submission.Decision.RETURN and submission.return_requested_at:
            return "they have been asked already"
        _decide(submission, Submission.Decision.RETURN, message=message)
        audit.record(study, actor, "asked to return", f"{submission}: {message}", submission.participant)
        return None

    return _for_each(study, ids, ask_one)


def _for_each(study: Study, ids: Collection[int], decide: Callable[[Submission], str | None]) -> Outcome:
    outcome = Outcome()
    with seats.locked(study.pk):
        for submission in study.submissions.filter(pk__in=ids).select_related("participant"):
            if obstacle := decide(submission):
                outcome.skipped.append(f"{submission}: {obstacle}")
            else:
                outcome.done += 1
        entitlements.update(study)
        request_sync(study)
    return outcome


def _decide(submission: Submission, decision: str, ground: str = "", message: str = "") -> None:
    Submission.objects.filter(pk=submission.pk).update(
        decision=decision, ground=ground, message=message, problem=""
    )


def _cancel_reward(submission: Submission, actor: User) -> str | None:
    rewards = submission.payments.filter(purpose=Payment.FOR_TAKING_PART, paid_by_hand=False)
    for reward in rewards.exclude(state=State.CANCELLED):
        if reward.state not in Payment.UNSENT or not ledger.move(reward, State.CANCELLED, actor=actor):
            return "the reward has been sent"
    return None


def _conduct(participant: Participant | None) -> policy.Conduct:
    if participant is None:
        return policy.Conduct()
    return policy.Conduct(
        finished=participant.finished_at is not None,
        sent_away=participant.status in SENT_AWAY,
        failed_checks=participant.failed_traps or 0,
        seconds=None if participant.minutes is None else 60 * participant.minutes,
    )


def _platform(study: Study) -> PlatformRecruiter:
    if not isinstance(recruiter := recruiter_of(study), PlatformRecruiter):
        raise InputError("This study recruits by a link, so there is no platform to tell.")
    return recruiter
