"""The researcher's half of a recruiter: offering places and paying for work.

Every method may raise a `PlatformError`. Amounts are minor units.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum


class Availability(StrEnum):
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    STOPPED = "stopped"


class WorkStatus(StrEnum):
    WORKING = "working"
    SUBMITTED = "submitted"
    APPROVED = "approved"
    REJECTED = "rejected"
    RETURNED = "returned"
    TIMED_OUT = "timed_out"
    SCREENED_OUT = "screened_out"
    OTHER = "other"


class Ground(StrEnum):
    """The reasons for which work may be rejected."""

    NO_DATA = "no_data"
    FAILED_CHECKS = "failed_checks"
    TOO_FAST = "too_fast"
    LOW_EFFORT = "low_effort"


@dataclass(frozen=True)
class Audience:
    """Who may take part. A platform uses the fields that it supports."""

    countries: Sequence[str] = ()
    languages: Sequence[str] = ()
    min_approval_rate: int | None = None
    min_approved_tasks: int | None = None
    min_age: int | None = None
    max_age: int | None = None
    desktop_only: bool = True
    blocked_workers: Collection[str] = ()
    blocked_postings: Collection[str] = ()


@dataclass(frozen=True)
class Offer:
    """What participants are offered. `key` is ours, and the same for all postings of a study."""

    key: str
    title: str
    description: str
    url: str
    reward: int
    minutes: int
    allowed_minutes: int
    audience: Audience = Audience()
    codes: Mapping[str, str] = field(default_factory=dict)
    screen_out_reward: int = 0
    screen_out_slots: int = 0
    """How many of those who are screened out the platform is to pay by itself."""
    keywords: str = ""
    lifetime: timedelta = timedelta(days=7)
    auto_approval: timedelta = timedelta(days=7)


@dataclass(frozen=True)
class Funds:
    amount: int
    currency: str


@dataclass(frozen=True)
class Listing:
    """A posting as the platform has it now."""

    places: int
    availability: Availability
    url: str = ""
    """Where it sends people, if the platform says."""
    screen_out_slots: int = 0


@dataclass(frozen=True)
class Work:
    """One person's attempt at one place: an assignment on MTurk, a submission on Prolific."""

    id: str
    posting_id: str
    worker_id: str
    status: WorkStatus
    code: str = ""
    submitted_at: datetime | None = None
    return_requested: bool = False


@dataclass(frozen=True)
class Bonus:
    work: Work
    amount: int
    reason: str
    token: str


class Postings(ABC):
    """Offers places. Every method is safe to repeat, provided `find` precedes a repeated `create`."""

    most_places: int | None = None
    rejection_frees_place: bool
    pauses_when_a_full_posting_loses_work = False
    reopens_only_with_more_places = False
    can_limit_concurrency = False

    @abstractmethod
    def funds(self) -> Funds: ...

    @abstractmethod
    def cost(self, reward: int, places: int) -> int:
        """Rewards, fees and tax together."""

    @abstractmethod
    def check(self, offer: Offer) -> None:
        """Raise `Refused` if the platform would not take this offer. Changes nothing."""

    @abstractmethod
    def create(self, offer: Offer, token: str, places: int) -> str:
        """Return the id of a new posting, which may still be a draft."""

    @abstractmethod
    def find(self, token: str) -> str | None:
        """The id of the posting that an earlier `create` made, if it did."""

    @abstractmethod
    def inspect(self, posting_id: str) -> Listing: ...

    @abstractmethod
    def raise_places(self, posting_id: str, current: int, total: int) -> None: ...

    @abstractmethod
    def set_availability(self, offer: Offer, posting_id: str, wanted: Availability) -> None: ...

    def limit_concurrency(self, posting_id: str, most: int) -> None:
        """Let at most so many people work at once, or any number for 0."""
        raise NotImplementedError

    def raise_screen_out_slots(self, offer: Offer, posting_id: str, total: int) -> None:
        raise NotImplementedError

    def keep_out(self, offer: Offer, worker_ids: Collection[str]) -> None:  # noqa: B027
        """Bar more people from a live offer, where the platform allows that."""


class Payroll(ABC):
    """Reviews and pays. Nothing here retries a call that may have moved money."""

    # How long the platform recognises a bonus's token and refuses to pay it again.
    token_memory = timedelta(0)
    pays_bonuses_at_once: bool

    @abstractmethod
    def all_work(self, posting_id: str) -> list[Work]: ...

    @abstractmethod
    def work(self, work_id: str) -> Work: ...

    @abstractmethod
    def approve(self, work: Work) -> None:
        """Pay the reward, overriding a rejection if there was one."""

    @abstractmethod
    def reject(self, work: Work, ground: Ground, message: str) -> None: ...

    def request_return(self, work: Work, message: str) -> None:
        raise NotImplementedError

    @abstractmethod
    def bonuses_received(self, work_id: str) -> list[int]: ...

    @abstractmethod
    def prepare_bonus(self, bonus: Bonus) -> tuple[str, int]:
        """Return the reference for `send_bonus` and the exact fee. Pays nothing."""

    @abstractmethod
    def send_bonus(self, bonus: Bonus, reference: str) -> None: ...
