"""One synchronisation of a study with its platform. It may run at any time, any number of times."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from django.db.models import Q
from django.utils import timezone

from explainee.errors import InputError
from recruiting.recruiters.base import Connection
from recruiting.recruiters.errors import PlatformError, Refused
from recruiting.recruiters.platform import Ground, Payroll, Work, WorkStatus
from recruiting.recruiters.routes import connect, uses_platform
from recruiting.services import addresses, entitlements, ledger, paying, postings, reconciling, submissions
from recruiting.services.sync_schedule import Turn, TurnOver
from studies.models import Payment, Recruitment, Study, Submission
from studies.services import audit, seats

# Fewer may be one record that the platform cannot read, and the other payments go on.
FAULTS_OF_AN_OUTAGE = 3
BONUSES_HELD = "Three bonuses are in doubt. The others are held until those are settled, or for two hours."


def synchronise(study_id: int) -> None:
    if not (turn := Turn.claim(study_id)):
        return
    problems: list[str] = []
    try:
        study = Study.objects.select_related("recruitment").get(pk=study_id)
        if study.is_draft or study.simulated:
            return
        if not uses_platform(study):
            ledger.approve_by_rule(study)
            entitlements.update(study)
            return
        with suppress(TurnOver), _noting(problems), connect(study) as platform:
            _converge(study, platform, turn, problems)
    except Exception:
        problems.append("The synchronisation failed unexpectedly. The server's log has the cause.")
        raise
    finally:
        turn.end(list(dict.fromkeys(problems)))


def pause_offers() -> Iterator[str]:
    """Take every open study off offer, once the server has stopped, and yield a sentence on each."""
    for study in filter(uses_platform, Study.objects.filter(state=Study.State.OPEN, simulated=False)):
        # The workers have ended, so none of them still holds its turn.
        Recruitment.objects.filter(study=study).update(sync_heard_at=None, next_sync_at=timezone.now())
        problems: list[str] = []
        if turn := Turn.claim(study.pk):
            with _noting(problems), connect(study) as platform:
                problems += postings.withdraw(study, platform.postings, turn)
            turn.end(problems)
        Recruitment.objects.filter(study=study).update(next_sync_at=timezone.now())
        if problems:
            yield f"“{study}” may still be on offer, so pause it on the platform. {' '.join(problems)}"
        else:
            yield f"The offer of “{study}” is paused until you run this again."


def _converge(study: Study, platform: Connection, turn: Turn, problems: list[str]) -> None:
    is_open = study.state == Study.State.OPEN
    if is_open:
        with _noting(problems):
            postings.note_address(study, platform.postings)
        if address_problem := addresses.problem_since_launch(study):
            problems.append(address_problem)
            is_open = False
    if not is_open:
        with _noting(problems):
            problems += postings.withdraw(study, platform.postings, turn)
    posted, listed = list(study.postings.exclude(remote_id="")), {}
    for posting in posted:
        turn.keep()
        try:
            listed[posting] = platform.payroll.all_work(posting.remote_id)
        except Refused as refusal:
            # A HIT that was deleted on the platform must not hold up the pay for the others.
            problems.append(str(refusal))
    works = submissions.store(study, listed)
    ledger.record_approvals(study)
    ledger.record_screen_outs(study)
    ledger.approve_by_rule(study)
    with _noting(problems):
        _apply_decisions(study, works, platform.payroll, turn)
    entitlements.update(study)
    # An approval that overrides a rejection gives a seat back, so it is sent before the places are counted.
    rejected = study.payments.filter(submission__status=WorkStatus.REJECTED, purpose=Payment.FOR_TAKING_PART)
    overrides = Q(pk__in=list(rejected.values_list("pk", flat=True)))
    _pay(study, overrides, works, platform.payroll, turn, problems)
    # No place is bought on a partial view of those that are taken.
    if is_open and len(listed) == len(posted):
        with _noting(problems):
            problems += postings.supply(study, platform.postings, turn)
    _pay(study, ~overrides, works, platform.payroll, turn, problems)
    _read_bonuses(study, works, platform.payroll, turn, problems)


def _apply_decisions(study: Study, works: Mapping[int, Work], payroll: Payroll, turn: Turn) -> None:
    undone = study.submissions.exclude(decision="").filter(
        status__in=[WorkStatus.SUBMITTED, WorkStatus.WORKING]
    )
    for submission_id in list(undone.values_list("pk", flat=True)):
        turn.keep()
        # Read again: the researcher may have changed their mind while the others were sent.
        if (submission := undone.filter(pk=submission_id).first()) and (work := works.get(submission_id)):
            try:
                _apply_decision(submission, work, payroll)
            except Refused as refusal:
                problem = paying.without_ids(refusal, work)
                undone.filter(pk=submission_id).update(decision="", problem=problem)
                audit.record(study, None, "decision refused", problem, submission.participant)


def _apply_decision(submission: Submission, work: Work, payroll: Payroll) -> None:
    if submission.decision == Submission.Decision.RETURN and not work.return_requested:
        payroll.request_return(work, submission.message)
        Submission.objects.filter(pk=submission.pk).update(return_requested_at=timezone.now())
    elif submission.decision == Submission.Decision.REJECT and work.status == WorkStatus.SUBMITTED:
        payroll.reject(work, Ground(submission.ground), submission.message)
        submissions.note_status(submission, WorkStatus.REJECTED)
        if submission.participant:
            seats.abandon(submission.participant)


def _pay(
    study: Study,
    which: Q,
    works: Mapping[int, Work],
    payroll: Payroll,
    turn: Turn,
    problems: list[str],
) -> None:
    unsettled = study.payments.filter(which, state__in=[Payment.State.DUE, *Payment.IN_FLIGHT])
    outage = _Outage(problems)
    # Rewards before bonuses, and what has waited longest for its turn first.
    for payment in unsettled.select_related("participant", "submission").order_by("attempts", "-kind", "pk"):
        if not (work := works.get(payment.submission_id or 0)):
            continue
        if (
            payment.kind == Payment.Kind.BONUS
            and payment.state == Payment.State.DUE
            and _too_many_doubts(study)
        ):
            problems.append(BONUSES_HELD)
            continue
        turn.give_way_if_long()
        with outage.watching(work):
            paying.advance(payment, work, payroll)
        if payment.participant and payment.participant.turned_down:
            entitlements.update(study, [payment.participant])


def _too_many_doubts(study: Study) -> bool:
    """Each lost reply leaves a researcher a doubt to settle, so an outage must not use up all bonuses."""
    lately = timezone.now() - paying.LONGEST_DELIVERY
    doubts = study.payments.filter(
        kind=Payment.Kind.BONUS, state=Payment.State.UNKNOWN, last_sent_at__gt=lately
    )
    return doubts.count() >= FAULTS_OF_AN_OUTAGE


def _read_bonuses(
    study: Study, works: Mapping[int, Work], payroll: Payroll, turn: Turn, problems: list[str]
) -> None:
    outage = _Outage(problems)
    for submission in reconciling.to_read(study):
        if work := works.get(submission.pk):
            turn.give_way_if_long()
            with outage.watching(work):
                submissions.read_bonuses(submission, work, payroll)


class _Outage:
    """Notes the platform's faults, and ends the synchronisation once they are too many for chance."""

    def __init__(self, problems: list[str]) -> None:
        self.problems, self.faults = problems, 0

    @contextmanager
    def watching(self, work: Work) -> Iterator[None]:
        try:
            yield
        except PlatformError as error:
            self.problems.append(paying.without_ids(error, work))
            self.faults += not isinstance(error, Refused)
            if self.faults == FAULTS_OF_AN_OUTAGE:
                raise TurnOver from None


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except (PlatformError, InputError) as error:
        problems.append(str(error))
