"""The ordered logit likelihood. With two categories it is that of logistic regression."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit, log_expit, logit

from explainee.stats.builtin.arrays import Floats, Integers
from explainee.stats.builtin.likelihood import Slopes

QUADRATURE_POINTS = 61


@dataclass(frozen=True, eq=False)
class OrderedLogit:
    categories: Integers
    """Each row's, from 0."""
    first_cut: float
    """It is fixed, because the model has an intercept."""
    # Beyond this, a rare level's few ratings would overshoot unnoticed while the total still improves.
    trusted_reach: float = 4.0

    def of_rows(self, chosen: Integers) -> Self:
        return replace(self, categories=self.categories[chosen])

    def null_fit(self) -> tuple[float, Floats]:
        quantiles = logit(np.cumsum(np.bincount(self.categories))[:-1] / len(self.categories))
        intercept = self.first_cut - quantiles[0]
        return intercept, quantiles[1:] + intercept

    def log_likelihood(self, predictor: Floats, free_cuts: Floats) -> Floats:
        """Cut points out of order make every rating impossible."""
        edges = self._edges(free_cuts)
        gaps = np.diff(edges)
        if (gaps <= 0).any():
            return np.full(len(predictor), -np.inf)
        # F(u) - F(l) = F(u) F(-l) (1 - exp(l - u)), which keeps its precision in the tails.
        below = log_expit(edges[self.categories + 1] - predictor)
        above = log_expit(predictor - edges[self.categories])
        return below + above + np.log(-np.expm1(-gaps))[self.categories]

    def slopes(self, predictor: Floats, free_cuts: Floats) -> Slopes:
        given = self.categories
        edges = self._edges(free_cuts)
        lower = expit(edges[given] - predictor)
        upper = expit(edges[given + 1] - predictor)
        lower_density = lower * (1 - lower)
        upper_density = upper * (1 - upper)
        # For each category, which free cut point is its lower edge and which its upper.
        is_free = np.eye(len(edges))[:, 2:-1]
        is_lower, is_upper = is_free[:-1], is_free[1:]
        widens = is_upper - is_lower
        counts = np.bincount(given)
        gap_slope = np.exp(-np.diff(edges)) / -np.expm1(-np.diff(edges))
        cross_weight = -(lower_density[:, None] * is_lower[given] + upper_density[:, None] * is_upper[given])
        return Slopes(
            score=lower + upper - 1,
            cut_score=np.bincount(given, 1 - upper) @ is_upper
            - np.bincount(given, lower) @ is_lower
            + (counts * gap_slope) @ widens,
            weight=lower_density + upper_density,
            cross_weight=cross_weight,
            cut_weight=widens.T * (counts * gap_slope * (1 + gap_slope)) @ widens
            - np.diag(cross_weight.sum(axis=0)),
        )

    def weight_slopes(self, predictor: Floats, free_cuts: Floats, factors: Floats) -> tuple[Floats, Floats]:
        """The gradient of Σ factor · weight over the rows, by linear predictor and by free cut point."""
        edges = self._edges(free_cuts)
        by_row = np.zeros(len(predictor))
        by_edge = np.zeros(len(edges))
        for edge in (self.categories, self.categories + 1):
            below = expit(edges[edge] - predictor)
            slope = factors * below * (1 - below) * (1 - 2 * below)
            by_row -= slope
            by_edge += np.bincount(edge, slope, len(edges))
        return by_row, by_edge[2:-1]

    def rescaled(self, predictor: Floats, edf: float) -> Self:
        return self

    def forecast(self, predictor: Floats, spread: Floats, free_cuts: Floats) -> Floats:
        """A column for each category: its probability."""
        distances = self._edges(free_cuts) - predictor[:, None]
        nodes, weights = hermegauss(QUADRATURE_POINTS)
        below = sum(
            weight * expit(distances - node * spread[:, None])
            for node, weight in zip(nodes, weights / weights.sum(), strict=True)
        )
        return np.diff(below, axis=1)

    def _edges(self, free_cuts: Floats) -> Floats:
        return np.concatenate([[-np.inf, self.first_cut], free_cuts, [np.inf]])
