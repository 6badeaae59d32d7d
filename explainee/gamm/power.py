"""Power by simulation: run the planned study many times, analyse each run, and count the detections."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context

import numpy as np

from explainee.errors import InputError
from explainee.gamm import builtin
from explainee.gamm.columns import NEIGHBOURS, SENTENCE, WORKER
from explainee.gamm.models import specify
from explainee.gamm.power_curve import Outcome, PowerCurve, effect_name
from explainee.gamm.power_plan import Plan, make_plan
from explainee.gamm.power_study import simulate_study
from explainee.gamm.tables import holm
from explainee.progress import Progress, silent

__all__ = ["Plan", "PowerCurve", "estimate_power", "make_plan"]


def estimate_power(plan: Plan, *, processes: int = 1, progress: Progress = silent) -> PowerCurve:
    """The result depends on the plan alone, not on the number of processes."""
    if processes == 1:
        return PowerCurve(plan, run_replicates(plan, range(plan.replicates), progress))
    outcomes: list[Outcome] = []
    pool = ProcessPoolExecutor(min(processes, plan.replicates), get_context("spawn"))
    try:
        batches = [[replicate] for replicate in range(plan.replicates)]
        for done, batch in enumerate(pool.map(partial(run_replicates, plan), batches), start=1):
            outcomes += batch
            progress(done / plan.replicates, "Simulating studies")
    finally:
        pool.shutdown(cancel_futures=True)
    return PowerCurve(plan, outcomes)


def run_replicates(plan: Plan, replicates: Sequence[int], progress: Progress = silent) -> list[Outcome]:
    """One study of every planned size for each replicate."""
    outcomes, done = [], 0
    for replicate, participants in product(replicates, plan.participants):
        progress(done / (len(replicates) * sum(plan.participants)), "Simulating studies")
        outcomes.append(_outcome(plan, participants, replicate))
        done += participants
    return outcomes


def _outcome(plan: Plan, participants: int, replicate: int) -> Outcome:
    table = simulate_study(plan, participants, np.random.default_rng((plan.seed, participants, replicate)))
    try:
        specification = specify(table, plan.analysis, neighbours=bool(set(NEIGHBOURS) & set(plan.covariates)))
        estimate = builtin.fit_model(specification, starts=1)
    except InputError:
        return Outcome(participants=participants, tested=[], detected=[])
    p_values = np.array([estimate.terms[term.label].p_value for term in specification.terms])
    significant = (holm(p_values) if plan.holm else p_values) < plan.alpha
    verdicts = {
        effect_name(term.covariates): verdict
        for term, verdict in zip(specification.terms, significant, strict=True)
        if term.covariates[-1] not in (WORKER, SENTENCE)
    }
    detected = [name for name, verdict in verdicts.items() if verdict]
    return Outcome(participants=participants, tested=list(verdicts), detected=detected)
