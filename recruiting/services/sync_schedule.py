"""When a study is next compared with its platform, and by whom."""

import logging
import time
from datetime import datetime, timedelta

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from studies.models import Recruitment, Study

logger = logging.getLogger(__name__)

LONGEST_TURN_SECONDS = 60
WATCHED_AFTER_CLOSING = timedelta(days=31)


class TurnOver(Exception):
    """The rest of the work is left to the next synchronisation."""


def patience() -> timedelta:
    """A worker that has been silent for this long has died: no call, with its repeats, lasts longer."""
    return timedelta(seconds=5 * settings.PLATFORM_TIMEOUT_SECONDS + 10 * settings.PLATFORM_RETRY_SECONDS)


def request_sync(study: Study) -> None:
    now = timezone.now()
    if Recruitment.objects.filter(study=study).update(next_sync_at=now, changed_at=now):
        transaction.on_commit(lambda: wake_worker(study.pk))


def wake_worker(study_id: int) -> None:
    try:
        current_app.send_task("studies.synchronise", [study_id], retry=False, expires=60)
    except Exception:
        # The row says that the study is due, so the scheduler will ask again.
        logger.warning("The broker could not be reached.")


def due() -> QuerySet[Recruitment]:
    now = timezone.now()
    unclaimed = Q(sync_heard_at=None) | Q(sync_heard_at__lt=now - patience())
    return Recruitment.objects.filter(unclaimed, next_sync_at__lte=now)


class Turn:
    """One worker's claim to a study. It saves repeated work; payments are safe without it."""

    def __init__(self, study_id: int, heard_at: datetime) -> None:
        self._study_id, self._heard_at = study_id, heard_at
        self._started = time.monotonic()

    @classmethod
    def claim(cls, study_id: int) -> "Turn | None":
        now = timezone.now()
        # The scheduler and a researcher's click may both ask: one update wins.
        following = now + timedelta(seconds=settings.PLATFORM_SYNC_SECONDS)
        won = due().filter(study_id=study_id).update(sync_heard_at=now, next_sync_at=following)
        return cls(study_id, now) if won else None

    def keep(self) -> None:
        now = timezone.now()
        if not self._held().update(sync_heard_at=now):
            raise TurnOver
        self._heard_at = now

    def give_way_if_long(self) -> None:
        """Let other tasks, and a pause of this study, in between a long run of payments."""
        self.keep()
        if time.monotonic() - self._started > LONGEST_TURN_SECONDS:
            self._held().update(next_sync_at=timezone.now())
            raise TurnOver

    def end(self, problems: list[str]) -> None:
        now = timezone.now()
        closed = self._held().filter(study__state=Study.State.CLOSED)
        closed.filter(changed_at__lt=now - timedelta(days=1)).update(next_sync_at=now + timedelta(hours=1))
        closed.filter(changed_at__lt=now - WATCHED_AFTER_CLOSING).update(next_sync_at=None)
        self._held().update(sync_heard_at=None, synced_at=now, sync_problems=problems)

    def _held(self) -> QuerySet[Recruitment]:
        return Recruitment.objects.filter(study_id=self._study_id, sync_heard_at=self._heard_at)
