"""Tests of terms: Wald for parametric terms, and Wood's (2013) test, made stricter, for penalised ones."""

import numpy as np
from scipy import optimize, special

from explainee.stats.builtin.arrays import Floats
from explainee.stats.builtin.search import Optimum
from explainee.stats.frame import Term


def term_test(optimum: Optimum, term: Term) -> tuple[float, float]:
    """The statistic and its p-value."""
    design, penalty = optimum.point.design, optimum.smoothing.penalty
    columns = design.columns[term]
    estimate = optimum.point.coefficients[columns]
    covariances = optimum.smoothing.posterior.columns(columns)
    if term.parametric:
        statistic = float(estimate @ np.linalg.solve(covariances[columns], estimate))
        if design.frame.family == "continuous":
            freedom = max(len(design.frame.rows) - optimum.smoothing.column_edf.sum(), 1)
            return statistic, special.fdtrc(len(columns), freedom, statistic / len(columns))
        return statistic, special.chdtrc(len(columns), statistic)
    # In units of the term's prior, and along the eigenvectors of its covariance, Q = V⁻¹ - S is diagonal.
    roots = np.sqrt(penalty)
    scaled = roots[:, None] * covariances * roots[columns]
    kept, directions = np.linalg.eigh(scaled[columns])
    informed = kept < 1 - 1e-12
    if not informed.any():
        return 0.0, 1.0
    kept, directions = kept[informed].clip(min=1e-15), directions[:, informed]
    directions *= np.sqrt(1 / kept - 1)
    statistic = np.sum((roots[columns] * estimate @ directions) ** 2)
    # Under the null the estimate varies by V - VSV, where S leaves out the other random effects:
    # they vary from sample to sample too. For a curve it also leaves out the other curves, because
    # what smoothing takes from one of them leaks into a correlated one.
    fixed = ~design.is_random if term.kind == "random" else ~design.is_random & ~design.is_curve
    fixed[columns] = False
    leak = scaled[fixed] @ directions
    weights = np.linalg.eigvalsh(np.diag((1 - kept) ** 2) - leak.T @ leak)
    weights = weights[weights > 1e-12 * np.abs(weights).max()]
    # The ratings chose the smoothing that they are tested with, so each of the term's penalties was a
    # chance to find a pattern in noise. A random effect has one, a curve two, an interaction three.
    chances = int(design.penalties[:, columns].any(axis=1).sum())
    return statistic, at_least_one_of(chances, weighted_chi_squared_tail(statistic, weights))


def at_least_one_of(chances: int, p_value: float) -> float:
    """Šidák's 1 - (1 - p)ⁿ, in a form that keeps a tiny p's precision."""
    return float(special.betainc(1, chances, p_value))


def weighted_chi_squared_tail(value: float, weights: Floats) -> float:
    """P(Σ wᵢχ²₁ > value), by inverting the moment generating function M.

    The tail is the integral of M(z) exp(-z·value) / 2πiz up a path that passes right of 0. Ours goes
    through the saddle point and leans right, so nothing cancels and tiny p-values keep their precision.
    """
    if len(weights) == 0 or value <= 1e-20 * weights.max():
        return 1.0
    value, weights = value / weights.max(), weights / weights.max()
    saddle = optimize.brentq(
        lambda z: np.sum(weights / (1 - 2 * z * weights)) - value - 1 / z, 1e-9, 0.5 - 1e-15
    )
    spacing = 0.1
    offsets = np.exp(np.arange(-35, 50, spacing) + 3j * np.pi / 8)
    # Further out, M has grown by less than 2 for each weight and exp(-z·value) has wiped it out.
    offsets = offsets[offsets.real * value < 50 + len(weights)]
    z = saddle + offsets
    # In real arithmetic, because the complex logarithm is several times slower.
    real, imaginary = 1 - 2 * np.outer(z.real, weights), -2 * np.outer(z.imag, weights)
    logs = np.log(real**2 + imaginary**2).sum(axis=1) / 2 + 1j * np.arctan2(imaginary, real).sum(axis=1)
    integrand = np.exp(-logs / 2 - z * value) / z
    return float(np.clip(np.sum(integrand * offsets).imag * spacing / np.pi, 0, 1))
