"""Storing answers. This is the one path that every rating takes, so it keeps to three queries."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db import connection
from django.utils import timezone

from annotation.models import OpenTrial, Reply, Trial
from annotation.services import calibration, comprehension, frozen, quality, rendering
from explainee.design import Role
from explainee.design.questions import Answer
from studies.limits import MAX_COMMENT_CHARACTERS, MAX_SCREENS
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
        if reply.position > trial.position or _instructions_come_first(participant, study, trial):
            raise OutOfTurn
        answer = clean_answer(task, trial, reply.answer)
        # Simulated participants do not wait, and they never enter a real study.
        if not study.simulated:
            reply = _within_server_time(reply, participant, trial)
        if trial.role == Role.CHECK:
            _keep_seat(participant, study)
            _store_attempt(study, participant, trial, answer, reply)
            return next_step(pseudonym)
        # A script may answer a trial that it never asked to see.
        calibration.settled(task, participant.pk, trial)
        Trial.objects.write_answer(trial, answer, reply)
        _keep_seat(participant, study)
    return _step(participant, task, waiting)


def _within_server_time(reply: Reply, participant: ActiveParticipant, trial: OpenTrial) -> Reply:
    """Cut the reported times down to the time for which the trial can have been on the screen.

    That time starts before the trial is sent and ends after its answer has arrived. A slow connection, a
    retry or a wait offline only lengthens it, so an honest browser's times stay as they are.
    """
    now = timezone.now()
    # A script may answer without pressing Start.
    since = trial.previous_answered_at or participant.started_at or participant.consented_at or now
    elapsed_ms = max(0, (now - since.replace(tzinfo=UTC)) // timedelta(milliseconds=1))
    time_ms = min(reply.time_ms, elapsed_ms)
    return reply._replace(time_ms=time_ms, away_ms=min(reply.away_ms, time_ms))


def _store_attempt(
    study: Study, participant: ActiveParticipant, trial: OpenTrial, answer: Answer, reply: Reply
) -> None:
    # One transaction, so that no attempt is stored without what follows from it.
    with seats.locked(study.pk) as current:
        if Trial.objects.write_answer(trial, answer, reply):
            comprehension.judge_attempt(current, participant.pk, trial.stage, answer)


def clean_answer(task: Task, trial: Trial | OpenTrial, given: Mapping[str, object]) -> Answer:
    """Raises `InputError` unless each of the trial's questions has a possible value."""
    questions, _ = rendering.asked_in(task, trial)
    return {question.name: question.clean(given.get(question.name)) for question in questions}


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
            "SELECT p.id, p.status, p.last_seen_at, p.is_preview, p.instructions_read, p.started_at,"
            # PostgreSQL plans this faster than a join.
            ' p.consented_at, (SELECT s."key" FROM studies_study s WHERE s.id = p.study_id)'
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


def _instructions_come_first(participant: ActiveParticipant, study: Study, trial: OpenTrial) -> bool:
    # A script may answer without pressing Start on the first page.
    return study.stages.instructions_before(trial.stage) > max(participant.instructions_read, 1)


def _step(participant: ActiveParticipant, task: Task, waiting: list[OpenTrial]) -> Step:
    if not waiting:
        quality.complete(Participant.objects.get(pk=participant.pk))
        return Step()
    trial = waiting[0]
    if _instructions_come_first(participant, task.study, trial):
        return Step()
    trial = calibration.settled(task, participant.pk, trial)
    answer_before = None
    if rendering.recalls_an_answer(task, trial):
        answer_before = Trial.objects.get(participant=participant.pk, position=trial.position - 1).answer
    return Step(trial.position, rendering.trial_html(task, trial, answer_before))


def _keep_seat(participant: ActiveParticipant, study: Study) -> None:
    # Written now and then, not with every answer: it only has to be fresher than the idle limit.
    often_enough = min(MOST_TIME_BETWEEN_SIGNS_OF_LIFE, timedelta(minutes=study.idle_minutes) / 10)
    if participant.status == Status.ABANDONED:
        seats.resume(Participant.objects.get(pk=participant.pk))
    # SQLite gives the time, which is in UTC, without its zone.
    elif timezone.now() - participant.last_seen_at.replace(tzinfo=UTC) > often_enough:
        Participant.objects.filter(pk=participant.pk).update(last_seen_at=timezone.now())
