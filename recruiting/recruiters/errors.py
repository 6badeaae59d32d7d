"""The three ways a call to a platform fails. They differ in what may be done next."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

Result = TypeVar("Result")
ATTEMPTS = 4


class PlatformError(Exception):
    """The message is safe to store and to show: it holds no credentials."""


class Refused(PlatformError):
    """The platform said no. Nothing happened, and asking again will not help until something changes."""


class Busy(PlatformError):
    """The call was throttled or never connected. Nothing happened, and it may be repeated."""


class OutcomeUnknown(PlatformError):
    """A timeout or a server error: the call may or may not have taken effect."""


def redact(message: str, secrets: Iterable[str]) -> str:
    for secret in filter(None, secrets):
        message = message.replace(secret, "[hidden]")
    return message[:600]


def with_backoff(call: Callable[[], Result], *, read_only: bool, first_pause: float) -> Result:
    """Repeat a failed call only where that cannot do anything twice."""
    harmless = (Busy, OutcomeUnknown) if read_only else (Busy,)
    for attempt in range(ATTEMPTS - 1):
        try:
            return call()
        except harmless:
            time.sleep(first_pause * 2**attempt)
    return call()
