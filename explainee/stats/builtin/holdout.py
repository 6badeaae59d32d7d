"""Predicting the ratings of participants whom the model has not seen."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit

from explainee.stats.builtin.arrays import Floats, Integers
from explainee.stats.builtin.design import Design
from explainee.stats.builtin.engine import numerics
from explainee.stats.builtin.likelihood import FIRST_CUT
from explainee.stats.builtin.search import Optimum, first_optimum
from explainee.stats.frame import ModelFrame

QUADRATURE_POINTS = 61


def predict_held_out(frame: ModelFrame, folds: list[Integers]) -> Iterator[Floats]:
    """For each fold's rows, the probability of each category under a fit to all other rows.

    Only the spline bases, which know no ratings, are shared: every fold's fit starts from nothing.
    """
    design = Design(frame)
    for held_out in folds:
        training = np.setdiff1d(np.arange(len(design.ratings)), held_out)
        with numerics():
            probabilities = _probabilities(first_optimum(design.of_rows(training)), design.of_rows(held_out))
        yield probabilities


def _probabilities(optimum: Optimum, design: Design) -> Floats:
    """As in a perception model, nothing is known of the participant or the item but how much they vary."""
    coefficients, variances = optimum.point.coefficients.copy(), np.zeros(design.matrix.width)
    for term, columns in design.columns.items():
        if term.covariates[-1] in design.frame.specification.groups:
            coefficients[columns], variances[columns] = 0, 1 / optimum.smoothing.penalty[columns]
    spread = np.sqrt(design.matrix.random.power(2) @ variances[design.is_random])
    edges = np.concatenate([[-np.inf, FIRST_CUT], optimum.point.free_cuts, [np.inf]])
    distances = edges - design.matrix.times(coefficients)[:, None]
    nodes, weights = hermegauss(QUADRATURE_POINTS)
    below = sum(
        weight * expit(distances - node * spread[:, None])
        for node, weight in zip(nodes, weights / weights.sum(), strict=True)
    )
    return np.diff(below, axis=1)
