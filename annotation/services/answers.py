"""Storing answers. This is the one path that every rating takes, so it keeps to three queries."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from django.utils import timezone

from annotation.models import Trial
from annotation.services import quality
from studies.kinds import Json, kind_of
from studies.models import Participant, Study
from studies.services import seats

Status = Participant.Status
MOST_TIME_BETWEEN_SIGNS_OF_LIFE = timedelta(seconds=30)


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
    study__key: str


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
        values: dict[str, Any] = reply._asdict() | {
            "answer": kind_of(study).clean_answer(shown, reply.answer)
        }
        # A retry can overtake the request that it repeats: the condition lets one of them write.
        Trial.objects.filter(pk=pk, answered_at=None).update(answered_at=timezone.now(), **values)
        _keep_seat(taker, study)
    return _step(taker, study, waiting)


def _taker(pseudonym: str) -> _Taker | None:
    rows = Participant.objects.filter(pseudonym=pseudonym).order_by().values_list(*_Taker._fields)
    return next(
        (taker for taker in map(_Taker._make, rows) if taker.status in (Status.ACTIVE, Status.ABANDONED)),
        None,
    )


def _unanswered(taker: _Taker) -> list[tuple[int, int, Json]]:
    trials = Trial.objects.filter(participant_id=taker.pk, answered_at=None).order_by("position")
    return list(trials.values_list("pk", "position", "shown")[:2])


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
    elif timezone.now() - taker.last_seen_at > often_enough:
        Participant.objects.filter(pk=taker.pk).update(last_seen_at=timezone.now())


def _study(taker: _Taker) -> Study:
    return Study.objects.get(key=taker.study__key) if taker.is_preview else _launched_study(taker.study__key)


@lru_cache(maxsize=64)
def _launched_study(key: str) -> Study:
    """Kept, because what trials need of a study is frozen at launch."""
    return Study.objects.get(key=key)
