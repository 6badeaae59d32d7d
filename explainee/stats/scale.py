"""From the latent scale to the ratings that people give."""

import numpy as np
from scipy.special import expit

from explainee.stats.estimate import Estimate


def cumulative(latent: np.ndarray, cut_points: np.ndarray) -> np.ndarray:
    """For each row, the chance of falling below each edge of the categories: 0 first and 1 last."""
    return expit(np.r_[-np.inf, cut_points, np.inf] - latent[:, None])


def expected_rating(latent: np.ndarray, cut_points: np.ndarray, scale_points: np.ndarray) -> np.ndarray:
    """Without cut points the outcome is continuous, and the latent scale is its own."""
    if len(cut_points) == 0:
        return latent
    return np.diff(cumulative(latent, cut_points)) @ scale_points


def information(estimate: Estimate) -> np.ndarray:
    """The Fisher information that each row's rating holds about its latent value."""
    if estimate.residual_sd is not None:
        return np.full(len(estimate.linear_predictor), estimate.residual_sd**-2)
    edges = cumulative(estimate.linear_predictor, estimate.cut_points)
    return np.sum(np.diff(edges) * (edges[:, :-1] + edges[:, 1:] - 1) ** 2, axis=1)
