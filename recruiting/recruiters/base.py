"""What a study needs from a way of recruiting."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from explainee.errors import InputError
from recruiting.recruiters.platform import Payroll, Postings
from studies.limits import MAX_PLATFORM_ID_CHARACTERS
from studies.models import Participant, Recruitment

# What arrives when a platform has not filled in its placeholder, or a script had no value.
UNFILLED = re.compile(r".*[{}\[\]<>].*|%.*%|\$.*|x{3,}|undefined|null|none|nan", re.IGNORECASE)


@dataclass(frozen=True)
class Arrival:
    platform_id: str = ""
    work_id: str = ""
    posting_id: str = ""
    only_looking: bool = False
    """The person has not accepted the task yet, and is shown its description."""


@dataclass(frozen=True)
class Exit:
    """How a participant gets back to their platform. With `fields`, the address takes a form's POST."""

    code: str = ""
    url: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Origins:
    framing: Sequence[str] = ()
    """The sites that may show participants' pages in a frame."""
    submitting: Sequence[str] = ()
    """The sites that those pages may post a form to."""


@dataclass(frozen=True)
class Connection:
    postings: Postings
    payroll: Payroll


class Recruiter(ABC):
    """Receives participants and sends them back. This makes no call to a platform."""

    notice = ""
    """What a researcher must know before launching."""

    def __init__(self, recruitment: Recruitment) -> None:
        self.recruitment = recruitment

    @abstractmethod
    def arrival(self, query: Mapping[str, str]) -> Arrival: ...

    @abstractmethod
    def exit(self, participant: Participant) -> Exit: ...

    def origins(self) -> Origins:
        return Origins()

    @property
    def endpoint(self) -> str:
        """Where the platform is. For one that Explainee never calls, only the way back to it is known."""
        return self.recruitment.completion_url


class PlatformRecruiter(Recruiter):
    """Also offers the places and pays, through the platform's API."""

    takes_return_requests = False
    rejection_length: range
    """The characters that a message to a rejected participant may have."""

    @property
    @abstractmethod
    def endpoint(self) -> str: ...

    @abstractmethod
    def connect(self) -> AbstractContextManager[Connection]: ...


def claimed_id(query: Mapping[str, str], name: str) -> str:
    """An id from a link. An unfilled one counts as none, or everyone who came with it would be one person."""
    values = (value for key, value in query.items() if key.casefold() == name.casefold())
    claimed = next(values, "").strip()
    if len(claimed) > MAX_PLATFORM_ID_CHARACTERS or not claimed.isprintable():
        raise InputError(
            f"The link's {name} must be at most {MAX_PLATFORM_ID_CHARACTERS} printable characters."
        )
    return "" if UNFILLED.fullmatch(claimed) else claimed
