"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and what is being done. It may raise to stop the work."""


def silent(share: float, activity: str) -> None:
    """For callers that do not watch."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that takes the whole work from `start` to `end`."""
    return lambda share, activity: progress(start + share * (end - start), activity)
