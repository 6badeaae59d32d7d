import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import connection, models
from django.utils import timezone
from typing_extensions import TypedDict

from explainee.design import Role
from explainee.design.events import EventKind
from explainee.design.questions import Answer
from studies.limits import MAX_EVENT_CHARACTERS
from studies.models import Item, Participant


class OpenTrial(NamedTuple):
    """As much of a trial as it takes to show it and to check its answer."""

    pk: int
    position: int
    stage: int
    role: str
    item_id: int | None
    condition: str
    shown: dict[str, Any]
    previous_answered_at: datetime | None
    """When the trial before it was answered. The server sends no trial earlier than that."""


class ReportedEvent(TypedDict):
    key: str
    """Chosen by the browser, and the same in every request that repeats the event."""
    kind: EventKind
    target: str
    value: str
    time_ms: int


class Reply(NamedTuple):
    position: int
    answer: Answer
    time_ms: int
    comment: str = ""
    away_ms: int = 0
    automated: bool = False
    events: Sequence[ReportedEvent] = ()
    """Those of the trial that the server has not acknowledged yet."""


class TrialManager(models.Manager["Trial"]):
    """The methods after `ratings` use raw SQL, because the ORM took half of an answer's CPU time."""

    def ratings(self) -> models.QuerySet["Trial"]:
        """The answered trials that are exported and analysed."""
        return self.filter(role=Role.TASK, answered_at__isnull=False)

    def insert(self, trials: Sequence["Trial"]) -> None:
        values: list[Any] = []
        for trial in trials:
            values += [trial.participant_id, trial.position, trial.stage, str(trial.role), trial.item_id]
            values += [trial.condition, trial.display_index, json.dumps(trial.shown)]
        rows = ", ".join(["(%s, %s, %s, %s, %s, %s, %s, %s, FALSE, '')"] * len(trials))
        with connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO annotation_trial (participant_id, position, stage, role, item_id, condition,"
                f" display_index, shown, automated, comment) VALUES {rows}",
                values,
            )

    def next_two(self, participant_id: int) -> list[OpenTrial]:
        """The participant's first trials without an answer."""
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT id, position, stage, role, item_id, condition, shown,"
                " (SELECT answered_at FROM annotation_trial WHERE participant_id = t.participant_id"
                # The type in brackets makes SQLite's driver return a time, and not a text.
                '  AND position < t.position ORDER BY position DESC LIMIT 1) AS "previous [datetime]"'
                " FROM annotation_trial t"
                " WHERE participant_id = %s AND answered_at IS NULL ORDER BY position LIMIT 2",
                [participant_id],
            )
            rows = cursor.fetchall()
        return [OpenTrial._make([*row, json.loads(shown), previous]) for *row, shown, previous in rows]

    def next_two_at(self, participant_id: int, position: int) -> list[OpenTrial]:
        """Return what `next_two` does. This is faster if the first open trial is at `position`."""
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT id, position, stage, role, item_id, condition, shown, answered_at"
                " FROM annotation_trial WHERE participant_id = %s AND position BETWEEN %s AND %s"
                " ORDER BY position",
                [participant_id, position - 1, position + 1],
            )
            rows = cursor.fetchall()
        # Trials are answered in their order, so all before an answered one are answered too.
        if [row[-1] is None for row in rows] != [False, True, True]:
            return self.next_two(participant_id)
        times = [row[-1] for row in rows]
        return [
            OpenTrial._make([*row, json.loads(shown), previous])
            for (*row, shown, _), previous in zip(rows[1:], times, strict=False)
        ]

    def write_answer(self, trial: OpenTrial, answer: Answer, reply: Reply) -> bool:
        """Says whether it was the first."""
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        with connection.cursor() as cursor:
            # A retry can overtake the request that it repeats: the condition lets one of them write.
            cursor.execute(
                "UPDATE annotation_trial SET answer = %s, time_ms = %s, comment = %s, away_ms = %s,"
                " automated = %s, answered_at = %s WHERE id = %s AND answered_at IS NULL",
                [
                    json.dumps(answer),
                    reply.time_ms,
                    reply.comment,
                    reply.away_ms,
                    reply.automated,
                    now,
                    trial.pk,
                ],
            )
            return cursor.rowcount == 1


class Trial(models.Model):
    """One screen of one participant: exactly what it shows and, once given, its answer."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="trials", db_index=False)
    position = models.PositiveSmallIntegerField()
    stage = models.PositiveSmallIntegerField()
    """An index into the study's stages."""
    role = models.CharField(max_length=20)
    """A `Role`."""
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    """None for a questionnaire, a check and the questions after a block."""
    condition = models.CharField(max_length=40)
    display_index = models.PositiveSmallIntegerField(null=True)
    """For a task trial, how many others came before."""
    shown = models.JSONField()
    """Of the task's `shown_type`."""

    answer = models.JSONField(null=True)
    comment = models.TextField(blank=True)
    time_ms = models.PositiveIntegerField(null=True)
    """From the painting of the stimulus to the answer, by the browser's clock, bounded by the server's."""
    away_ms = models.PositiveIntegerField(null=True)
    """The part of that time in which the tab was hidden."""
    automated = models.BooleanField(default=False)
    """The browser said that a program drives it, or the answer came from no real key or click."""
    answered_at = models.DateTimeField(null=True)

    objects = TrialManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "position"], name="one_trial_a_position")
        ]

    @property
    def is_trap(self) -> bool:
        return self.role == Role.TRAP


class Event(models.Model):
    """Something that happened during a trial. `explainee.design.events` says what each kind holds."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="events", db_index=False)
    key = models.CharField(max_length=50)
    kind = models.CharField(max_length=20)
    target = models.CharField(max_length=MAX_EVENT_CHARACTERS, blank=True)
    value = models.CharField(max_length=MAX_EVENT_CHARACTERS, blank=True)
    time_ms = models.PositiveIntegerField(default=0)
    """From the painting of the stimulus, by the browser's clock, bounded by the server's."""
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trial", "key"], name="one_event_a_key")]
