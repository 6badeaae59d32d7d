"""Several seeded starts, the best of which becomes the estimate."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from explainee.progress import Progress, silent
from explainee.stats.builtin.design import Design
from explainee.stats.builtin.gaussian import Gaussian
from explainee.stats.builtin.laplace import laplace_point
from explainee.stats.builtin.search import Optimum, Restarts, first_optimum, polished
from explainee.stats.builtin.significance import term_test
from explainee.stats.builtin.threads import fitting_threads
from explainee.stats.estimate import FIRST_CUT, Estimate, TermEstimate
from explainee.stats.frame import ModelFrame

STARTS = 8
SHRUNK_AWAY = 0.05
"""In effective degrees of freedom."""
NEAR_EQUAL = 2.0
"""Optima within this many REML units of the best fit the ratings about as well as it does."""


def fit_model(
    frame: ModelFrame, *, seed: int = 0, progress: Progress = silent, starts: int = STARTS
) -> Estimate:
    with fitting_threads() as threads:
        progress(0, "Fitting the model")
        first = first_optimum(Design(frame))
        best, *others = _near_equal_optima(first, seed, starts, progress, threads)
        progress(starts / (starts + 1), "Testing the terms")
        p_values = threads.map(_p_values, others)
        estimate = _estimate(best if best is first else polished(best))
        own = {label: term.p_value for label, term in estimate.terms.items()}
        return replace(estimate, near_optima=(own, *p_values))


def _near_equal_optima(
    first: Optimum, seed: int, starts: int, progress: Progress, threads: Executor
) -> list[Optimum]:
    """The best first."""
    if starts == 1 or not first.point.design.is_curve.any():
        return [first] * starts
    restarts = Restarts(first)
    rng = np.random.default_rng(seed)
    found = threads.map(restarts.optimum, [restarts.random_start(rng) for _ in range(1, starts)])
    optima = [first]
    for start in range(1, starts):
        progress(start / (starts + 1), f"Fitting from start {start + 1} of {starts}")
        optima.append(next(found))
        optima = [optimum for optimum in optima if optimum.converged] or optima
        optima.sort(key=lambda optimum: optimum.criterion)
        optima = [optimum for optimum in optima if optimum.criterion <= optima[0].criterion + NEAR_EQUAL]
    return optima


def _p_values(optimum: Optimum) -> dict[str, float]:
    """A term that has shrunk away explains less than chance would, so it needs no test."""
    edf = optimum.smoothing.column_edf
    return {
        term.label: float(term_test(optimum, term)[1]) if edf[columns].sum() > SHRUNK_AWAY else 1.0
        for term, columns in optimum.point.design.columns.items()
    }


def _estimate(best: Optimum) -> Estimate:
    design, smoothing = best.point.design, best.smoothing
    frame = design.frame
    point = laplace_point(best) if frame.needs_laplace_step else best.point
    edf = smoothing.column_edf
    terms, first = {}, 1
    for term in frame.terms:
        columns = design.columns[term]
        statistic, p_value = term_test(best, term)
        terms[term.label] = TermEstimate(
            columns=slice(first, first + len(columns)),
            edf=float(len(columns) if term.parametric else max(edf[columns].sum(), 0)),
            reference_df=len(columns),
            statistic=float(statistic),
            p_value=float(p_value),
            basis=None if term.categorical else design.numeric_columns(term, frame.grid(term)),
        )
        first += len(columns)
    order = np.concatenate([[0], *(design.columns[term] for term in frame.terms)])
    estimate = Estimate(
        coefficients=point.coefficients[order],
        covariance=smoothing.posterior.columns(order)[order],
        cut_points=np.zeros(0),
        terms=terms,
        linear_predictor=point.predictor,
        converged=best.converged,
        versions={},
    )
    if isinstance(point.likelihood, Gaussian):
        return _in_own_units(estimate, point.likelihood)
    return replace(estimate, cut_points=np.append(FIRST_CUT[frame.family], point.free_cuts))


def _in_own_units(estimate: Estimate, likelihood: Gaussian) -> Estimate:
    coefficients = likelihood.unit * estimate.coefficients
    coefficients[0] += likelihood.origin
    return replace(
        estimate,
        coefficients=coefficients,
        covariance=likelihood.unit**2 * estimate.covariance,
        linear_predictor=likelihood.origin + likelihood.unit * estimate.linear_predictor,
        residual_sd=likelihood.unit * likelihood.variance**0.5,
    )
