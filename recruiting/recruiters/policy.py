"""When work may be rejected, and what counts as fair pay. These are Prolific's rules, applied everywhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from recruiting.recruiters.platform import Ground

LEAST_HOURLY_PAY = {"GBP": 600, "USD": 800}
# A minute at the least hourly pay.
LEAST_SCREEN_OUT_PAY = {"GBP": 10, "USD": 14}
RECOMMENDED_HOURLY_PAY = {"GBP": 900, "USD": 1200}


@dataclass(frozen=True)
class Conduct:
    """What our own records say of the person behind a submission."""

    finished: bool = False
    sent_away: bool = False
    failed_checks: int = 0
    seconds: float | None = None


def hourly_pay(reward: int, seconds: float) -> int:
    return int(reward * 3600 / max(seconds, 1))


def fastest_plausible(durations: Sequence[float]) -> float:
    """Three standard deviations below the mean time."""
    return fmean(durations) - 3 * stdev(durations) if len(durations) > 1 else 0


def objection(ground: Ground, conduct: Conduct, *, minutes: int, fastest: float) -> str | None:
    """Why this work may not be rejected on this ground, if it may not."""
    if conduct.sent_away:
        return "they declined, withdrew or were not admitted, which is no ground for a rejection"
    if ground == Ground.NO_DATA and conduct.finished:
        return "all their answers are stored"
    if ground == Ground.FAILED_CHECKS and conduct.failed_checks < (needed := 2 if minutes >= 5 else 1):
        return f"they failed {conduct.failed_checks} attention check(s), and a study this long needs {needed}"
    if ground == Ground.TOO_FAST and (conduct.seconds is None or conduct.seconds >= fastest):
        return "their time is not three standard deviations below the mean"
    return None
