"""What each covariate does on the latent scale, with its uncertainty. Findings and plots read these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

from explainee.stats.estimate import Estimate
from explainee.stats.frame import ModelFrame, Term, groupings
from explainee.stats.scale import information

Z_95 = 1.959964


@dataclass(frozen=True, eq=False)
class Effect:
    covariate: str
    condition: str | None
    at: np.ndarray
    """Increasing values of a numeric covariate, or the levels of a factor."""
    shares: np.ndarray
    """How the ratings are spread over `at`."""
    values: np.ndarray
    covariance: np.ndarray

    @property
    def categorical(self) -> bool:
        return self.at.dtype == object

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariance).clip(min=0))


class Effects:
    """Effects are relative to the average row, so that they mean the same under both engines."""

    def __init__(self, frame: ModelFrame, estimate: Estimate) -> None:
        self.frame = frame
        self.specification = frame.specification
        self.estimate = estimate
        self._spreads: dict[tuple[str, bytes], np.ndarray] = {}

    @cached_property
    def covariates(self) -> list[str]:
        """Those that describe an item or its trial, the numeric ones first."""
        terms = sorted(self.frame.terms, key=lambda term: term.categorical)
        names = dict.fromkeys(term.covariates[0] for term in terms)
        specification = self.specification
        roles = (specification.condition.column, *specification.groups, *groupings(specification))
        return [name for name in names if name not in roles]

    @property
    def conditions(self) -> list[str | None]:
        """Each condition that has effects of its own; None stands for all of the ratings."""
        if self.specification.signal is None:
            return [None]
        return [*self.frame.conditions] or [None]

    def term(self, covariate: str, condition: str | None = None) -> Term:
        return next(
            term
            for term in self.frame.terms
            if term.covariates == (covariate,) and term.condition in (None, condition)
        )

    def shown_in(self, condition: str | None) -> np.ndarray:
        rows = self.frame.rows
        if condition is None:
            return np.ones(len(rows), dtype=bool)
        return (rows[self.specification.condition.column] == condition).to_numpy()

    def of(self, covariate: str, condition: str | None = None, *, interactions: bool = False) -> Effect:
        """With `interactions`, those of the covariate are added, averaged over the other covariate."""
        weights = self._weights(covariate, condition, interactions)
        return self._effect(covariate, condition, weights, self._hidden_slope(covariate, condition))

    def surface(self, term: Term) -> np.ndarray:
        """An interaction on its axes, the first covariate down the rows."""
        fitted = self.estimate.terms[term.label]
        shape = [len(axis) for axis in self.frame.axes(term)]
        return (self._columns(term) @ self.estimate.coefficients[fitted.columns]).reshape(shape)

    def _effect(
        self, covariate: str, condition: str | None, weights: np.ndarray, slope_variance: float
    ) -> Effect:
        term = self.term(covariate, condition)
        at, shares = self._points(term), self._shares(term)
        used = np.flatnonzero(weights.any(axis=0))
        covariance = weights[:, used] @ self.estimate.covariance[np.ix_(used, used)] @ weights[:, used].T
        if slope_variance:
            covariance += slope_variance * np.outer(at - shares @ at, at - shares @ at)
        return Effect(covariate, condition, at, shares, weights @ self.estimate.coefficients, covariance)

    def _weights(self, covariate: str, condition: str | None, interactions: bool = False) -> np.ndarray:
        """The matrix that turns the coefficients into the effect."""
        main = self.term(covariate, condition)
        at = self._points(main)
        weights = np.zeros((len(at), self.frame.size))
        for term in self.frame.terms:
            columns = self.estimate.terms[term.label].columns
            if term == main:
                weights[:, columns] = self._columns(term)
            elif term.kind == "random" and term.covariates[:-1] == (covariate,):
                weights[:, columns] = at[:, None] / self.frame.width(term)
            elif term.kind == "interaction" and interactions and covariate in term.covariates:
                weights[:, columns] = self._averaged_interaction(term, covariate, at)
        weights -= self._shares(main) @ weights
        # The signal is what a condition is meant to convey, so its curves keep the conditions' levels apart.
        if covariate == self.specification.signal and condition is not None:
            weights += self._level(condition) - self._level(self.frame.conditions[0])
        return weights

    def _level(self, condition: str) -> np.ndarray:
        """The condition's own terms, averaged over all rows."""
        weights = np.zeros(self.frame.size)
        for term in self.frame.terms:
            columns = self.estimate.terms[term.label].columns
            if term.condition == condition:
                weights[columns] = self._shares(term) @ self._columns(term)
            elif term.covariates == (self.specification.condition.column,):
                weights[columns] = self._columns(term)[self.frame.conditions.index(condition)]
        return weights

    def _averaged_interaction(self, term: Term, covariate: str, at: np.ndarray) -> np.ndarray:
        axes, own = self.frame.axes(term), term.covariates.index(covariate)
        basis = self._columns(term).reshape(len(axes[0]), len(axes[1]), -1)
        other = self._spread(term.covariates[1 - own], axes[1 - own])
        return _interpolation(at, axes[own]) @ np.tensordot(other, basis, (0, 1 - own))

    def _hidden_slope(self, covariate: str, condition: str | None) -> float:
        """The variance that shrinking took from a smooth's straight-line part.

        A smooth that is shrunk flat has an interval of no width, and would differ "significantly" from any
        other. A slope with information I keeps the variance edf / I, so we give back (1 - edf) / I.
        """
        term = self.term(covariate, condition)
        edf = self.estimate.terms[term.label].edf
        if term.kind != "smooth" or edf >= 1:
            return 0.0
        shown = self.shown_in(condition)
        numbers = self.frame.rows.loc[shown].select_dtypes(float)
        numbers = numbers.drop(columns=self.specification.outcome.column, errors="ignore")
        roots = np.sqrt(information(self.estimate)[shown])
        own = roots * numbers.pop(covariate).to_numpy()
        others = np.column_stack([roots[:, None] * numbers.to_numpy(), roots])
        unexplained = np.sum((own - others @ np.linalg.lstsq(others, own)[0]) ** 2)
        # A covariate that repeats another has no information of its own; this keeps its band finite.
        least = 0.01 * (np.ptp(self._points(term)) / (self.estimate.residual_sd or 1)) ** 2
        return (1 - edf) / max(unexplained, least)

    def _points(self, term: Term) -> np.ndarray:
        if term.categorical:
            return np.array(self.frame.levels(term.covariates[0]), dtype=object)
        return self.frame.axes(term)[0]

    def _shares(self, term: Term) -> np.ndarray:
        column = self.frame.rows[term.covariates[0]]
        if term.categorical:
            return column.value_counts(normalize=True, sort=False).to_numpy()
        return self._spread(term.covariates[0], self._points(term))

    def _spread(self, covariate: str, axis: np.ndarray) -> np.ndarray:
        """Kept, because every interaction of a covariate asks for it."""
        key = covariate, axis.tobytes()
        if key not in self._spreads:
            self._spreads[key] = spread(self.frame.rows[covariate], axis)
        return self._spreads[key]

    def _columns(self, term: Term) -> np.ndarray:
        """The term's model matrix at its points."""
        if (basis := self.estimate.terms[term.label].basis) is not None:
            return basis
        return np.eye(len(self._points(term)))[:, int(term.kind == "factor") :]


def _interpolation(values: np.ndarray, axis: np.ndarray) -> np.ndarray:
    return BSpline.design_matrix(values, np.r_[axis[0], axis, axis[-1]], 1)


def spread(values: pd.Series, axis: np.ndarray) -> np.ndarray:
    """Weights on the axis whose sum with any curve is that curve's mean over the values."""
    return _interpolation(values.to_numpy(dtype=float, copy=True), axis).mean(axis=0)
