"""Running the replicates of a plan."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from typing import TypeVar

import numpy as np

from explainee.power.curve import Detections, PowerCurve
from explainee.power.plan import BasePlan
from explainee.progress import Progress, silent

SomeCurve = TypeVar("SomeCurve", bound=PowerCurve)


def estimate_power(
    curve_type: type[SomeCurve], plan: BasePlan, *, processes: int = 1, progress: Progress = silent
) -> SomeCurve:
    """The result depends on the plan alone, not on the number of processes."""
    if processes == 1:
        return curve_type(plan, run_replicates(curve_type, plan, range(plan.replicates), progress))
    outcomes: list[Detections] = []
    pool = ProcessPoolExecutor(min(processes, plan.replicates), get_context("spawn"))
    try:
        batches = [[replicate] for replicate in range(plan.replicates)]
        for done, batch in enumerate(pool.map(partial(run_replicates, curve_type, plan), batches), start=1):
            outcomes += batch
            progress(done / plan.replicates, "Simulating studies")
    finally:
        pool.shutdown(cancel_futures=True)
    return curve_type(plan, outcomes)


def run_replicates(
    curve_type: type[PowerCurve], plan: BasePlan, replicates: Sequence[int], progress: Progress = silent
) -> list[Detections]:
    """One study of every planned size for each replicate."""
    outcomes, done = [], 0
    for replicate, participants in product(replicates, plan.participants):
        progress(done / (len(replicates) * sum(plan.participants)), "Simulating studies")
        rng = np.random.default_rng((plan.seed, participants, replicate))
        p_values = curve_type.simulate(plan, participants, rng)
        tested = [effect for effect, p_value in p_values.items() if np.isfinite(p_value)]
        detected = [effect for effect in tested if p_values[effect] < plan.alpha]
        outcomes.append(Detections(participants=participants, tested=tested, detected=detected))
        done += participants
    return outcomes
