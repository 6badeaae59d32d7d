"""Prolific's real replies beside what Explainee assumes of them. Nothing is published, approved or paid."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal, cast

from pydantic import BaseModel, ValidationError, field_validator

from recruiting.recruiters.errors import PlatformError, Refused
from recruiting.recruiters.platform import Offer
from recruiting.recruiters.prolific.client import NotFound
from recruiting.recruiters.prolific.payroll import STATUSES
from recruiting.recruiters.prolific.postings import ProlificPostings
from recruiting.recruiters.prolific.recruiter import ProlificRecruiter
from server.doctor.findings import Finding, Verdict
from studies.models import Recruitment
from studies.models.recruitment import new_outcome_codes

REWARD, PLACES = 150, 2
FILTERS = (
    *("current-country-of-residence", "fluent-languages", "age", "approval_rate", "approval_numbers"),
    *("previous_studies_blocklist", "custom_blocklist"),
)
DIFFERS = "Prolific's reply differs from what Explainee assumes. Do not launch until that is mended."


class Balance(BaseModel):
    available_balance: float
    currency_code: Literal["GBP", "USD"]


class Cost(BaseModel):
    total_cost: float

    @field_validator("total_cost")
    @classmethod
    def _is_in_minor_units(cls, total: float) -> float:
        if not REWARD * PLACES <= total <= 2 * REWARD * PLACES:
            raise ValueError(f"{total:g} is not {PLACES} rewards of {REWARD} with fees")
        return total


class Filter(BaseModel):
    filter_id: str


class Filters(BaseModel):
    results: list[Filter]

    @field_validator("results")
    @classmethod
    def _has_ours(cls, filters: list[Filter]) -> list[Filter]:
        if lacking := set(FILTERS) - {each.filter_id for each in filters}:
            raise ValueError(f"no filter named {', '.join(sorted(lacking))}")
        return filters


class ListedStudy(BaseModel):
    id: str
    status: str
    internal_name: str | None


class Studies(BaseModel):
    results: list[ListedStudy]


class Draft(BaseModel):
    status: Literal["UNPUBLISHED"]
    reward: Literal[150]
    total_available_places: Literal[2]
    internal_name: str


class Work(BaseModel):
    id: str
    status: str
    completed_at: str | None = None

    @field_validator("status")
    @classmethod
    def _is_known(cls, status: str) -> str:
        if status not in STATUSES:
            raise ValueError(f"{status!r} is a status that Explainee does not know")
        return status


class ListedWork(Work):
    participant_id: str


class Submissions(BaseModel):
    results: list[ListedWork]


class WorkDetail(Work):
    participant: str
    study_id: str
    bonus_payments: list[float] | None


def check_prolific() -> Iterator[Finding]:
    try:
        with ProlificRecruiter(Recruitment()).connect() as connection:
            postings = cast(ProlificPostings, connection.postings)
            yield from _read_only(postings)
            yield from _draft(postings)
    except PlatformError as error:
        yield Finding(Verdict.FAULT, "Prolific", str(error))


def _read_only(postings: ProlificPostings) -> Iterator[Finding]:
    client, workspace = postings.client, postings.workspace
    order = {"reward": REWARD, "total_available_places": PLACES}
    yield _check("Balance", partial(client.get, f"workspaces/{workspace}/balance/"), Balance)[0]
    yield _check("Project", postings.project_id)[0]
    yield _check("Price", partial(client.ask, "POST", "study-cost-calculator/", json=order), Cost)[0]
    yield _check("Filters", partial(client.get, "filters/", workspace_id=workspace), Filters)[0]
    finding, studies = _check("Studies", partial(client.get, "studies/", page=1, page_size=100), Studies)
    yield finding
    published = [study.id for study in studies.results if study.status != "UNPUBLISHED"] if studies else []
    for study in published[:5]:
        finding, works = _check("Submissions", partial(client.get, "submissions/", study=study), Submissions)
        if works is None or works.results:
            yield finding
            if works:
                yield _check(
                    "A submission", partial(client.get, f"submissions/{works.results[0].id}/"), WorkDetail
                )[0]
            return
    yield Finding(
        Verdict.NOTE, "Submissions", "Not checked: the account has none. Run this again after a pilot."
    )


def _draft(postings: ProlificPostings) -> Iterator[Finding]:
    token = f"explainee-doctor-{secrets.token_hex(8)}"
    offer = Offer(
        key=token,
        title="Explainee's check, never published",
        description="This draft can be deleted.",
        url="https://example.org/study",
        reward=REWARD,
        minutes=10,
        allowed_minutes=60,
        codes=new_outcome_codes(),
    )
    draft_id = None
    try:
        try:
            draft_id = postings.create(
                replace(offer, screen_out_reward=15, screen_out_slots=1), token, PLACES
            )
            yield Finding(Verdict.OK, "Screen-outs", "Prolific pays them by itself.")
        except Refused as refusal:
            draft_id = postings.create(offer, token, PLACES)
            yield Finding(Verdict.NOTE, "Screen-outs", str(refusal), "You will confirm them as bonuses.")
        yield _check("Draft", partial(postings.client.get, f"studies/{draft_id}/"), Draft)[0]
        yield _check("Finding it", partial(_find, postings, token, draft_id))[0]
    except (KeyError, TypeError) as error:
        yield Finding(Verdict.FAULT, "Draft", f"The reply lacks {error}.", DIFFERS)
    finally:
        # Also a draft whose reply was lost.
        deletion = _check("Deleting it", partial(_delete, postings, token, draft_id))[0]
    yield (
        deletion
        if deletion.verdict == Verdict.OK
        else replace(deletion, hint=f"Delete “{offer.title}” on Prolific.")
    )


def _find(postings: ProlificPostings, token: str, draft_id: str) -> None:
    if postings.find(token) != draft_id:
        raise Refused("The list of studies lacks the draft, so a lost reply could lead to a second one.")


def _delete(postings: ProlificPostings, token: str, draft_id: str | None) -> None:
    if draft_id := draft_id or postings.find(token):
        postings.client.send("DELETE", f"studies/{draft_id}/")
        try:
            postings.inspect(draft_id)
        except NotFound:
            return
        raise Refused("The draft is still there.")


def _check(
    subject: str, call: Callable[[], Any], shape: type[BaseModel] | None = None
) -> tuple[Finding, Any]:
    """The finding, and the reply if it has the expected shape."""
    try:
        reply = call()
        checked = shape.model_validate(reply) if shape else reply
    except PlatformError as error:
        return Finding(Verdict.FAULT, subject, str(error)), None
    except ValidationError as error:
        fields = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3]]
        return Finding(Verdict.FAULT, subject, "; ".join(fields), DIFFERS), None
    except (KeyError, TypeError) as error:
        return Finding(Verdict.FAULT, subject, f"The reply lacks {error}.", DIFFERS), None
    return Finding(Verdict.OK, subject, "As Explainee assumes."), checked
