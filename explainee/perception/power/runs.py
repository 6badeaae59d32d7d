"""Simulating and analysing the replicates of a plan."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context

import numpy as np

from explainee.errors import InputError
from explainee.perception.columns import NEIGHBOURS, SENTENCE, WORKER
from explainee.perception.power.curve import Detections, PowerCurve, effect_name
from explainee.perception.power.plan import Plan
from explainee.perception.power.study import simulate_study
from explainee.perception.settings import specify
from explainee.progress import Progress, silent
from explainee.stats import builtin
from explainee.stats.significance import holm


def estimate_power(plan: Plan, *, processes: int = 1, progress: Progress = silent) -> PowerCurve:
    """The result depends on the plan alone, not on the number of processes."""
    if processes == 1:
        return PowerCurve(plan, run_replicates(plan, range(plan.replicates), progress))
    outcomes: list[Detections] = []
    pool = ProcessPoolExecutor(min(processes, plan.replicates), get_context("spawn"))
    try:
        batches = [[replicate] for replicate in range(plan.replicates)]
        for done, batch in enumerate(pool.map(partial(run_replicates, plan), batches), start=1):
            outcomes += batch
            progress(done / plan.replicates, "Simulating studies")
    finally:
        pool.shutdown(cancel_futures=True)
    return PowerCurve(plan, outcomes)


def run_replicates(plan: Plan, replicates: Sequence[int], progress: Progress = silent) -> list[Detections]:
    """One study of every planned size for each replicate."""
    outcomes, done = [], 0
    for replicate, participants in product(replicates, plan.participants):
        progress(done / (len(replicates) * sum(plan.participants)), "Simulating studies")
        outcomes.append(_detections(plan, participants, replicate))
        done += participants
    return outcomes


def _detections(plan: Plan, participants: int, replicate: int) -> Detections:
    table = simulate_study(plan, participants, np.random.default_rng((plan.seed, participants, replicate)))
    try:
        frame = specify(table, plan.analysis, neighbours=bool(set(NEIGHBOURS) & set(plan.covariates)))
        estimate = builtin.fit_model(frame, starts=1)
    except InputError:
        return Detections(participants=participants, tested=[], detected=[])
    p_values = np.array([estimate.terms[term.label].p_value for term in frame.terms])
    significant = (holm(p_values) if plan.holm else p_values) < plan.alpha
    verdicts = {
        effect_name(term.covariates): verdict
        for term, verdict in zip(frame.terms, significant, strict=True)
        if term.covariates[-1] not in (WORKER, SENTENCE)
    }
    detected = [name for name, verdict in verdicts.items() if verdict]
    return Detections(participants=participants, tested=list(verdicts), detected=detected)
