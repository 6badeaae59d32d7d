"""Spline bases, centred and rotated so that their wiggliness penalties are diagonal."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.interpolate import CubicSpline

from explainee.stats.builtin.arrays import Floats

MAX_KNOTS = 200
GRID_POINTS = 1000


@dataclass(frozen=True)
class Basis:
    """Natural cubic splines. The last one is the straight line, whose wiggliness is 0."""

    curves: CubicSpline
    wiggliness: Floats

    def __call__(self, x: Floats) -> Floats:
        return self.curves(np.clip(x, self.curves.x[0], self.curves.x[-1]))


def thin_plate(x: Floats, size: int) -> Basis:
    """The thin-plate regression spline of Wood (2003), with `size` - 1 columns once centred."""
    distinct = _distinct_values(x)
    knots = np.quantile(distinct, np.linspace(0, 1, min(len(distinct), MAX_KNOTS)))
    line = (knots - knots.mean()) / knots.std()
    strengths, shapes = linalg.eigh(np.abs(line[:, None] - line) ** 3 / 12, driver="evd")
    strongest = np.argsort(-np.abs(strengths))[:size]
    strengths, shapes = strengths[strongest], shapes[:, strongest]
    # The kernel's weights must be orthogonal to 1 and x, or the wiggliness would be infinite.
    allowed = linalg.null_space(np.vander(line, 2).T @ shapes)
    wiggliness, rotation = linalg.eigh(allowed.T * strengths @ allowed)
    # Beside a far outlier, the finer shapes are rounding noise, and their wiggliness may come out negative.
    wiggliness = wiggliness.clip(min=np.finfo(float).eps * np.abs(strengths).max())
    at_knots = np.column_stack([shapes * strengths @ allowed @ rotation, line])
    at_knots -= CubicSpline(knots, at_knots, bc_type="natural")(distinct).mean(axis=0)
    scale = np.sqrt(np.mean(at_knots**2, axis=0))
    return Basis(CubicSpline(knots, at_knots / scale, bc_type="natural"), np.append(wiggliness, 0) / scale**2)


def cubic_margin(x: Floats, size: int) -> Basis:
    """One side of an interaction: `size` knots at quantiles, and `size` - 1 columns once centred."""
    distinct = _distinct_values(x)
    knots = np.quantile(distinct, np.linspace(0, 1, size))
    cardinal = CubicSpline(knots, np.eye(size), bc_type="natural")
    centred = linalg.null_space(cardinal(distinct).mean(axis=0, keepdims=True))
    # Second derivatives are linear between knots, so Simpson's rule integrates their products exactly.
    widths = np.diff(knots)[:, None]
    bends = [cardinal(at, 2) @ centred for at in (knots[:-1], (knots[:-1] + knots[1:]) / 2, knots[1:])]
    roots = np.vstack(
        [np.sqrt(weight * widths) * bend for weight, bend in zip((1, 4, 1), bends, strict=True)]
    )
    _, singular, rotation = linalg.svd(roots, full_matrices=False)
    wiggliness = np.append((singular[:-1] / singular[0]) ** 2, 0)
    return Basis(CubicSpline(knots, centred @ rotation.T, bc_type="natural"), wiggliness)


def _distinct_values(x: Floats) -> Floats:
    """Knots and centring follow these, not the rows, as they do in a discretised fit by mgcv."""
    distinct = np.unique(x)
    if len(distinct) <= GRID_POINTS:
        return distinct
    step = np.ptp(distinct) / (GRID_POINTS - 1)
    rounded = distinct[0] + step * np.unique(np.round((distinct - distinct[0]) / step))
    # A far outlier can squeeze all other values onto a few grid points, too few for a basis.
    return rounded if len(rounded) >= 50 else distinct
