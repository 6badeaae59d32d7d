"""The whole `analyze --model interactions` on the paper's first study, with each engine.

    ./run python benchmarks/whole_analysis.py DATA

Each time is that of a new process, from its start until the report is written. The ratio is of wall-clock
times, so run this on an idle machine. The built-in time is the median of three runs. Takes minutes.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3


def cpu_seconds():
    """Of the child processes that have ended, R among them."""
    times = os.times()
    return times.children_user + times.children_system


def timed(ratings, engine):
    with tempfile.TemporaryDirectory() as folder:
        options = ["--model", "interactions", "--engine", engine, "--out", folder]
        command = [sys.executable, "-m", "explainee", "analyze", ratings, *options]
        start = time.perf_counter()
        cpu_before = cpu_seconds()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
    print(f"{engine}: {seconds:.1f} s, with {cpu_seconds() - cpu_before:.1f} s of CPU time", flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published ratings")
    ratings = parser.parse_args().data / "ratings" / "responses_en.csv"
    ours = statistics.median(timed(ratings, "builtin") for _ in range(RUNS))
    theirs = timed(ratings, "mgcv")
    print(f"The built-in engine is {theirs / ours:.1f} times as fast.")


if __name__ == "__main__":
    main()
