"""What every installation needs: a folder, a database, a broker, a web server and workers."""

import shutil
import time
from collections.abc import Iterator
from datetime import timedelta

import httpx
import redis
from django.conf import settings
from django.core import checks
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from explainee.home import home
from server.backups.archive import applied_migrations, unknown_to_this_release
from server.doctor.findings import Finding, Verdict
from studies.models import Job
from studies.services import jobs

OK, NOTE, FAULT = Verdict
LEAST_FREE_BYTES = 10**9
SECONDS_FOR_WORKERS = 25


def check_services() -> Iterator[Finding]:
    yield _folder()
    yield (database := _database())
    yield (broker := _broker())
    yield from _security()
    yield (web := _web("Web server", settings.INTERNAL_URL, FAULT if settings.BEHIND_PROXY else NOTE))
    if settings.PUBLIC_URL != settings.INTERNAL_URL:
        # Not a fault, since some networks cannot reach their own public address.
        yield _web("Public address", settings.PUBLIC_URL, NOTE)
    if database.verdict == broker.verdict == web.verdict == OK:
        yield from _workers()


def _folder() -> Finding:
    free = shutil.disk_usage(home()).free
    detail = f"{home()}, with {free / 10**9:.1f} GB free"
    if free < LEAST_FREE_BYTES:
        return Finding(FAULT, "Folder", detail, "Make room: on a full disk no rating can be stored.")
    return Finding(OK, "Folder", detail)


def _database() -> Finding:
    try:
        applied, executor = applied_migrations(), MigrationExecutor(connection)
    except DatabaseError as error:
        hint = "Restore a backup." if connection.vendor == "sqlite" else "Start it, or correct DATABASE_URL."
        return Finding(FAULT, "Database", str(error).strip().partition("\n")[0], hint)
    if not applied:
        return Finding(NOTE, "Database", "It is empty.", "Run explainee serve, or explainee migrate.")
    if unknown_to_this_release(applied):
        return Finding(FAULT, "Database", "A later release has changed it.", "Upgrade Explainee.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return Finding(
            FAULT, "Database", "It is behind this release.", "Make a backup, then run explainee migrate."
        )
    return Finding(OK, "Database", f"{connection.display_name}, up to date")


def _broker() -> Finding:
    if not settings.REDIS_URL:
        if connection.vendor == "sqlite":
            return Finding(OK, "Broker", "Embedded")
        hint = "Set REDIS_URL unless all processes share this folder."
        return Finding(OK, "Broker", "Embedded", hint)
    try:
        with redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5) as client:
            client.ping()
    except redis.RedisError as error:
        return Finding(FAULT, "Broker", str(error), "Start Redis, or correct REDIS_URL.")
    return Finding(OK, "Broker", "Redis")


def _security() -> Iterator[Finding]:
    warnings = checks.run_checks(include_deployment_checks=True, tags=[checks.Tags.security])
    if any(warning.id == "security.W009" for warning in warnings):
        hint = "Between studies, set EXPLAINEE_SECRET_KEY to the output of openssl rand -hex 32."
        yield Finding(FAULT, "Secret key", "It is too short or too regular.", hint)
    if not settings.BEHIND_PROXY:
        hint = "To recruit, put it behind an HTTPS proxy and set EXPLAINEE_PUBLIC_URL to that address."
        yield Finding(NOTE, "HTTPS", f"Off: participants' links begin with {settings.PUBLIC_URL}.", hint)
    elif others := [warning for warning in warnings if warning.id != "security.W009"]:
        yield Finding(
            FAULT, "HTTPS", others[0].msg, "Run manage.py check --deploy for all of Django's warnings."
        )
    else:
        yield Finding(OK, "HTTPS", "Required, with secure cookies")


def _web(subject: str, url: str, if_silent: Verdict) -> Finding:
    try:
        response = httpx.get(f"{url}/health/", timeout=10, trust_env=url.startswith("https"))
    except httpx.HTTPError as error:
        hint = "Start the server, or check its host name, the proxy and its certificate."
        return Finding(if_silent, subject, f"{url} does not answer ({error}).", hint)
    if response.text != "ok\n":
        hint = "Look at the server's log, and check that this address is Explainee's."
        return Finding(FAULT, subject, f"{url}/health/ answers with status {response.status_code}.", hint)
    return Finding(OK, subject, url)


def _workers() -> Iterator[Finding]:
    short, long = (jobs.start(f"probe-{queue}", "Doctor's probe") for queue in ("short", "long"))
    # As if its message had been lost, so that only the scheduler can bring it to a worker.
    lost = jobs.start("probe-short", "Doctor's probe", send=False)
    silence = timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    Job.objects.filter(pk=lost.pk).update(heard_at=timezone.now() - 2 * silence)
    probes = Job.objects.filter(pk__in=[short.pk, long.pk, lost.pk])
    deadline = time.monotonic() + SECONDS_FOR_WORKERS
    try:
        while (waiting := set(probes.exclude(state=Job.State.FINISHED))) and time.monotonic() < deadline:
            time.sleep(0.2)
    finally:
        probes.delete()
    running = Job.objects.filter(state=Job.State.RUNNING, heard_at__gt=timezone.now() - silence)
    for queue, probe in (("short", short), ("long", long)):
        subject = f"{queue.title()} jobs"
        if probe not in waiting:
            yield Finding(OK, subject, "A worker ran one.")
        elif busy := running.filter(queue=queue).count():
            yield Finding(
                NOTE, subject, f"The workers are busy with {busy}.", "If jobs often wait, add a worker."
            )
        else:
            yield Finding(
                FAULT, subject, "No worker took one.", f"Start explainee worker {queue}, or read its log."
            )
    if lost not in waiting:
        yield Finding(OK, "Scheduler", "It sent a lost job again.")
    elif short not in waiting:
        yield Finding(
            FAULT, "Scheduler", "It did not send a lost job again.", "Start explainee beat, or read its log."
        )
