"""Simulated participants who take a study through its real HTTP interface."""

import random
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from datetime import timedelta
from threading import Event
from typing import Any, TypeVar

import httpx
from django.conf import settings
from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError, connection
from django.db.models import F
from django.urls import reverse

from annotation.models import Trial
from annotation.services import frozen, screening, simulation, tokens
from annotation.services.progress import progress_of
from explainee.design import Role
from explainee.design.events import EventKind
from explainee.design.questions import Answer
from explainee.errors import InputError
from explainee.progress import Progress, silent
from recruiting.services import lifecycle
from studies.models import Job, Participant, Study
from studies.services import checks, drafts, jobs, seats
from studies.services.job_runner import RunningJob

AT_ONCE = 8
CARELESS_SHARE = 0.1
MOST_REHEARSED = 1000
USUAL_DROPOUT, MOST_DROPOUT = 0.2, 0.9
PATIENCE_SECONDS = 90

Result = TypeVar("Result")
Sent = dict[tuple[int, int], Answer]
"""Acknowledged answers, by participant and position."""


@dataclass(frozen=True)
class Outcome:
    usable_per_order: dict[str, int]
    ratings_sent: int
    ratings_stored: int
    ratings_altered: int
    """Acknowledged, but missing from the database or different there."""
    participants: dict[str, int]
    simulated: bool = True

    def describe(self) -> str:
        counts = list(self.usable_per_order.values())
        split = f" ({' + '.join(map(str, counts))}, by order of conditions)" if len(counts) > 1 else ""
        return (
            f"{self.participants['arrived']} simulated participants arrived and {self.participants['usable']}"
            f" are usable{split}. They sent {self.ratings_sent:,} ratings;"
            f" {self.ratings_stored:,} are stored, {self.ratings_altered} altered."
        )


def start_rehearsal(study: Study, actor: User, places: int, dropout: float) -> Job:
    """Rehearse a copy, so that the study's own seats and exports stay as they are."""
    checks.require_previewable(study)
    title = f"Rehearsal: {study.title.removeprefix('Rehearsal: ')}"[:120]
    copy = drafts.clone(study, actor, simulated=True, places=places, title=title)
    lifecycle.launch(copy, actor)
    return jobs.start("rehearsal", "Rehearsal", owner=actor, study=copy, arguments={"dropout": dropout})


@jobs.handles("rehearsal")
def rehearse_in_worker(work: RunningJob) -> dict[str, Any]:
    study = Study.objects.get(pk=work.job.study_id or 0)
    outcome = rehearse(study, settings.INTERNAL_URL, work.arguments["dropout"], work.progress)
    work.on_finish(lambda: lifecycle.close(study, work.job.owner))
    return asdict(outcome) | {
        "message": outcome.describe(),
        "url": study.get_absolute_url(),
        "link": "Overview",
    }


def rehearse(study: Study, server: str, dropout: float, progress: Progress = silent) -> Outcome:
    """Send participants until every seat is usable. Some are careless, and `dropout` of them leave midway."""
    if not study.simulated:
        raise ValueError("Simulated participants must not enter a real study.")
    # Whoever an interrupted run left behind will not come back.
    for participant in study.participants.counted().filter(status=Participant.Status.ACTIVE):
        seats.abandon(participant)
    first, sent, stopped = study.participants.count(), Sent(), Event()
    most_arrivals = first + 50 + round(3 * study.places / (1 - dropout))
    visits: set[Future[Sent]] = set()
    number, earlier = first, study.participants.values_list("pk", flat=True).last() or 0
    with ThreadPoolExecutor(AT_ONCE) as pool:
        try:
            while (missing := study.places - _patiently(study.participants.usable().count)) > 0 or visits:
                _patiently(lambda: progress(1 - missing / study.places, f"Places to fill: {missing}"))
                if number >= most_arrivals:
                    raise InputError(
                        "The quality rules exclude even careful simulated participants. Loosen them under "
                        "Settings."
                    )
                while len(visits) < min(AT_ONCE, missing):
                    visits.add(pool.submit(_Visit(study, server, number, dropout, stopped).run))
                    number += 1
                done, visits = wait(visits, timeout=2, return_when=FIRST_COMPLETED)
                for visit in done:
                    sent |= visit.result()
        finally:
            stopped.set()
    return _patiently(lambda: _outcome(study, sent, earlier))


def _outcome(study: Study, sent: Sent, earlier: int) -> Outcome:
    own = study.participants.counted().filter(pk__gt=earlier)
    ratings = Trial.objects.ratings().filter(participant__in=own)
    stored = {
        (who, position): answer
        for who, position, answer in ratings.values_list("participant", "position", "answer")
    }
    altered = sum(stored.get(key) != answer for key, answer in sent.items())
    progress = progress_of(study)
    return Outcome(progress.usable_per_order, len(sent), len(stored), altered, progress.funnel)


class _Visit:
    """One simulated participant. They act over HTTP, and look at the database in place of a screen."""

    def __init__(self, study: Study, server: str, number: int, dropout: float, stopped: Event) -> None:
        self.study, self.server, self.number, self.stopped = study, server, number, stopped
        rng = random.Random(f"{study.seed}/{number}")
        self.careful = rng.random() >= CARELESS_SHARE
        self.share_answered = rng.random() if rng.random() < dropout else 1

    def run(self) -> Sent:
        # A worker reaches the web server from behind the proxy that would have said this.
        headers = {"X-Forwarded-Proto": "https"}
        secure = self.server.startswith("https")
        try:
            with httpx.Client(
                base_url=self.server, headers=headers, timeout=60, trust_env=secure, verify=secure
            ) as self.http:
                return self._take_part()
        finally:
            connection.close()

    def _take_part(self) -> Sent:
        # With an id, a repeated arrival is the same participant.
        arrival = self._request(
            "GET", reverse("join", args=[self.study.key]), params={"id": f"simulated-{self.number}"}
        )
        if not (page := arrival.headers.get("Location")):
            return {}
        token = page.strip("/").rpartition("/")[2]
        own = Participant.objects.filter(pseudonym=tokens.pseudonym_in(token) or "")
        participant = _patiently(own.select_related("study").get)
        self._request("GET", page)
        self._request("POST", page, data={"step": "agree", "version": 1})
        if self.study.stages.screening.is_on:
            digits = screening.plate_digits(participant)
            self._request("POST", page, data={"step": "screen", "width": 2000, "digit": digits})
        self._read_instructions(page, 0)
        pages_read = 1
        trials = _patiently(lambda: list(participant.trials.order_by("position")))
        way = _patiently(lambda: frozen.launched_task(self.study.key).itinerary(own.get().order))
        replies, sent = simulation.replies(self.study, trials, self.number, careful=self.careful), Sent()
        for trial, reply in list(zip(trials, replies, strict=True))[: int(self.share_answered * len(trials))]:
            while pages_read < way.pages_before(trial.stage):
                self._read_instructions(page, pages_read)
                pages_read += 1
            for event in (each for each in reply.events if each["kind"] == EventKind.ADVICE):
                asking = {"position": trial.position, "time_ms": event["time_ms"]}
                self._request("POST", reverse("advice", args=[token]), json=asking)
            step = self._request("POST", reverse("answers", args=[token]), json=reply._asdict()).json()
            was_last_attempt = trial.role == Role.CHECK and step["position"] is None
            if was_last_attempt and _patiently(own.get).failed_a_check:
                break
            if trial.role == Role.TASK:
                sent[participant.pk, trial.position] = reply.answer
        # Nobody waits for simulated time: their clock is set back instead.
        took = timedelta(milliseconds=sum(reply.time_ms for reply in replies))
        silence = timedelta(minutes=self.study.idle_minutes)
        _patiently(
            lambda: own.update(
                arrived_at=participant.arrived_at - took, last_seen_at=F("last_seen_at") - silence
            )
        )
        return sent

    def _read_instructions(self, address: str, page: int) -> None:
        self._request("POST", address, data={"step": "start", "page": page})
        self._request("GET", address)

    def _request(self, method: str, address: str, **content: Any) -> httpx.Response:
        def attempt() -> httpx.Response:
            if self.stopped.is_set():
                raise InterruptedError
            response = self.http.request(method, address, **content)
            if response.is_server_error or response.status_code == 429:
                response.raise_for_status()
            if response.is_client_error:
                raise InputError(
                    f"{self.server} refused a simulated participant with status {response.status_code}."
                )
            return response

        try:
            return _patiently(attempt)
        except httpx.HTTPError as error:
            raise InputError(
                f"{self.server} did not answer for {PATIENCE_SECONDS} seconds. Run `explainee doctor`."
            ) from error


def _patiently(action: Callable[[], Result]) -> Result:
    """Try again through an outage, as the participant's page does."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return action()
        except (httpx.HTTPError, OperationalError, InterfaceError):
            if time.monotonic() > deadline:
                raise
            connection.close()
            time.sleep(0.5)
