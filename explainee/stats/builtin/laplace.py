"""From the joint mode to the estimates that integrate the random effects out.

Fitting coefficients and random effects together draws the coefficients of a binary or ordinal outcome
towards zero. Laplace's approximation to the marginal likelihood does not: it also subtracts half the log
determinant of the random effects' precision. One Newton step on that term removes most of the difference.
`mgcv/laplace.R` takes the same step.
"""

import numpy as np

from explainee.stats.builtin.arrays import Floats
from explainee.stats.builtin.logit import OrderedLogit
from explainee.stats.builtin.matrix import ROWS_AT_ONCE
from explainee.stats.builtin.posterior import Posterior
from explainee.stats.builtin.search import Optimum, Point

# A penalty so heavy that its coefficient counts as known.
PINNED = 1e40


def laplace_point(optimum: Optimum) -> Point:
    point = optimum.point
    assert isinstance(point.likelihood, OrderedLogit)
    by_row, by_cut = point.likelihood.weight_slopes(point.predictor, point.free_cuts, _variances(optimum))
    pull = -np.append(point.design.matrix.transposed_times(by_row), by_cut) / 2
    step = optimum.smoothing.solve(pull[:, None])[:, 0]
    return point.moved(step, point.shift(step))


def _variances(optimum: Optimum) -> Floats:
    """The posterior variance of each row's random effects, given all other coefficients."""
    design, smoothing = optimum.point.design, optimum.smoothing
    posterior = Posterior(smoothing.model.information, np.where(design.is_random, smoothing.penalty, PINNED))
    covariance = posterior.columns(np.flatnonzero(design.is_random))[design.is_random]
    random = design.matrix.random
    blocks = (random[start : start + ROWS_AT_ONCE] for start in range(0, random.shape[0], ROWS_AT_ONCE))
    return np.concatenate([block.multiply(block @ covariance).sum(axis=1) for block in blocks])
