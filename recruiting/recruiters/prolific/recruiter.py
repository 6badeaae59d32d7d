import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from django.conf import settings

from recruiting.recruiters.base import Arrival, Connection, Exit, PlatformRecruiter, claimed_id
from recruiting.recruiters.prolific.client import ProlificClient
from recruiting.recruiters.prolific.payroll import ProlificPayroll
from recruiting.recruiters.prolific.postings import ProlificPostings
from studies.models import Participant


def prolific_arrival(query: Mapping[str, str]) -> Arrival:
    return Arrival(
        claimed_id(query, "PROLIFIC_PID"), claimed_id(query, "SESSION_ID"), claimed_id(query, "STUDY_ID")
    )


class ProlificRecruiter(PlatformRecruiter):
    takes_return_requests = True
    rejection_length = range(100, 2001)
    notice = "Prolific has no sandbox: launching publishes the study and reserves real money."

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        return prolific_arrival(query)

    def exit(self, participant: Participant) -> Exit:
        codes = self.recruitment.outcome_codes
        if participant.finished_at:
            code = codes["completed"]
        elif participant.screened_out_at:
            code = codes["screened_out"]
        else:
            # Whoever withdraws before the end has taken back their consent.
            code = codes.get(participant.status, codes["declined"])
        return Exit(code, f"{settings.PROLIFIC_COMPLETION_URL}?cc={code}")

    @property
    def endpoint(self) -> str:
        return settings.PROLIFIC_ENDPOINT

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        client = ProlificClient(
            endpoint=self.endpoint,
            token=os.environ.get("PROLIFIC_API_TOKEN", "").strip(),
            timeout=settings.PLATFORM_TIMEOUT_SECONDS,
            first_pause=settings.PLATFORM_RETRY_SECONDS,
        )
        with closing(client):
            postings = ProlificPostings(client, settings.PROLIFIC_WORKSPACE_ID, settings.PROLIFIC_PROJECT_ID)
            yield Connection(postings, ProlificPayroll(client))
