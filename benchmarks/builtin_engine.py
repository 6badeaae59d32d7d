"""The built-in engine beside mgcv on the three published studies: speed and agreement.

    ./run python benchmarks/builtin_engine.py DATA

Times are CPU seconds on one thread. mgcv's is that of one run of analysis.R, which is bam plus summary.
Ours is the median of three runs, with the bases and the tests of terms. Takes minutes.
"""

import argparse
import statistics
import time
from pathlib import Path

from explainee.perception.replication import STUDIES, fit_published, markdown_table
from explainee.stats import builtin
from tests.support.agreement import agreement

RUNS = 3


def timed(frame, starts):
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        estimate = builtin.fit_model(frame, starts=starts)
        times.append(time.process_time() - start)
    return estimate, statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published ratings")
    parser.add_argument("--study", type=int, choices=STUDIES, action="append")
    arguments = parser.parse_args()
    for study in arguments.study or STUDIES:
        theirs = fit_published(arguments.data, study)
        frame, baseline = theirs.model.frame, theirs.model.estimate.script_seconds
        print(markdown_table(theirs, study))
        print(f"R {theirs.versions['R']}, mgcv {theirs.versions['mgcv']}: {baseline:.1f} s")
        for starts in (1, builtin.STARTS):
            ours, seconds = timed(frame, starts)
            print(f"Built in, starts = {starts}: {seconds:.2f} s, {baseline / seconds:.1f} times as fast")
        found = agreement(frame, ours, theirs.model.estimate)
        print(f"Cut points within {found.cut_points:.4f}, linear predictor within {found.predictor:.3f} RMS")
        print(f"Of {len(found.compared)} verdicts compared, these differ: {found.differing}")
        print(f"Fragile: {found.fragile}\n", flush=True)


if __name__ == "__main__":
    main()
