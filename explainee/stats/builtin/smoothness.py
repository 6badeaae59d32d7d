"""Choosing the smoothing parameters of a working model."""

import numpy as np

from explainee.stats.builtin.arrays import Flags, Floats
from explainee.stats.builtin.reml import Smoothing

MAX_STEPS = 100
MAX_HALVINGS = 8
LONGEST_STEP = 4.0
LOG_SMOOTHING_RANGE = (-50.0, 80.0)
SMALL_EDF, SHRUNK_EDF = 0.1, 1e-3
LEAST_CURVATURE = 0.05
TAIL_FLATTENING = 0.7
WORTH_NARROWING = 0.75


def fellner_schall(smoothing: Smoothing) -> Floats:
    """The update of Wood and Fasiolo (2017): slow near an optimum, but cheap and safe far from one."""
    ratio = smoothing.edf.clip(min=1e-12) / (smoothing.parts @ smoothing.best**2).clip(min=1e-12)
    change = np.log(ratio).clip(-LONGEST_STEP, LONGEST_STEP)
    return np.clip(smoothing.log_smoothing + change, *LOG_SMOOTHING_RANGE)


def settled(smoothing: Smoothing, is_curve: Flags, tolerance: float) -> Smoothing:
    """A minimum of the criterion; `smoothing` itself if it is one.

    Nearly all steps go into sharing the signal out among the curves. Those are taken in a model narrowed
    to the curves' columns that still matter, where they cost a fraction.
    """
    for _ in range(MAX_STEPS):
        if not _moving(smoothing, tolerance).any():
            break
        before = smoothing
        smoothing = _towards(smoothing, _narrow_step(smoothing, is_curve, tolerance), tries=1)
        if _moving(smoothing, tolerance).any():
            smoothing = _towards(smoothing, _newton_step(smoothing))
        if smoothing is before:
            break
    return smoothing


def _narrow_step(smoothing: Smoothing, is_curve: Flags, tolerance: float) -> Floats:
    """The way to a minimum in the parameters of the curves that have not shrunk away, if it saves work."""
    active = ((smoothing.edf >= SHRUNK_EDF) | _moving(smoothing, tolerance)) & smoothing.parts[
        :, is_curve
    ].any(axis=1)
    idle = smoothing.column_edf < SHRUNK_EDF * smoothing.shares[~active].sum(axis=0)
    kept = smoothing.parts[active].any(axis=0) & ~idle
    change = np.zeros(len(active))
    if _moving(smoothing, tolerance)[active].any() and kept.sum() < WORTH_NARROWING * len(kept):
        start = smoothing.log_smoothing[active]
        narrow = Smoothing(smoothing.narrowed(active, kept), start)
        change[active] = settled(narrow, is_curve[kept], tolerance).log_smoothing - start
    return change


def _free(smoothing: Smoothing) -> Flags:
    return (smoothing.edf >= SHRUNK_EDF) | (smoothing.gradient > 0)


def _scale(smoothing: Smoothing) -> Floats:
    """Gradients are judged against this, so that a small term can come back and a large one may be rough."""
    return np.sqrt(smoothing.edf.clip(min=1e-9))


def _moving(smoothing: Smoothing, tolerance: float) -> Flags:
    return _free(smoothing) & (np.abs(smoothing.gradient) > tolerance * _scale(smoothing))


def _newton_step(smoothing: Smoothing) -> Floats:
    free, gradient = _free(smoothing), smoothing.gradient
    scale = _scale(smoothing)[free]
    # Where a term vanishes or comes back, the criterion goes like exp(-ρ) and a plain Newton step is only 1.
    in_tail = (gradient < 0) | (smoothing.edf < SMALL_EDF)
    hessian = smoothing.hessian() + TAIL_FLATTENING * np.diag(gradient * in_tail)
    curvatures, directions = np.linalg.eigh(hessian[np.ix_(free, free)] / np.outer(scale, scale))
    slopes = directions.T @ (gradient[free] / scale)
    change = np.zeros_like(gradient)
    change[free] = -directions @ (slopes / np.abs(curvatures).clip(min=LEAST_CURVATURE)) / scale
    return change.clip(-LONGEST_STEP, LONGEST_STEP)


def _towards(smoothing: Smoothing, change: Floats, tries: int = MAX_HALVINGS) -> Smoothing:
    """The change, halved until the criterion falls."""
    for halvings in range(tries if change.any() else 0):
        log_smoothing = np.clip(smoothing.log_smoothing + change / 2**halvings, *LOG_SMOOTHING_RANGE)
        moved = Smoothing(smoothing.model, log_smoothing)
        if moved.criterion < smoothing.criterion:
            return moved
    return smoothing
