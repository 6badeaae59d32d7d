"""Waits, time limits and advice that is held back, by the server's clock.

A trial's clock starts when the server first sends it. That moment is stored, so a reload changes nothing.
"""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from annotation.models import Event, OpenTrial, Reply
from annotation.services import events
from annotation.services.rendering import Clock, view_of
from explainee.design.events import EventKind
from explainee.design.screens import Screen
from studies.limits import LONGEST_TIME_MS
from studies.task import Task

# An answer that was given in time can take this long to arrive without any remark.
GRACE_MS = 10_000


class TooEarly(Exception):
    """The wait or the least time is not over."""


@dataclass(frozen=True)
class Timing:
    """One open trial, as far as its time has run."""

    trial_id: int
    screen: Screen
    elapsed_ms: int
    is_simulated: bool
    """Simulated participants do not wait, and they never enter a real study."""

    @property
    def is_over(self) -> bool:
        return bool(self.screen.most_seconds and self.elapsed_ms >= 1000 * self.screen.most_seconds)

    def clock(self) -> Clock:
        """Return what the page is to show now. Advice whose wait is over counts as sent from here on."""
        if not self.screen.holds_back_advice:
            return Clock(self.elapsed_ms, has_advice=True)
        if self.screen.wait_seconds and self.elapsed_ms >= 1000 * self.screen.wait_seconds:
            self.give_advice(self.elapsed_ms)
        was_sent = Event.objects.filter(trial_id=self.trial_id, key=EventKind.ADVICE).exists()
        return Clock(self.elapsed_ms, has_advice=was_sent)

    def give_advice(self, time_ms: int) -> None:
        """Record that the advice is sent. Raises `TooEarly` unless it is due."""
        self._require_waited(self.screen.wait_seconds)
        time_ms = time_ms if self.is_simulated else min(time_ms, self.elapsed_ms)
        events.note(self.trial_id, EventKind.ADVICE, self.screen.condition.advice, time_ms)

    def require_answerable(self) -> None:
        self._require_waited(self.screen.least_seconds)

    def mark_if_over(self, reply: Reply, *, has_blanks: bool) -> None:
        """Mark a trial whose time ran out. A late answer is kept, since its connection may be to blame."""
        if not self.is_over:
            return
        limit_ms = 1000 * (self.screen.most_seconds or 0)
        if has_blanks or any(event["kind"] == EventKind.TIMED_OUT for event in reply.events):
            events.note(self.trial_id, EventKind.TIMED_OUT, time_ms=min(reply.time_ms, limit_ms))
        elif self.elapsed_ms > limit_ms + GRACE_MS:
            events.note(self.trial_id, EventKind.LATE, time_ms=self.elapsed_ms)

    def _require_waited(self, seconds: int) -> None:
        if self.elapsed_ms < 1000 * seconds and not self.is_simulated:
            raise TooEarly


def timing_of(task: Task, trial: OpenTrial) -> Timing | None:
    """Return a trial's timing, if it has any. This starts its clock unless that is running."""
    if not task.is_timed or trial.item_id is None or not (screen := view_of(task, trial).screen).is_timed:
        return None
    started_at = events.note(trial.pk, EventKind.STARTED).received_at
    elapsed_ms = (timezone.now() - started_at) // timedelta(milliseconds=1)
    return Timing(trial.pk, screen, min(max(0, elapsed_ms), LONGEST_TIME_MS), task.study.simulated)
