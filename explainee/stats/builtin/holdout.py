"""Predicting the ratings of participants whom the model has not seen."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from explainee.progress import Progress, silent
from explainee.stats.builtin.arrays import Floats, Integers
from explainee.stats.builtin.design import Design
from explainee.stats.builtin.laplace import laplace_point
from explainee.stats.builtin.search import FOR_PREDICTION, Optimum, first_optimum
from explainee.stats.builtin.threads import fitting_threads
from explainee.stats.frame import ModelFrame, groupings


def predict_held_out(frame: ModelFrame, folds: list[Integers]) -> list[Floats]:
    """For each fold's rows, the outcome's distribution under a fit to all other rows.

    That is the probability of each category or, for a continuous outcome, the mean and standard deviation.
    Only the spline bases, which know no ratings, are shared: every fold's fit starts from nothing.
    """
    return predict_with_each([frame], folds)[0]


def predict_with_each(
    frames: Sequence[ModelFrame], folds: list[Integers], progress: Progress = silent
) -> list[list[Floats]]:
    """`predict_held_out` for several models. With the largest first, the threads finish together."""
    with fitting_threads() as threads:
        fits = [[threads.submit(_predict, design, rows) for rows in folds] for design in map(Design, frames)]
        for done, fit in enumerate(chain.from_iterable(fits)):
            progress(done / (len(frames) * len(folds)), "Cross-validating by participant")
            fit.result()
    return [[fit.result() for fit in of_model] for of_model in fits]


def _predict(design: Design, held_out: Integers) -> Floats:
    training = np.setdiff1d(np.arange(len(design.frame.rows)), held_out)
    return _forecast(first_optimum(design.of_rows(training), FOR_PREDICTION), design.of_rows(held_out))


def _forecast(optimum: Optimum, design: Design) -> Floats:
    """As in a perception model, nothing is known of the participant or the item but how much they vary."""
    point = laplace_point(optimum) if design.frame.needs_laplace_step else optimum.point
    coefficients = point.coefficients.copy()
    variances = np.zeros(design.matrix.width)
    specification = design.frame.specification
    for term, columns in design.columns.items():
        if term.covariates[-1] in (*specification.groups, *groupings(specification)):
            coefficients[columns], variances[columns] = 0, 1 / optimum.smoothing.penalty[columns]
    spread = np.sqrt(design.matrix.random.power(2) @ variances[design.is_random])
    return point.likelihood.forecast(design.matrix.times(coefficients), spread, point.free_cuts)
