import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from django.conf import settings

from recruiting.recruiters.base import Arrival, Connection, Exit, Origins, PlatformRecruiter, claimed_id
from recruiting.recruiters.mturk.client import MTurkClient
from recruiting.recruiters.mturk.payroll import MTurkPayroll
from recruiting.recruiters.mturk.postings import MTurkPostings
from studies.models import Participant, Submission

NOT_ACCEPTED = "ASSIGNMENT_ID_NOT_AVAILABLE"


def has_mturk_credentials() -> bool:
    return all(os.environ.get(name, "").strip() for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))


class MTurkRecruiter(PlatformRecruiter):
    rejection_length = range(1, 1025)
    notice = (
        "Amazon closed Mechanical Turk on 30 September 2026, so it recruits nobody. This route is tested "
        "against the last published contract only. For a live study, use Prolific."
    )

    def arrival(self, query: Mapping[str, str]) -> Arrival:
        assignment = claimed_id(query, "assignmentId")
        if assignment in ("", NOT_ACCEPTED):
            return Arrival(only_looking=True)
        return Arrival(claimed_id(query, "workerId"), assignment, claimed_id(query, "hitId"))

    def exit(self, participant: Participant) -> Exit:
        if not participant.finished_at:
            return Exit()
        code = participant.completion_code
        # Someone who has submitted may have accepted another HIT of the batch. That one earns nothing.
        if Submission.objects.filter(participant=participant).exclude(posting=None).exists():
            return Exit(code)
        # The link's turkSubmitTo is ignored: anyone can write one.
        address = f"{settings.MTURK_SUBMIT_ORIGIN}/mturk/externalSubmit"
        return Exit(code, address, {"assignmentId": participant.work_id, "code": code})

    def origins(self) -> Origins:
        # A browser checks the redirects after a form's POST too, and MTurk's lead to its workers' site.
        sites = list(dict.fromkeys([settings.MTURK_SUBMIT_ORIGIN, *settings.MTURK_FRAME_ORIGINS]))
        return Origins(framing=sites, submitting=sites)

    @property
    def endpoint(self) -> str:
        return settings.MTURK_ENDPOINT

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        # Given outright, so that boto3 searches neither files nor a metadata service for other credentials.
        client = MTurkClient(
            endpoint=self.endpoint,
            access_key=os.environ.get("AWS_ACCESS_KEY_ID", "").strip(),
            secret_key=os.environ.get("AWS_SECRET_ACCESS_KEY", "").strip(),
            session_token=os.environ.get("AWS_SESSION_TOKEN", "").strip(),
            timeout=settings.PLATFORM_TIMEOUT_SECONDS,
            first_pause=settings.PLATFORM_RETRY_SECONDS,
        )
        with closing(client):
            yield Connection(MTurkPostings(client), MTurkPayroll(client))
