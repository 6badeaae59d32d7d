"""What an engine returns. Everything after this point is the same for both engines."""

from dataclasses import dataclass

import numpy as np

from explainee.errors import InputError

FIRST_CUT = {"ordinal": -1.0, "binary": 0.0}
"""As in mgcv. At 0, the linear predictor of a binary outcome is its log odds."""


class FitError(InputError):
    """The engine gave no result. The message says why, and what to try."""


@dataclass(frozen=True)
class TermEstimate:
    columns: slice
    """Where the term's coefficients stand. Those of a factor or random effect follow its levels."""
    edf: float
    """Effective degrees of freedom; for a parametric term, its degrees of freedom."""
    reference_df: float
    statistic: float
    """On the chi-squared scale."""
    p_value: float
    basis: np.ndarray | None = None
    """A numeric term's model matrix on `ModelFrame.grid`, as for a row of the term's own condition."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """The model is P(category <= j) = logistic(cut_points[j] - linear predictor).

    A continuous outcome is normal around the linear predictor instead.
    """

    coefficients: np.ndarray
    """The intercept comes first."""
    covariance: np.ndarray
    """The Bayesian covariance of the coefficients, given the smoothing parameters."""
    cut_points: np.ndarray
    """The first is fixed at `FIRST_CUT`. A continuous outcome has none."""
    terms: dict[str, TermEstimate]
    """By label, for every term of the frame."""
    linear_predictor: np.ndarray
    """For each row, random effects included."""
    converged: bool
    versions: dict[str, str]
    """Of the software that only this engine uses."""
    notes: tuple[str, ...] = ()
    near_optima: tuple[dict[str, float], ...] = ()
    """From an engine that tries several starts: each term's p-value at every near-equal optimum."""
    script_seconds: float | None = None
    """From mgcv: the CPU time of analysis.R, without R's start. Benchmarks compare with it."""
    residual_sd: float | None = None
    """Of a continuous outcome around its linear predictor."""
