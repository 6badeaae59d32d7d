"""Starting, cancelling and reviving jobs. `job_runner` is the worker's half."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from celery import current_app
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from studies.models import Corpus, Job, JobFile, Study
from studies.models.job import Queue

if TYPE_CHECKING:
    from studies.services.job_runner import RunningJob

logger = logging.getLogger(__name__)

MOST_INTERRUPTIONS = 3
FIRST_ROWS_KEPT_FOR = timedelta(days=1)

Handler = Callable[["RunningJob"], dict[str, Any] | None]
Completer = Callable[[Job, str, bytes], bytes]


@dataclass(frozen=True)
class JobKind:
    handler: Handler
    queue: Queue
    uses_answers: bool
    outlasts_erasure: Collection[str]
    listed: bool
    completes: Completer | None


JOB_KINDS: dict[str, JobKind] = {}


def handles(
    kind: str,
    *,
    queue: Queue = "long",
    uses_answers: bool = False,
    outlasts_erasure: Collection[str] = (),
    listed: bool = True,
    completes: Completer | None = None,
) -> Callable[[Handler], Handler]:
    """Register a handler. It may run twice, and what it returns becomes the job's result.

    When a participant is erased, a job that `uses_answers` is marked and loses its files, except
    those in `outlasts_erasure`, which must hold nothing about a single person. `completes` turns a
    stored file into its download, for one that is costly and seldom asked for.
    """

    def register(handler: Handler) -> Handler:
        JOB_KINDS[kind] = JobKind(handler, queue, uses_answers, outlasts_erasure, listed, completes)
        return handler

    return register


def download_of(job: Job, name: str) -> bytes:
    """Return one of a job's files as the researcher gets it."""
    kind, stored = JOB_KINDS.get(job.kind), job.read(name)
    return kind.completes(job, name, stored) if kind and kind.completes else stored


@transaction.atomic
def start(
    kind: str,
    title: str,
    *,
    owner: User | None = None,
    study: Study | None = None,
    corpus: Corpus | None = None,
    parent: Job | None = None,
    arguments: Mapping[str, Any] | None = None,
    inputs: Mapping[str, bytes] | None = None,
    key: str | None = None,
    queue: Queue | None = None,
    send: bool = True,
) -> Job:
    """Queue a job. If one with this `key` exists already, that one is returned instead.

    `queue` overrides that of the job's kind. Without `send` no worker is woken, because the caller will
    run the job.
    """
    values: dict[str, Any] = {
        "kind": kind,
        "queue": queue or JOB_KINDS[kind].queue,
        "title": title[:300],
        "owner": owner,
        "study": study,
        "corpus": corpus,
    }
    values |= {"parent": parent, "arguments": dict(arguments or {})}
    job, created = Job.objects.get_or_create(key=key, defaults=values) if key else (Job(**values), True)
    if created:
        job.save()
        for name, content in (inputs or {}).items():
            JobFile.objects.create(job=job, name=name, content=content, is_input=True)
        if send:
            transaction.on_commit(lambda: _send(job.pk, job.queue))
    return job


def cancel(job: Job) -> None:
    """Stop a job and its parts. A running one notices when it next reports progress."""
    pending = Job.objects.filter(Q(pk=job.pk) | Q(parent=job), state__in=Job.PENDING)
    pending.update(state=Job.State.CANCELLED, ended_at=timezone.now())


def retry(job: Job) -> None:
    ended = Job.objects.filter(
        Q(pk=job.pk) | Q(parent=job), state__in=[Job.State.FAILED, Job.State.CANCELLED]
    )
    requeue(ended, interruptions=0)


def requeue(jobs: QuerySet[Job], **changes: Any) -> None:
    for pk, queue in list(jobs.values_list("pk", "queue")):
        # Filtered again: of two callers at once, one queues it.
        fresh = {"progress": 0, "activity": "", "error": "", "ended_at": None, "heard_at": timezone.now()}
        if jobs.filter(pk=pk).update(state=Job.State.QUEUED, **fresh, **changes):
            transaction.on_commit(partial(_send, pk, queue))


def revive() -> None:
    """Rerun the jobs whose worker died, and send again those whose message the broker may have lost."""
    now = timezone.now()
    silent = Job.objects.filter(heard_at__lt=now - timedelta(seconds=settings.JOB_SILENCE_SECONDS))
    orphaned = silent.filter(state=Job.State.RUNNING)
    orphaned.filter(interruptions__gte=MOST_INTERRUPTIONS - 1).update(
        state=Job.State.FAILED,
        ended_at=now,
        error=f"Its worker died {MOST_INTERRUPTIONS} times, perhaps for lack of memory. Close other "
        f"programs, and retry.",
    )
    requeue(orphaned, interruptions=F("interruptions") + 1)
    requeue(silent.filter(state=Job.State.QUEUED))


def forget_first_rows() -> None:
    """They may be about people, and must not outlast the deletion of what was made from them."""
    old = Job.objects.filter(understood__isnull=False, ended_at__lt=timezone.now() - FIRST_ROWS_KEPT_FOR)
    old.update(understood=None)


def _send(pk: int, queue: str) -> None:
    try:
        current_app.send_task("studies.run_job", [pk], queue=queue, retry=False)
    except Exception as error:
        # The row is committed, so `revive` sends it once the broker is back.
        logger.warning("Job %s waits for the broker (%s).", pk, type(error).__name__)
