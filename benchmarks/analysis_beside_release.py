"""The time of an analysis, beside that of the release fbc1fe2 in one run.

    ./run python -m benchmarks.analysis_beside_release DATA [--rounds 3]

A study's analysis is timed as a worker runs it: the job alone, in a process that has run one before. The
study has 40 simulated participants with 20 items each. An outside table's is the whole command `analyze`,
from the start of its process. The two versions take turns, and each time is a median.
It needs the git history.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.releases import ROOT, checkout_of

RELEASE, TARGET = "fbc1fe2", 3
TEMPLATES = ("advice", "forward-simulation", "decision", "heatmap-variants")
TEMPLATES += ("sentiment-en with builtin", "sentiment-en with mgcv")
TIME_STUDIES = """
import sys, time, django
django.setup()
from django.core.management import call_command
from analysis.services.reports import analyse_now
from annotation.services.simulation import fill_with_simulated
from tests.support.studies import new_researcher, new_study
call_command("migrate", verbosity=0)
owner = new_researcher()
for template, _, engine in (name.partition(" with ") for name in sys.argv[2:]):
    study = new_study(owner, template, items=20, places=40, simulated=True)
    fill_with_simulated(study)
    seconds = []
    for _ in range(int(sys.argv[1]) + 1):
        start = time.perf_counter()
        analyse_now(study, owner, {"engine": engine} if engine else {})
        seconds.append(time.perf_counter() - start)
    print(*seconds[1:])
"""


def run(checkout, *arguments):
    with TemporaryDirectory() as home:
        environment = {"PYTHONPATH": str(checkout), "EXPLAINEE_HOME": home}
        environment["DJANGO_SETTINGS_MODULE"] = "server.settings"
        command = [sys.executable, "-P", *map(str, arguments)]
        done = subprocess.run(command, env=os.environ | environment, cwd=home, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def outside_table(checkout, data):
    table = data.resolve() / "advice" / "chatgpt-advice-answers.csv"
    start = time.perf_counter()
    run(checkout, "-m", "explainee", "analyze", table, "--outcome", "right", "--out", "report")
    return time.perf_counter() - start


def show(name, theirs, ours):
    print(f"| {name} | {theirs:.2f} | {ours:.2f} | {theirs / ours:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published data")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--template", choices=TEMPLATES, action="append")
    options = parser.parse_args()
    print(f"| Analysis | Seconds at {RELEASE} | Now | Times as fast (target {TARGET}) |\n|---|--:|--:|--:|")
    with checkout_of(RELEASE) as release:
        for template in options.template or TEMPLATES:
            printed = (run(each, "-c", TIME_STUDIES, options.rounds, template) for each in (release, ROOT))
            show(f"`{template}`", *(median(map(float, each.split())) for each in printed))
        rounds = [
            [outside_table(each, options.data) for each in (release, ROOT)] for _ in range(options.rounds)
        ]
        show("An outside table of 2,828 answers", *map(median, zip(*rounds, strict=True)))


if __name__ == "__main__":
    main()
