"""A throw-away `explainee serve` on loopback, and what it costs. Import this before any model."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django
import psutil

from tests.support.services import Postgres

# These settings keep away from the developer's own installation and credentials.
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

DATABASES = ("SQLite", "PostgreSQL")


@contextmanager
def scratch(database: str) -> Iterator[tuple[Path, Postgres | None]]:
    """A folder and, if asked for, a PostgreSQL that writes each commit through to the disk."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        yield folder, stack.enter_context(Postgres(durable=True)) if database == "PostgreSQL" else None


@contextmanager
def explainee_on(database: str) -> Iterator[Any]:
    """A `tests.support.live.Server`, at whose database the ORM points, with its workers up."""
    from rest_framework.authtoken.models import Token

    from studies.services import jobs
    from tests.support.live import attached, running_server

    with scratch(database) as (folder, postgres), running_server(folder, postgres=postgres) as server:
        with attached(server):
            server.headers = {"Authorization": f"Token {Token.objects.create(user=server.researcher).key}"}
            server.pids = [server.process.pid, *([postgres.process.pid] if postgres else [])]
            for queue in ("short", "long"):
                server.wait_for(jobs.start(f"probe-{queue}", "Probe"))
            yield server
        if errors := server.log.read_text().partition("Stop with Ctrl-C.\n")[2]:
            raise SystemExit(f"The server complained:\n{errors}")


def scripted_study(server: Any, places: int, items: int = 150) -> Any:
    """A script cannot read the traps, so they exclude nobody."""
    return server.make_study(places=places, items=items, simulated=True, max_failed_traps=3)


def stored_ratings(study: Any) -> int:
    from annotation.models import Trial

    answered = Trial.objects.filter(participant__study=study, answered_at__isnull=False)
    return answered.filter(display_index__isnull=False).count()


def cpu_seconds(pids: list[int]) -> float:
    """Of these processes and all their descendants, living or ended."""
    total = 0.0
    for root in map(psutil.Process, pids):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total


def conclude(targets: dict[str, bool]) -> None:
    print(f"\n{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
    for target, is_met in targets.items():
        print(f"{'met' if is_met else 'MISSED':<7}{target}")
    raise SystemExit(not all(targets.values()))
