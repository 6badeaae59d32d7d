"""The ordered logit likelihood. Ratings are coded from 0, and the first cut point is fixed."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from explainee.stats.builtin.arrays import Floats, Integers

FIRST_CUT = -1.0


@dataclass(frozen=True)
class Slopes:
    """The log likelihood's gradient and negative Hessian, by linear predictor and free cut point."""

    score: Floats
    cut_score: Floats
    weight: Floats
    cross_weight: Floats
    cut_weight: Floats


def null_fit(ratings: Integers) -> tuple[float, Floats]:
    """The intercept and the free cut points of the model without covariates."""
    quantiles = logit(np.cumsum(np.bincount(ratings))[:-1] / len(ratings))
    intercept = FIRST_CUT - quantiles[0]
    return intercept, quantiles[1:] + intercept


def log_likelihood(ratings: Integers, predictor: Floats, free_cuts: Floats) -> Floats:
    """Each rating's log probability. Cut points out of order make every rating impossible."""
    edges = _edges(free_cuts)
    gaps = np.diff(edges)
    if (gaps <= 0).any():
        return np.full(len(ratings), -np.inf)
    # F(u) - F(l) = F(u) F(-l) (1 - exp(l - u)), which keeps its precision in the tails.
    below, above = log_expit(edges[ratings + 1] - predictor), log_expit(predictor - edges[ratings])
    return below + above + np.log(-np.expm1(-gaps))[ratings]


def slopes(ratings: Integers, predictor: Floats, free_cuts: Floats) -> Slopes:
    edges = _edges(free_cuts)
    lower, upper = expit(edges[ratings] - predictor), expit(edges[ratings + 1] - predictor)
    lower_density, upper_density = lower * (1 - lower), upper * (1 - upper)
    # For each scale point, which free cut point is its lower edge and which its upper.
    is_free = np.eye(len(edges))[:, 2:-1]
    is_lower, is_upper = is_free[:-1], is_free[1:]
    widens = is_upper - is_lower
    counts = np.bincount(ratings)
    gap_slope = np.exp(-np.diff(edges)) / -np.expm1(-np.diff(edges))
    cross_weight = -(lower_density[:, None] * is_lower[ratings] + upper_density[:, None] * is_upper[ratings])
    return Slopes(
        score=lower + upper - 1,
        cut_score=np.bincount(ratings, 1 - upper) @ is_upper
        - np.bincount(ratings, lower) @ is_lower
        + (counts * gap_slope) @ widens,
        weight=lower_density + upper_density,
        cross_weight=cross_weight,
        cut_weight=widens.T * (counts * gap_slope * (1 + gap_slope)) @ widens
        - np.diag(cross_weight.sum(axis=0)),
    )


def _edges(free_cuts: Floats) -> Floats:
    return np.concatenate([[-np.inf, FIRST_CUT], free_cuts, [np.inf]])
