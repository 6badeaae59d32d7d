"""What each person is owed, derived from their state.

A ledger line records an amount. Whether it may be paid depends on the person's standing, which follows from
the platform's record, the researcher's decisions and the approval rule. `update` brings lines, seats and data
into line with that, so whatever changes one of the three calls it afterwards.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum

from django.db.models import Q

from recruiting.recruiters.platform import WorkStatus
from recruiting.recruiters.routes import recruitment_of
from recruiting.services import ledger
from studies.models import Participant, Payment, Recruitment, Study, Submission
from studies.services import audit, seats

State = Payment.State
TurnedDown = Participant.TurnedDown
SCREEN_OUT_REASON = "For your time up to our study's check. Thank you."
INTERRUPTION_REASON = (
    "Our server could not be reached while you took part, so here is your reward. We are sorry."
)


class Standing(StrEnum):
    """The standing of finished work that has not been turned down."""

    ACCEPTED = "accepted"
    UNDECIDED = "undecided"


WHY_WITHHELD: dict[Standing | TurnedDown, str] = {
    Standing.UNDECIDED: "It waits for your decision on their reward.",
    TurnedDown.REJECTED: "Their work was rejected.",
    TurnedDown.ASKED_TO_RETURN: "They were asked to return their submission.",
    TurnedDown.RETURNED: "They returned their submission.",
    TurnedDown.REFUSED: "Their reward was refused.",
}


def standing_of(participant: Participant, lines: Sequence[Payment], study: Study) -> Standing | TurnedDown:
    """Return the standing of a finisher, given their ledger lines. The first rule that applies decides."""
    submission = getattr(participant, "submission", None)
    status, decision = (submission.status, submission.decision) if submission else ("", "")
    rewards = {line.state for line in lines if line.purpose == Payment.FOR_TAKING_PART}
    if status == WorkStatus.RETURNED:
        return TurnedDown.RETURNED
    if status == WorkStatus.APPROVED or State.PAID in rewards:
        return Standing.ACCEPTED
    if status == WorkStatus.REJECTED:
        return TurnedDown.REJECTED
    if rewards - {State.CANCELLED}:
        return Standing.ACCEPTED
    if decision:
        return TurnedDown.REJECTED if decision == Submission.Decision.REJECT else TurnedDown.ASKED_TO_RETURN
    if rewards:
        # Cancelling a reward tells the platform nothing, so submitted work comes back under Review.
        return Standing.UNDECIDED if status == WorkStatus.SUBMITTED else TurnedDown.REFUSED
    needs_no_decision = not recruitment_of(study).reward or ledger.rule_approves(study, participant)
    return Standing.ACCEPTED if needs_no_decision else Standing.UNDECIDED


def update(study: Study, only: Collection[Participant] | None = None) -> None:
    """Make the ledger, the seats and the data agree with everyone's state. This is safe to repeat."""
    recruitment = recruitment_of(study)
    with seats.locked(study.pk):
        for participant, lines in _with_lines(study, only):
            standing = standing_of(participant, lines, study) if participant.finished_at else None
            turned_down = standing if isinstance(standing, TurnedDown) else ""
            if turned_down != participant.turned_down:
                seats.follow_decision(study, participant, turned_down)
            if participant.screened_out_at:
                _propose_screen_out_pay(study, participant, lines)
            elif recruitment.reward and _lost_pay_to_an_outage(participant):
                purpose = Payment.INTERRUPTION_BONUS
                _propose_once(study, participant, lines, purpose, INTERRUPTION_REASON, recruitment.reward)
            for line in lines:
                _hold_or_release(line, _why_withheld(line, participant, standing, recruitment))


def is_undecided(participant: Participant) -> bool:
    """Say whether someone has finished, and their reward waits for the researcher."""
    lines = list(participant.payments.all())
    return bool(participant.finished_at) and (
        standing_of(participant, lines, participant.study) == Standing.UNDECIDED
    )


def _with_lines(
    study: Study, only: Collection[Participant] | None
) -> Iterator[tuple[Participant, list[Payment]]]:
    people = study.participants.payable().filter(
        ~Q(finished_at=None) | ~Q(screened_out_at=None) | Q(interrupted=True)
    )
    if only is not None:
        people = people.filter(pk__in=[each.pk for each in only])
    lines = defaultdict(list)
    for line in study.payments.filter(participant__in=people):
        lines[line.participant_id].append(line)
    for participant in people.select_related("submission"):
        yield participant, lines[participant.pk]


def _why_withheld(
    line: Payment, participant: Participant, standing: Standing | TurnedDown | None, recruitment: Recruitment
) -> str:
    """Return why this line may not be paid, or nothing if it may."""
    if line.purpose == Payment.SCREEN_OUT_BONUS:
        return "The platform has paid them itself." if _platform_has_paid(participant, recruitment) else ""
    if line.purpose == Payment.INTERRUPTION_BONUS:
        is_lost = _lost_pay_to_an_outage(participant) and not participant.screened_out_at
        return "" if is_lost else "They came back, or their work was approved, so the usual pay applies."
    if line.purpose == Payment.FOR_TAKING_PART:
        # A researcher's approval overrides a rejection.
        is_lost = standing == TurnedDown.RETURNED or (
            standing == TurnedDown.REJECTED and not line.authorised_by_id
        )
    else:
        is_lost = line.follows_reward
    return WHY_WITHHELD.get(standing, "") if is_lost and standing else ""


def _hold_or_release(line: Payment, why: str) -> None:
    if line.state == State.WITHHELD and not why:
        note = "It had failed before it was withheld: see the log." * (line.withheld_from == State.FAILED)
        ledger.move(line, State(line.withheld_from), note, withheld_from="")
    elif why and line.state in Payment.UNSENT and (line.state, line.note) != (State.WITHHELD, why):
        earlier = line.withheld_from if line.state == State.WITHHELD else line.state
        ledger.move(line, State.WITHHELD, why, withheld_from=earlier)


def _platform_has_paid(participant: Participant, recruitment: Recruitment) -> bool:
    """Say whether the platform paid a screened-out person: for the screen-out, or a reward no smaller."""
    status = participant.submission.status if hasattr(participant, "submission") else ""
    if status == WorkStatus.APPROVED:
        return recruitment.reward >= recruitment.screen_out_reward
    return status == WorkStatus.SCREENED_OUT and bool(recruitment.screen_out_slots)


def _lost_pay_to_an_outage(participant: Participant) -> bool:
    """Say whether an outage interrupted somebody, and their work then ended in a way that earns nothing."""
    status = participant.submission.status if hasattr(participant, "submission") else ""
    # A finisher whom the platform timed out has the usual claim to their reward.
    is_unpaid = status == WorkStatus.RETURNED or (
        status == WorkStatus.TIMED_OUT and not participant.finished_at
    )
    rewards = participant.payments.filter(purpose=Payment.FOR_TAKING_PART)
    return (
        participant.interrupted
        and is_unpaid
        and not rewards.filter(state__in=[State.PAID, *Payment.IN_FLIGHT]).exists()
    )


def _propose_screen_out_pay(study: Study, participant: Participant, lines: Sequence[Payment]) -> None:
    """Propose the promised pay as a bonus, unless the platform has paid it or still may."""
    recruitment, submission = recruitment_of(study), getattr(participant, "submission", None)
    platform_may_pay = recruitment.screen_out_slots and (
        submission is None or submission.status in (WorkStatus.WORKING, WorkStatus.OTHER)
    )
    if recruitment.screen_out_reward and not (
        platform_may_pay or _platform_has_paid(participant, recruitment)
    ):
        amount = recruitment.screen_out_reward
        _propose_once(study, participant, lines, Payment.SCREEN_OUT_BONUS, SCREEN_OUT_REASON, amount)


def _propose_once(
    study: Study, participant: Participant, lines: Sequence[Payment], purpose: str, reason: str, amount: int
) -> None:
    if not participant.can_be_paid or any(line.purpose == purpose for line in lines):
        return
    line = study.payments.create(
        participant=participant,
        submission=getattr(participant, "submission", None),
        kind=Payment.Kind.BONUS,
        purpose=purpose,
        reason=reason,
        amount=amount,
        currency=recruitment_of(study).currency,
        state=State.PROPOSED,
    )
    audit.record(study, None, "payment proposed", str(line), participant)
