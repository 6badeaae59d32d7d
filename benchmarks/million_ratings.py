"""Whether memory stays flat from 30,000 to a million ratings: in the export, the backup and the restore.

./run python benchmarks/million_ratings.py [--database SQLite|PostgreSQL] [--no-backup]

The ratings are copies of one simulated participant's. The export is downloaded from a real server.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import httpx
import psutil

from benchmarks.hosting import servers

TRIALS = 150
SMALL, LARGE = 200, 6_667
MOST_GROWTH = 1.2


def study_of(server: Any, participants: int) -> Any:
    from django.db import connection

    from annotation.models import Trial
    from annotation.services.simulation import fill_with_simulated
    from studies.models import Participant

    fill_with_simulated(study := servers.scripted_study(server, 1, TRIALS))
    first = study.participants.get()
    Participant.objects.bulk_create(
        Participant(study=study, status=first.status, order=first.order) for _ in range(participants - 1)
    )
    columns = [field.column for field in Trial._meta.fields if field.name not in ("id", "participant")]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO annotation_trial (participant_id, {', '.join(columns)})"
            f" SELECT p.id, {', '.join(f't.{column}' for column in columns)}"
            " FROM studies_participant p CROSS JOIN annotation_trial t"
            " WHERE p.study_id = %s AND p.id <> %s AND t.participant_id = %s ORDER BY p.id, t.position",
            [study.pk, first.pk, first.pk],
        )
        cursor.execute("ANALYZE")
    return study


def watched(work: Callable[[], object], processes: list[psutil.Process]) -> tuple[float, float]:
    """The seconds that `work` takes, and the most megabytes that any one of the processes holds meanwhile."""
    start, peak = time.perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while wait([running], timeout=0.02).not_done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, *(process.memory_info().rss for process in processes))
        running.result()
    return time.perf_counter() - start, peak / 10**6


def export(server: Any, study: Any, ratings: int) -> tuple[float, float]:
    def download() -> None:
        address = f"{server.url}/api/v1/studies/{study.pk}/exports/ratings.csv"
        with httpx.stream("GET", address, headers=server.headers, timeout=60, trust_env=False) as response:
            assert sum(piece.count(b"\n") for piece in response.iter_bytes()) == 1 + ratings

    web = next(child for child in psutil.Process(server.process.pid).children() if "web" in child.cmdline())
    return watched(download, web.children())


def command(env: dict[str, str], *arguments: object) -> tuple[float, float]:
    words = [sys.executable, "-P", "-m", "explainee", *map(str, arguments)]
    process = subprocess.Popen(
        words, env=os.environ | env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    figures = watched(process.wait, [psutil.Process(process.pid)])
    assert process.returncode == 0, arguments
    return figures


def run(database: str, participants: int, with_backup: bool) -> dict[str, tuple[float, float]]:
    with servers.explainee_on(database) as server, servers.scratch(database) as (folder, postgres):
        figures = {"export": export(server, study_of(server, participants), participants * TRIALS)}
        if with_backup:
            elsewhere = {
                "EXPLAINEE_HOME": str(folder),
                "DATABASE_URL": postgres.new_database() if postgres else "",
            }
            figures["backup"] = command(server.env, "backup", folder / "backup.zip")
            figures["restore"] = command(elsewhere, "restore", folder / "backup.zip")
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=servers.DATABASES, action="append")
    parser.add_argument("--no-backup", action="store_true")
    options, targets = parser.parse_args(), {}
    print(f"| Database | Work | Peak MB at {SMALL * TRIALS:,} | Peak MB at {LARGE * TRIALS:,} | Seconds |")
    print("|---|---|--:|--:|--:|")
    for database in options.database or servers.DATABASES:
        small, large = (run(database, size, not options.no_backup) for size in (SMALL, LARGE))
        for work, (seconds, peak) in large.items():
            print(f"| {database} | {work} | {small[work][1]:.0f} | {peak:.0f} | {seconds:.0f} |", flush=True)
            growth = peak / small[work][1]
            targets[f"{database}, {work}: {growth:.2f} times the memory (at most {MOST_GROWTH})"] = (
                growth <= MOST_GROWTH
            )
    servers.conclude(targets)


if __name__ == "__main__":
    main()
