"""Storing answers and events, and sending what comes next.

Every rating takes this path, so it keeps to three queries unless the trial has events or a clock.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db import connection
from django.utils import timezone

from annotation.models import OpenTrial, Reply, ReportedEvent, Trial
from annotation.services import calibration, comprehension, events, frozen, quality, rendering
from annotation.services.timing import timing_of
from explainee.design import Role
from explainee.design.questions import Answer, Question, Value
from explainee.errors import InputError
from studies.limits import LONGEST_TIME_MS, MAX_COMMENT_CHARACTERS, MAX_SCREENS
from studies.models import Participant, Study
from studies.registry import task_of
from studies.services import seats
from studies.task import Task

Status = Participant.Status
MOST_TIME_BETWEEN_SIGNS_OF_LIFE = timedelta(seconds=30)


@dataclass(frozen=True)
class Step:
    """The trial to show next. Without a position there is none, and the page says what comes."""

    position: int | None = None
    html: str = ""


class OutOfTurn(Exception):
    """An earlier trial has no answer yet, or instructions come first."""


class ActiveParticipant(NamedTuple):
    pk: int
    status: str
    last_seen_at: datetime
    is_preview: bool
    order: int | None
    instructions_read: int
    started_at: datetime | None
    consented_at: datetime | None
    study_key: str


def next_step(pseudonym: str) -> Step:
    if (participant := _find_active(pseudonym)) is None:
        return Step()
    return _step(participant, _task(participant), Trial.objects.next_two(participant.pk))


def store(pseudonym: str, reply: Reply) -> Step:
    """Store an answer, unless its trial has one, and return what follows. The first answer stands."""
    if (participant := _find_active(pseudonym)) is None:
        return Step()
    task = _task(participant)
    study = task.study
    waiting = Trial.objects.next_two_at(participant.pk, min(reply.position, MAX_SCREENS))
    if waiting and reply.position >= waiting[0].position:
        trial = waiting.pop(0)
        if reply.position > trial.position or _instructions_come_first(participant, task, trial):
            raise OutOfTurn
        if timing := timing_of(task, trial):
            timing.require_answerable()
        answer = clean_answer(task, trial, reply.answer, allows_blanks=bool(timing and timing.is_over))
        longest_ms = _longest_time_ms(study, participant, trial.previous_answered_at)
        time_ms = min(reply.time_ms, longest_ms)
        reply = reply._replace(time_ms=time_ms, away_ms=min(reply.away_ms, time_ms))
        # The events come first, so that whoever finds the answer stored finds them too.
        if reply.events and study.records_events:
            events.store_reported(trial.pk, reply.events, longest_ms)
        if timing:
            needed = (each for each in rendering.asked_in(task, trial)[0] if not each.optional)
            timing.mark_if_over(reply, has_blanks=any(answer[each.name] is None for each in needed))
        if trial.role == Role.CHECK:
            _keep_seat(participant, study)
            _store_attempt(study, participant, trial, answer, reply)
            return next_step(pseudonym)
        # A script may answer a trial that it never asked to see.
        calibration.settled(task, participant.pk, trial)
        Trial.objects.write_answer(trial, answer, reply)
        _keep_seat(participant, study)
    elif reply.events:
        # Another tab has answered this trial.
        store_events(pseudonym, reply.position, reply.events)
    return _step(participant, task, waiting)


def store_events(pseudonym: str, position: int, reported: Sequence[ReportedEvent]) -> None:
    """Store the events of the participant's open trial, or of one that they have answered."""
    if (participant := _find_active(pseudonym)) is None or not (
        study := _task(participant).study
    ).records_events:
        return
    own = Trial.objects.filter(participant=participant.pk, position__lte=min(position, MAX_SCREENS))
    latest = list(own.order_by("-position").values_list("pk", "position", "answered_at", named=True)[:2])
    before = latest[1].answered_at if latest[1:] else None
    if not latest or latest[0].position != position or (latest[1:] and before is None):
        raise OutOfTurn
    events.store_reported(latest[0].pk, reported, _longest_time_ms(study, participant, before))


def advice(pseudonym: str, position: int, time_ms: int) -> Step:
    """Return the stimulus of the open trial with the advice that it held back, if that is due."""
    if (participant := _find_active(pseudonym)) is None:
        return Step()
    task, waiting = _task(participant), Trial.objects.next_two(participant.pk)
    if (
        not waiting
        or waiting[0].position != position
        or _instructions_come_first(participant, task, waiting[0])
    ):
        raise OutOfTurn
    if not ((timing := timing_of(task, waiting[0])) and timing.screen.holds_back_advice):
        raise OutOfTurn
    timing.give_advice(time_ms)
    _keep_seat(participant, task.study)
    return Step(position, task.stimulus(rendering.view_of(task, waiting[0])))


def _longest_time_ms(
    study: Study, participant: ActiveParticipant, previous_answered_at: datetime | None
) -> int:
    """Return the time for which a trial can have been on the screen, to which reported times are cut.

    That time starts before the trial is sent and ends after its answer has arrived. A slow connection, a
    retry or a wait offline only lengthens it, so an honest browser's times stay as they are.
    """
    if study.simulated:
        # Simulated participants do not wait, and they never enter a real study.
        return LONGEST_TIME_MS
    now = timezone.now()
    # A script may answer without pressing Start.
    since = previous_answered_at or participant.started_at or participant.consented_at or now
    return min(max(0, (now - since.replace(tzinfo=UTC)) // timedelta(milliseconds=1)), LONGEST_TIME_MS)


def _store_attempt(
    study: Study, participant: ActiveParticipant, trial: OpenTrial, answer: Answer, reply: Reply
) -> None:
    # One transaction, so that no attempt is stored without what follows from it.
    with seats.locked(study.pk) as current:
        if Trial.objects.write_answer(trial, answer, reply):
            comprehension.judge_attempt(current, participant.pk, trial.stage, answer)


def clean_answer(
    task: Task, trial: Trial | OpenTrial, given: Mapping[str, object], *, allows_blanks: bool = False
) -> Answer:
    """Return the values to store. Raises `InputError` unless each question has a possible one.

    With `allows_blanks`, a question without a possible value stays blank.
    """

    def cleaned(question: Question) -> Value | None:
        try:
            return question.clean(given.get(question.name))
        except InputError:
            if allows_blanks:
                return None
            raise

    return {question.name: cleaned(question) for question in rendering.asked_in(task, trial)[0]}


def clean_comment(text: str) -> str:
    # PostgreSQL cannot hold the null character, which nobody can see.
    return text.replace("\0", "").strip()[:MAX_COMMENT_CHARACTERS]


def amend_comment(participant: Participant, position: int, text: str) -> None:
    """Keep what was typed while the answer was on its way."""
    participant.trials.filter(position=position, answered_at__isnull=False).update(
        comment=clean_comment(text)
    )


def _find_active(pseudonym: str) -> ActiveParticipant | None:
    # Raw SQL, for the reason that `TrialManager` gives.
    with connection.cursor() as cursor:
        cursor.execute(
            'SELECT p.id, p.status, p.last_seen_at, p.is_preview, p."order", p.instructions_read,'
            # PostgreSQL plans this faster than a join.
            ' p.started_at, p.consented_at, (SELECT s."key" FROM studies_study s WHERE s.id = p.study_id)'
            " FROM studies_participant p WHERE p.pseudonym = %s",
            [pseudonym],
        )
        row = cursor.fetchone()
    found = ActiveParticipant._make(row) if row else None
    return found if found and found.status in (Status.ACTIVE, Status.ABANDONED) else None


def _task(participant: ActiveParticipant) -> Task:
    if participant.is_preview:
        return task_of(Study.objects.get(key=participant.study_key))
    return frozen.launched_task(participant.study_key)


def _instructions_come_first(participant: ActiveParticipant, task: Task, trial: OpenTrial) -> bool:
    # A script may answer without pressing Start on the first page.
    return task.itinerary(participant.order).pages_before(trial.stage) > max(participant.instructions_read, 1)


def _step(participant: ActiveParticipant, task: Task, waiting: list[OpenTrial]) -> Step:
    if not waiting:
        quality.complete(Participant.objects.get(pk=participant.pk))
        return Step()
    trial = waiting[0]
    if _instructions_come_first(participant, task, trial):
        return Step()
    trial = calibration.settled(task, participant.pk, trial)
    answer_before = None
    if rendering.recalls_an_answer(task, trial):
        answer_before = Trial.objects.get(participant=participant.pk, position=trial.position - 1).answer
    clock = timing.clock() if (timing := timing_of(task, trial)) else None
    return Step(trial.position, rendering.trial_html(task, trial, answer_before, clock))


def _keep_seat(participant: ActiveParticipant, study: Study) -> None:
    # Written now and then, not with every answer: it only has to be fresher than the idle limit.
    often_enough = min(MOST_TIME_BETWEEN_SIGNS_OF_LIFE, timedelta(minutes=study.idle_minutes) / 10)
    if participant.status == Status.ABANDONED:
        seats.resume(Participant.objects.get(pk=participant.pk))
    # SQLite gives the time, which is in UTC, without its zone.
    elif timezone.now() - participant.last_seen_at.replace(tzinfo=UTC) > often_enough:
        Participant.objects.filter(pk=participant.pk).update(last_seen_at=timezone.now())
