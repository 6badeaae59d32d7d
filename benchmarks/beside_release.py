"""Ratings a second of this checkout, beside those of the release fbc1fe2 in one run.

./run python -m benchmarks.beside_release [--database SQLite|PostgreSQL] [--rounds 6] [--participants 50]

Both run `explainee serve`, import the same study file, and are then reached through HTTP alone. In each round
scripted participants who never pause take a new study of 150 trials, arrival and consent included. The two
take turns at going first, and the figure is the median of the rounds' ratios. It needs the git history.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.hosting import servers
from benchmarks.hosting.browser import Browser, take_study
from benchmarks.releases import ROOT, checkout_of
from tests.support.services import wait_until

RELEASE = "fbc1fe2"
LEAST_SHARE = 0.95
WARM_UP_PARTICIPANTS = 16
IDLE_CORES = 0.15
MAKE_TOKEN = """
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token
print(Token.objects.create(user=User.objects.get()).key)
"""


@dataclass
class Figures:
    ratings_a_second: float
    cpu_ms_a_rating: float


@dataclass
class Contestant:
    port: int
    token: str
    pids: list[int]

    def api(self, path: str, document: dict | None = None) -> dict:
        browser = Browser(self.port, {"Authorization": f"Token {self.token}"})
        return json.loads(browser.open(f"/api/v1/{path}", document=document))

    def measure(self, study_file: dict, participants: int) -> Figures:
        draft = self.api("studies/import/", study_file | {"places": participants})
        study = self.api(f"studies/{draft['id']}/launch/", {})
        key = study["link"].rstrip("/").rpartition("/")[2]

        def take_part(number: int) -> None:
            take_study(Browser(self.port), key, number, think=lambda: None)

        start, cpu_before = time.perf_counter(), servers.cpu_seconds(self.pids)
        with ThreadPoolExecutor(participants) as pool:
            list(pool.map(take_part, range(participants)))
        seconds, cpu = time.perf_counter() - start, servers.cpu_seconds(self.pids) - cpu_before
        ratings = self.api(f"studies/{study['id']}/progress/")["ratings"]
        if ratings != participants * len(study_file["items"]):
            raise SystemExit(f"Only {ratings} ratings were stored.")
        return Figures(ratings / seconds, 1000 * cpu / ratings)


@contextmanager
def serving(checkout: Path, database: str) -> Iterator[Contestant]:
    from tests.support.live import running_server

    code = {"PYTHONPATH": str(checkout)}
    with servers.scratch(database) as (folder, postgres), running_server(folder, code, postgres) as server:
        environment = os.environ | server.env | {"DJANGO_SETTINGS_MODULE": "server.settings"}
        shell = [sys.executable, "-P", "-m", "django", "shell", "--no-imports", "--command", MAKE_TOKEN]
        token = subprocess.check_output(shell, env=environment, text=True).strip()
        pids = [server.process.pid, *([postgres.process.pid] if postgres else [])]
        yield Contestant(server.port, token, pids)
        if errors := server.log.read_text().partition("Stop with Ctrl-C.\n")[2]:
            raise SystemExit(f"The server complained:\n{errors}")


def wait_until_idle(pids: list[int]) -> None:
    """The workers go on loading after the web server is up, and would take from the first round."""

    def is_idle() -> bool:
        before = servers.cpu_seconds(pids)
        time.sleep(1)
        return servers.cpu_seconds(pids) - before < IDLE_CORES

    wait_until(is_idle, what="the servers to be idle")


def without_blanks(study_file: str) -> str:
    return re.sub(r'\[\[[^\[\]"]+\]\]', "a benchmark", study_file)


def study_file_of(release: Contestant, trials: int) -> dict:
    """The release's `sentiment-en`. A script neither reads the traps nor waits, so those rules are off."""
    draft = release.api("studies/", {"template": "sentiment-en", "sample_material": True})
    text = json.dumps(release.api(f"studies/{draft['id']}/exports/study.json"))
    study_file = json.loads(without_blanks(text))
    return study_file | {
        "items": study_file["items"][:trials],
        "max_failed_traps": 3,
        "min_median_seconds": 0,
        "seed": 1,
    }


def share_of_release(database: str, release: Path, options: argparse.Namespace) -> float:
    with ExitStack() as stack:
        before = stack.enter_context(serving(release, database))
        now = stack.enter_context(serving(ROOT, database))
        study_file = study_file_of(before, options.trials)
        for contestant in (before, now):
            contestant.measure(study_file, min(WARM_UP_PARTICIPANTS, options.participants))
        wait_until_idle(before.pids + now.pids)
        shares = []
        for number in range(1, options.rounds + 1):
            order = (before, now) if number % 2 else (now, before)
            figures = {each.port: each.measure(study_file, options.participants) for each in order}
            theirs, ours = figures[before.port], figures[now.port]
            shares.append(ours.ratings_a_second / theirs.ratings_a_second)
            print(
                f"| {database} | {number} | {theirs.ratings_a_second:.0f} | {ours.ratings_a_second:.0f}"
                f" | {shares[-1]:.1%} | {theirs.cpu_ms_a_rating:.2f} | {ours.cpu_ms_a_rating:.2f} |",
                flush=True,
            )
    return median(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=servers.DATABASES, action="append")
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--participants", type=int, default=50)
    parser.add_argument("--trials", type=int, default=150)
    options = parser.parse_args()
    print(
        f"| Database | Round | Ratings a second, {RELEASE} | Now | Share"
        f" | Server CPU ms a rating, {RELEASE} | Now |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    targets = {}
    with checkout_of(RELEASE) as release:
        for database in options.database or servers.DATABASES:
            share = share_of_release(database, release, options)
            target = f"{database}: {share:.1%} of the release's ratings a second (target {LEAST_SHARE:.0%})"
            targets[target] = share >= LEAST_SHARE
    servers.conclude(targets)


if __name__ == "__main__":
    main()
