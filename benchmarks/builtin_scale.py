"""Time and memory of the built-in engine at the size of the paper's first study, and at ten times that.

    ./run python benchmarks/builtin_scale.py

Readers are simulated from the shipped English model, and fitted with interactions. Each measurement has a
process of its own. Times are CPU seconds on one thread; memory is the peak of the whole process.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from explainee import fit
from explainee.correction import shipped_model
from explainee.perception.power.plan import make_plan
from explainee.perception.power.study import simulate_study
from explainee.perception.settings import specify
from explainee.stats import builtin

PARTICIPANTS = (50, 500)


def engine(ratings, starts):
    builtin.fit_model(specify(ratings, "interactions"), starts=starts)


def whole_analysis(ratings):
    fit(ratings, "interactions", "builtin").files()


def measure(work, participants):
    threadpool_limits(1)
    ratings = simulate_study(make_plan(shipped_model("en", "paper")), participants, np.random.default_rng(0))
    start = time.process_time()
    work(ratings.assign(simulated=True))
    return len(ratings), time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main():
    works = {
        "One start": partial(engine, starts=1),
        f"{builtin.STARTS} starts": partial(engine, starts=builtin.STARTS),
        "With checks and report": whole_analysis,
    }
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name, work in works.items():
            small, large = pool.map(partial(measure, work), PARTICIPANTS)
            for ratings, seconds, kibibytes in (small, large):
                print(f"{name}, {ratings:,} ratings: {seconds:.1f} s, {kibibytes * 1024 / 1e9:.2f} GB")
            print(f"{name}: time grows {large[1] / small[1]:.1f}-fold", flush=True)


if __name__ == "__main__":
    main()
