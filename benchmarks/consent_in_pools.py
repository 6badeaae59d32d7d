"""The time for a consent in a study of 1,000 items, beside that in a study of 100.

./run python -m benchmarks.consent_in_pools [--database SQLite|PostgreSQL] [--participants 40]

A consent takes a seat and makes the participant's trials: 20 of the pool's items, each asked twice. People
arrive at the two studies in turns, over HTTP, and the figure is the ratio of the medians.
"""

import argparse
import json
import time
from statistics import median

from benchmarks.beside_release import Contestant, serving, wait_until_idle, without_blanks
from benchmarks.hosting import servers
from benchmarks.hosting.browser import Browser
from benchmarks.releases import ROOT

SIZES, EACH, MOST = (100, 1_000), 20, 2


def launch(server: Contestant, size: int, places: int) -> str:
    """Launch the template advice with copies of its sample items, and return the study's key."""
    draft = server.api("studies/", {"template": "advice", "sample_material": True})
    text = json.dumps(server.api(f"studies/{draft['id']}/exports/study.json"))
    file = json.loads(without_blanks(text))
    tests = [item for item in file["items"] if item["stage"] == "test"]
    copies = [tests[number % len(tests)] | {"name": f"copy-{number}"} for number in range(size)]
    file["items"] = [item for item in file["items"] if item not in tests] + copies
    next(stage for stage in file["stages"] if stage.get("role") == "task")["per_participant"] = EACH
    draft = server.api("studies/import/", file | {"places": places})
    return server.api(f"studies/{draft['id']}/launch/", {})["link"].rstrip("/").rpartition("/")[2]


def seconds_for_consent(server: Contestant, key: str, number: int) -> float:
    browser = Browser(server.port)
    browser.open(f"/join/{key}/?id=scripted-{number}")
    start = time.perf_counter()
    browser.open(browser.path, form={"step": "agree", "version": 1})
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=servers.DATABASES, action="append")
    parser.add_argument("--participants", type=int, default=40)
    options, targets = parser.parse_args(), {}
    for database in options.database or servers.DATABASES:
        with serving(ROOT, database) as server:
            keys = [launch(server, size, options.participants) for size in SIZES]
            wait_until_idle(server.pids)
            turns = [
                [seconds_for_consent(server, key, number) for key in keys]
                for number in range(options.participants)
            ]
        few, many = map(median, zip(*turns, strict=True))
        figures = f"{1000 * few:.0f} ms with 100 items, and {1000 * many:.0f} ms with 1,000"
        targets[f"{database}: {figures}: {many / few:.2f} times (target {MOST})"] = many / few <= MOST
    servers.conclude(targets)


if __name__ == "__main__":
    main()
