"""500 scripted participants at once, at a human pace, while a researcher watches the dashboard.

./run python benchmarks/crowd.py [--database SQLite|PostgreSQL] [--items 150] [--arrival 30]

All arrive within --arrival seconds. An error is any failed request, or one that outlasts the participant's
page's time limit. A database takes a quarter of an hour.
"""

import argparse
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import quantiles
from typing import Any

from benchmarks.hosting import servers
from benchmarks.hosting.browser import Browser, take_study

PARTICIPANTS = 500
MEDIAN_SECONDS, TIME_LIMIT_SECONDS = 4.5, 15


def take_part(server: Any, key: str, number: int, arrival: float) -> list[float]:
    chance = random.Random(number)
    time.sleep(chance.uniform(0, arrival))
    browser = Browser(server.port, timeout=TIME_LIMIT_SECONDS)
    return take_study(
        browser, key, number, lambda: time.sleep(MEDIAN_SECONDS * chance.lognormvariate(0, 0.45))
    )


def run(database: str, items: int, arrival: float) -> bool:
    from tests.support.studies import session_of

    with servers.explainee_on(database) as server, ThreadPoolExecutor(PARTICIPANTS) as pool:
        study = servers.scripted_study(server, PARTICIPANTS, items)
        session = session_of(server.researcher)
        researcher, at_once = Browser(server.port, {"Cookie": f"sessionid={session}"}), 0
        start, cpu = time.perf_counter(), servers.cpu_seconds(server.pids)
        visits = [
            pool.submit(take_part, server, study.key, number, arrival) for number in range(PARTICIPANTS)
        ]
        while wait(visits, timeout=10).not_done:
            assert study.title in researcher.open(study.get_absolute_url()).decode()
            at_once = max(at_once, study.participants.filter(status="active").count())
        seconds, cpu = time.perf_counter() - start, servers.cpu_seconds(server.pids) - cpu
        errors = Counter(repr(visit.exception()) for visit in visits if visit.exception())
        waits = [1000 * each for visit in visits if not visit.exception() for each in visit.result()]
        # Only those who finished have waits, and perhaps nobody did.
        waits = waits or [float("nan")] * 2
        finished, ratings = study.participants.usable().count(), servers.stored_ratings(study)
        percentiles = quantiles(waits, n=100)
        print(
            f"| {database} | {at_once} | {finished} | {ratings:,} | {errors.total()} | {percentiles[49]:.0f}"
            f" | {percentiles[98]:.0f} | {max(waits):.0f} | {cpu / seconds:.2f} |",
            *errors.items(),
            flush=True,
        )
    return not errors and at_once == finished == PARTICIPANTS and ratings == PARTICIPANTS * items


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=servers.DATABASES, action="append")
    parser.add_argument("--items", type=int, default=150)
    parser.add_argument("--arrival", type=float, default=30)
    options = parser.parse_args()
    print("| Database | At once | Finished | Ratings | Errors | Median ms | 99% ms | Longest ms | Cores |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    servers.conclude(
        {
            f"{database}: {PARTICIPANTS} at once finish with no error": run(
                database, options.items, options.arrival
            )
            for database in options.database or servers.DATABASES
        }
    )


if __name__ == "__main__":
    main()
