"""Several seeded starts, the best of which becomes the estimate."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

from explainee.progress import Progress, silent
from explainee.stats.builtin.design import Design
from explainee.stats.builtin.likelihood import FIRST_CUT
from explainee.stats.builtin.search import Optimum, another_optimum, first_optimum
from explainee.stats.builtin.significance import term_test
from explainee.stats.estimate import Estimate, FitError, TermEstimate
from explainee.stats.frame import ModelFrame

STARTS = 8
NEAR_EQUAL = 2.0
"""Optima within this many REML units of the best fit the ratings about as well as it does."""


def fit_model(
    frame: ModelFrame, *, seed: int = 0, progress: Progress = silent, starts: int = STARTS
) -> Estimate:
    with numerics():
        best, *others = _near_equal_optima(frame, seed, starts, progress)
        progress(starts / (starts + 1), "Testing the terms")
        return _estimate(best, others)


@contextmanager
def numerics() -> Iterator[None]:
    # More threads gain little on matrices this small, and would make results depend on the machine.
    with threadpool_limits(1, "blas"):
        try:
            yield
        except np.linalg.LinAlgError as error:
            raise FitError(
                "The built-in engine cannot tell the model's terms apart in these ratings. "
                "Collect more ratings, or leave out a covariate that barely varies."
            ) from error


def _near_equal_optima(frame: ModelFrame, seed: int, starts: int, progress: Progress) -> list[Optimum]:
    """The best first."""
    progress(0, "Fitting the model")
    optima = [first_optimum(Design(frame))]
    anchor = optima[0].point
    rng = np.random.default_rng(seed)
    for start in range(1, starts):
        progress(start / (starts + 1), f"Fitting from start {start + 1} of {starts}")
        optima.append(another_optimum(anchor, rng))
        optima = [optimum for optimum in optima if optimum.converged] or optima
        optima.sort(key=lambda optimum: optimum.criterion)
        optima = [optimum for optimum in optima if optimum.criterion <= optima[0].criterion + NEAR_EQUAL]
    return optima


def _estimate(best: Optimum, others: list[Optimum]) -> Estimate:
    design, smoothing = best.point.design, best.smoothing
    frame = design.frame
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
    return Estimate(
        coefficients=best.point.coefficients[order],
        covariance=smoothing.posterior.columns(order)[order],
        cut_points=np.append(FIRST_CUT, best.point.free_cuts),
        terms=terms,
        linear_predictor=best.point.predictor,
        converged=best.converged,
        versions={},
        near_optima=(
            {label: term.p_value for label, term in terms.items()},
            *({term.label: float(term_test(other, term)[1]) for term in frame.terms} for other in others),
        ),
    )
