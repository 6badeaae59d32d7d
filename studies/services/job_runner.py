"""The worker's half of a job: claiming it, staying in touch, and storing its end exactly once."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from explainee.errors import InputError
from explainee.files import Source
from studies.models import Job, JobFile
from studies.services.jobs import JOB_KINDS

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 0.5


class JobFailed(Exception):
    """A failure whose message is meant for the researcher, though their input was not at fault."""


class Superseded(Exception):
    """The job was cancelled or given to another worker."""


class RunningJob:
    """What a handler is given."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.arguments: dict[str, Any] = job.arguments
        self._files: dict[str, bytes] = {}
        self._sources: list[Source] = []
        self._writes: list[Callable[[], object]] = []
        self._reported = 0.0

    @property
    def _claim(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, run=self.job.run, state=Job.State.RUNNING)

    @property
    def owner(self) -> User:
        if self.job.owner is None:
            raise InputError("The researcher who started this has been deleted.")
        return self.job.owner

    def inputs(self) -> list[Source]:
        files = self.job.files.filter(is_input=True)
        self._sources = [Source(file.name, bytes(file.content)) for file in files]
        return self._sources

    def progress(self, share: float, activity: str) -> None:
        """An `explainee.progress.Progress` that raises once the job is cancelled."""
        if time.monotonic() - self._reported >= SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            if not self._claim.update(progress=share, activity=activity[:300], heard_at=timezone.now()):
                raise Superseded

    def attach(self, files: Mapping[str, bytes | str]) -> None:
        """Stored if, and when, the job finishes."""
        self._files |= {
            name: data.encode() if isinstance(data, str) else data for name, data in files.items()
        }

    def on_finish(self, write: Callable[[], object]) -> None:
        """Run `write` in the transaction that finishes the job, so that its rows appear exactly once."""
        self._writes.append(write)

    @transaction.atomic
    def _finish(self, result: dict[str, Any]) -> None:
        if self._claim.update(state=Job.State.FINISHED, progress=1, activity="", ended_at=timezone.now()):
            for name, content in self._files.items():
                JobFile.objects.update_or_create(job=self.job, name=name, defaults={"content": content})
            for write in self._writes:
                write()
            # After the writes, which may add the ids of their rows to it.
            Job.objects.filter(pk=self.job.pk).update(result=result, understood=self._understood())

    def _understood(self) -> dict[str, Any] | None:
        return {each.name: asdict(each.understood) for each in self._sources if each.understood.count} or None

    def _fail(self, reason: str) -> None:
        self._claim.update(state=Job.State.FAILED, error=reason, activity="", ended_at=timezone.now())

    @contextmanager
    def _heartbeat(self) -> Iterator[None]:
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(settings.JOB_SILENCE_SECONDS / 6):
                with suppress(DatabaseError, InterfaceError):
                    self._claim.update(heard_at=timezone.now())
                connection.close()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            ended.set()


def run(job_id: int) -> None:
    now = timezone.now()
    with transaction.atomic():
        # A message can arrive twice, and at two workers: one of them claims the job.
        queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
        if not queued.update(state=Job.State.RUNNING, run=F("run") + 1, started_at=now, heard_at=now):
            return
        work = RunningJob(Job.objects.get(pk=job_id))
    try:
        with work._heartbeat():
            if JOB_KINDS[work.job.kind].uses_answers and work.job.study:
                work._claim.update(sample=work.job.study.participants.sample_digest())
            result = JOB_KINDS[work.job.kind].handler(work)
            work._finish({} if result is None else result)
    except Superseded:
        pass
    except (OperationalError, InterfaceError):
        logger.exception("Job %s lost the database. It will be run again.", job_id)
    except (InputError, JobFailed) as error:
        work._fail(str(error))
    except Exception as error:
        logger.exception("Job %s failed.", job_id)
        work._fail(
            f"Unexpected {type(error).__name__}: {str(error)[:500]} (the worker's log has the details)"
        )
