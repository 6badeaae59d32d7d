"""What a trial can record beside its answer."""

from enum import StrEnum


class EventKind(StrEnum):
    STARTED = "started"
    """The server first sent a trial with a clock. It is the only kind that is not exported."""
    ADVICE = "advice"
    ENLARGED = "enlarged"
    FOLLOWED = "followed"
    CHANGED = "changed"
    COPIED = "copied"
    PASTED = "pasted"
    AWAY = "away"
    RELOADED = "reloaded"
    DISPLAY = "display"
    DISPLAY_FAILED = "display_failed"
    TIMED_OUT = "timed_out"
    LATE = "late"
    TOO_MANY = "too_many"


MEANINGS = {
    EventKind.ADVICE: "Advice that was held back was sent, on request or after a wait as the target says.",
    EventKind.ENLARGED: "A picture was enlarged. The target says which.",
    EventKind.FOLLOWED: "A link was followed. The target is its address.",
    EventKind.CHANGED: "A choice or a slider was changed. The target is the question, and the value has the "
    "old and the new answer.",
    EventKind.COPIED: "Text of the screen was copied. The value is its number of characters.",
    EventKind.PASTED: "Text from outside the page was pasted into an answer. The target is the question, and "
    "the value is the number of characters.",
    EventKind.AWAY: "The participant came back to the tab. The value is the milliseconds that it was hidden.",
    EventKind.RELOADED: "The page was loaded again.",
    EventKind.DISPLAY: "The own display reported an event. The target is its name, and the value is JSON.",
    EventKind.DISPLAY_FAILED: "The own display failed. The value says why.",
    EventKind.TIMED_OUT: "The greatest time ran out.",
    EventKind.LATE: "The answer arrived well after the greatest time, and was kept.",
    EventKind.TOO_MANY: "The screen reached its limit of events, so later ones are missing.",
}
"""For the codebook."""
