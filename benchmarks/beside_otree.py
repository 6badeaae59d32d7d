"""Ratings a second, and the time to launch 500 seats, beside oTree in one run.

./run python benchmarks/beside_otree.py [SQLite|PostgreSQL]

Both get a study of 150 trials and 50 scripted participants who never pause. Explainee's take the whole study,
arrival and consent included. oTree's would need minutes, so they are stopped after half a minute.
"""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import urlsplit

from benchmarks.hosting import otree_server, servers
from benchmarks.hosting.browser import Browser, take_study

PARTICIPANTS, TRIALS, SEATS = 50, 150, 500
OTREE_SECONDS = 30
TIMES_THE_RATINGS, TIMES_THE_LAUNCH = 10, 20


@dataclass
class Figures:
    ratings_a_second: float
    cpu_ms_a_rating: float
    launch_seconds: float


def measure(
    pids: list[int],
    take_part: Callable[[int], object],
    stored: Callable[[], int],
    launch: Callable[[], object],
) -> Figures:
    start, cpu = time.perf_counter(), servers.cpu_seconds(pids)
    with ThreadPoolExecutor(PARTICIPANTS) as pool:
        list(pool.map(take_part, range(PARTICIPANTS)))
    seconds, cpu = time.perf_counter() - start, servers.cpu_seconds(pids) - cpu
    ratings, start = stored(), time.perf_counter()
    launch()
    return Figures(ratings / seconds, 1000 * cpu / ratings, time.perf_counter() - start)


def explainee(database: str) -> Figures:
    with servers.explainee_on(database) as server:
        study = servers.scripted_study(server, PARTICIPANTS, TRIALS)

        def launch() -> None:
            api = Browser(server.port, server.headers)
            draft = {"template": "sentiment-en", "places": SEATS, "sample_material": True}
            made = json.loads(api.open("/api/v1/studies/", document=draft))
            address = f"/api/v1/studies/{made['id']}/"
            stages = json.loads(api.open(f"{address}design/"))["stages"]
            stages[0]["text"] = "Do you agree to take part?"
            api.open(f"{address}design/", document={"stages": stages}, method="PATCH")
            api.open(f"{address}launch/", document={})

        figures = measure(
            server.pids,
            lambda number: take_study(Browser(server.port), study.key, number, think=lambda: None),
            lambda: servers.stored_ratings(study),
            launch,
        )
        launched = type(study).objects.latest("pk")
        assert (launched.seats.count(), launched.items.count()) == (SEATS, TRIALS)
        assert servers.stored_ratings(study) == PARTICIPANTS * TRIALS
        return figures


def otree(database: str) -> Figures:
    with otree_server.otree_on(database) as server:

        def launch(seats: int = SEATS) -> str:
            session = {"session_config_name": "rating", "num_participants": seats}
            return json.loads(Browser(server.port).open("/api/sessions", document=session))[
                "session_wide_url"
            ]

        def take_part(number: int) -> None:
            browser = Browser(server.port)
            browser.open(urlsplit(link).path)
            while time.monotonic() < deadline and "/rating/" in browser.path:
                browser.open(browser.path, form={"rating": 1 + number % 7})

        link = launch(PARTICIPANTS)
        deadline = time.monotonic() + OTREE_SECONDS
        return measure(server.pids, take_part, server.stored_ratings, launch)


def main() -> None:
    otree_server.install()
    print("| Database | Server | Ratings a second | Server CPU ms a rating | Launch of 500 seats, s |")
    print("|---|---|--:|--:|--:|")
    targets = {}
    for database in sys.argv[1:] or servers.DATABASES:
        theirs, ours = otree(database), explainee(database)
        for name, each in ((f"oTree {otree_server.VERSION}", theirs), ("Explainee", ours)):
            cells = f"{each.ratings_a_second:.0f} | {each.cpu_ms_a_rating:.1f} | {each.launch_seconds:.2f}"
            print(f"| {database} | {name} | {cells} |", flush=True)
        ratings, launch = (
            ours.ratings_a_second / theirs.ratings_a_second,
            theirs.launch_seconds / ours.launch_seconds,
        )
        targets |= {
            f"{database}: {ratings:.1f} times the ratings (target {TIMES_THE_RATINGS})": ratings
            >= TIMES_THE_RATINGS,
            f"{database}: {launch:.0f} times as fast a launch (target {TIMES_THE_LAUNCH})": launch
            >= TIMES_THE_LAUNCH,
        }
    servers.conclude(targets)


if __name__ == "__main__":
    main()
