"""Storing what happened during a trial. An event can arrive any number of times, and is stored once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import Count

from annotation.models import Event, ReportedEvent, Trial
from explainee.design.events import EventKind
from studies.limits import MAX_EVENT_CHARACTERS, MAX_EVENTS_PER_TRIAL
from studies.models import Study

FROM_THE_SERVER = (EventKind.STARTED, EventKind.ADVICE, EventKind.TIMED_OUT, EventKind.LATE)
"""A browser's report of one of these is not stored, because the server's own clock decides them."""
ONCE_A_TRIAL = (*FROM_THE_SERVER, EventKind.DISPLAY_FAILED, EventKind.TOO_MANY)
"""These mark a trial, so they are stored also when it has reached its limit."""
MOST_FAILURES_TOLD = 3


def note(trial_id: int, kind: EventKind, target: str = "", time_ms: int = 0) -> Event:
    """Return a trial's one event of a kind that the server records. It is stored unless it is there."""
    if found := Event.objects.filter(trial_id=trial_id, key=kind).first():
        return found
    event = Event(trial_id=trial_id, key=kind, kind=kind, target=target, time_ms=time_ms)
    _store(trial_id, [event])
    # Another tab may have been first. After a withdrawal, nothing was stored.
    return Event.objects.filter(trial_id=trial_id, key=kind).first() or event


def store_reported(trial_id: int, reported: Sequence[ReportedEvent], latest_ms: int) -> None:
    """Store a browser's events. None can have happened later than `latest_ms` into the trial."""

    def storable(text: str) -> str:
        # PostgreSQL cannot hold the null character. Refusing a text would also refuse the trial's answer.
        return text.replace("\0", "")[:MAX_EVENT_CHARACTERS]

    events = [
        Event(
            trial_id=trial_id,
            key=each["kind"] if each["kind"] in ONCE_A_TRIAL else f"browser {storable(each['key'])[:40]}",
            kind=each["kind"],
            target=storable(each["target"]),
            value=storable(each["value"]),
            time_ms=max(0, min(each["time_ms"], latest_ms)),
        )
        for each in reported
        if each["kind"] not in FROM_THE_SERVER
    ]
    _store(trial_id, events)


@transaction.atomic
def _store(trial_id: int, events: Sequence[Event]) -> None:
    # The lock keeps two requests from passing the limit together, and a withdrawal from missing an event.
    if not Trial.objects.select_for_update().filter(pk=trial_id).values_list("pk"):
        return
    keys, new = set(Event.objects.filter(trial_id=trial_id).values_list("key", flat=True)), []
    for event in events:
        if event.key not in keys and len(keys) >= MAX_EVENTS_PER_TRIAL and event.kind not in ONCE_A_TRIAL:
            kind = EventKind.TOO_MANY
            event = Event(trial_id=trial_id, key=kind, kind=kind, time_ms=event.time_ms)
        if event.key not in keys:
            keys.add(event.key)
            new.append(event)
    Event.objects.bulk_create(new)


def kinds_by_trial(participant_ids: Iterable[int]) -> Mapping[int, set[str]]:
    """Return which kinds of event each of these participants' trials has."""
    kinds = defaultdict(set)
    events = Event.objects.filter(trial__participant__in=list(participant_ids))
    for trial_id, kind in events.values_list("trial_id", "kind").distinct():
        kinds[trial_id].add(kind)
    return kinds


def display_failures(study: Study) -> tuple[int, list[str]]:
    """Return in how many trials an own display has failed, and the commonest reasons."""
    if not study.own_displays:
        return 0, []
    failed = Event.objects.filter(trial__participant__study=study, kind=EventKind.DISPLAY_FAILED)
    counts = Counter(dict(failed.values_list("value").annotate(count=Count("pk"))))
    return counts.total(), [reason for reason, _ in counts.most_common(MOST_FAILURES_TOLD)]
