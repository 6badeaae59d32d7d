"""Celery's scheduler, kept in memory: every periodic task is safe to repeat."""

import logging
from typing import Any

from celery import beat

logger = logging.getLogger(__name__)


class Scheduler(beat.Scheduler):
    # Each message takes a producer from the pool. One that is kept can stay broken after a broker's outage.
    producer = None

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            self.apply_async(entry, advance=False)
        except beat.SchedulingError as error:
            logger.warning("%s", error)
