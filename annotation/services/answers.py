"""Storing answers. This is the one path that every rating takes, so it keeps to three queries."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from annotation.services import frozen, quality
from studies.kinds import Json, kind_of
from studies.models import Participant, Study
from studies.services import seats

Status = Participant.Status
MOST_TIME_BETWEEN_SIGNS_OF_LIFE = timedelta(seconds=30)

# Written out, because composing these three in the ORM took half of an answer's CPU time.
FIND_TAKER = """
    SELECT p.id, p.status, p.last_seen_at, p.is_preview, s."key"
    FROM studies_participant p JOIN studies_study s ON s.id = p.study_id WHERE p.pseudonym = %s
"""
FIND_UNANSWERED = """
    SELECT id, position, shown FROM annotation_trial
    WHERE participant_id = %s AND answered_at IS NULL ORDER BY position LIMIT 2
"""
# A retry can overtake the request that it repeats: the condition lets one of them write.
WRITE_ANSWER = """
    UPDATE annotation_trial
    SET answer = %s, time_ms = %s, comment = %s, away_ms = %s, automated = %s, answered_at = %s
    WHERE id = %s AND answered_at IS NULL
"""


class Reply(NamedTuple):
    position: int
    answer: Json
    time_ms: int
    comment: str = ""
    away_ms: int = 0
    automated: bool = False


@dataclass(frozen=True)
class Step:
    """The trial to show next. Without a position there is none, and the participant's page says why."""

    position: int | None = None
    html: str = ""


class OutOfTurn(Exception):
    """An earlier trial has no answer yet."""


class _Taker(NamedTuple):
    pk: int
    status: str
    last_seen_at: datetime
    is_preview: bool
    study_key: str


def next_step(pseudonym: str) -> Step:
    if (taker := _taker(pseudonym)) is None:
        return Step()
    return _step(taker, _study(taker), _unanswered(taker))


def store(pseudonym: str, reply: Reply) -> Step:
    """Store an answer, unless its trial has one, and return what follows. The first answer stands."""
    if (taker := _taker(pseudonym)) is None:
        return Step()
    study, waiting = _study(taker), _unanswered(taker)
    if waiting and reply.position > waiting[0][1]:
        raise OutOfTurn
    if waiting and reply.position == waiting[0][1]:
        pk, _, shown = waiting.pop(0)
        _write(pk, kind_of(study).clean_answer(shown, reply.answer), reply)
        _keep_seat(taker, study)
    return _step(taker, study, waiting)


def _taker(pseudonym: str) -> _Taker | None:
    with connection.cursor() as cursor:
        cursor.execute(FIND_TAKER, [pseudonym])
        takers = map(_Taker._make, cursor.fetchall())
    return next((taker for taker in takers if taker.status in (Status.ACTIVE, Status.ABANDONED)), None)


def _unanswered(taker: _Taker) -> list[tuple[int, int, Json]]:
    with connection.cursor() as cursor:
        cursor.execute(FIND_UNANSWERED, [taker.pk])
        return [(pk, position, json.loads(shown)) for pk, position, shown in cursor.fetchall()]


def _write(trial: int, answer: Json, reply: Reply) -> None:
    given: list[Any] = [json.dumps(answer), reply.time_ms, reply.comment, reply.away_ms, reply.automated]
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(WRITE_ANSWER, [*given, now, trial])


def _step(taker: _Taker, study: Study, waiting: list[tuple[int, int, Json]]) -> Step:
    if not waiting:
        quality.complete(Participant.objects.get(pk=taker.pk))
        return Step()
    _, position, shown = waiting[0]
    return Step(position, kind_of(study).render(study, shown))


def _keep_seat(taker: _Taker, study: Study) -> None:
    # Written now and then, not with every answer: it only has to be fresher than the idle limit.
    often_enough = min(MOST_TIME_BETWEEN_SIGNS_OF_LIFE, timedelta(minutes=study.idle_minutes) / 10)
    if taker.status == Status.ABANDONED:
        seats.resume(Participant.objects.get(pk=taker.pk))
    # SQLite gives the time, which is in UTC, without its zone.
    elif timezone.now() - taker.last_seen_at.replace(tzinfo=UTC) > often_enough:
        Participant.objects.filter(pk=taker.pk).update(last_seen_at=timezone.now())


def _study(taker: _Taker) -> Study:
    return (
        Study.objects.get(key=taker.study_key) if taker.is_preview else frozen.launched_study(taker.study_key)
    )
