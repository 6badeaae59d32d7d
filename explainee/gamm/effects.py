"""What each covariate does on the latent scale, with its uncertainty. Findings and plots read these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

from explainee.gamm.columns import DISPLAY, SALIENCY, SENTENCE, WORKER
from explainee.gamm.estimate import Estimate
from explainee.gamm.scale import information
from explainee.gamm.specification import Specification, Term

Z_95 = 1.959964


@dataclass(frozen=True, eq=False)
class Effect:
    covariate: str
    display: str | None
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

    def nearest(self, value: float | str) -> int:
        return int(np.argmin(self.at != value if isinstance(value, str) else np.abs(self.at - value)))

    def contrast(self, first: int, second: int) -> tuple[float, float]:
        """How far one point lies above another, and the standard error of that."""
        signs = np.zeros(len(self.at))
        signs[first] += 1
        signs[second] -= 1
        return float(signs @ self.values), float(np.sqrt(max(signs @ self.covariance @ signs, 0)))

    def on_rows(self, rows: pd.DataFrame) -> np.ndarray:
        column = rows[self.covariate]
        return self.values[column.cat.codes] if self.categorical else np.interp(column, self.at, self.values)


class Effects:
    """Effects are relative to the average rated word, so that they mean the same under both engines."""

    def __init__(self, specification: Specification, estimate: Estimate) -> None:
        self.specification = specification
        self.estimate = estimate

    @cached_property
    def covariates(self) -> list[str]:
        """Those that describe a word or its trial, the numeric ones first."""
        terms = sorted(self.specification.terms, key=lambda term: term.categorical)
        names = dict.fromkeys(term.covariates[0] for term in terms)
        return [name for name in names if name not in (DISPLAY, WORKER, SENTENCE)]

    @property
    def displays(self) -> list[str | None]:
        """Each display that has effects of its own; None stands for all of the ratings."""
        return [*self.specification.displays] or [None]

    def term(self, covariate: str, display: str | None = None) -> Term:
        return next(
            term
            for term in self.specification.terms
            if term.covariates == (covariate,) and term.display in (None, display)
        )

    def shown_in(self, display: str | None) -> np.ndarray:
        rows = self.specification.rows
        return np.ones(len(rows), dtype=bool) if display is None else (rows[DISPLAY] == display).to_numpy()

    def of(self, covariate: str, display: str | None = None, *, interactions: bool = False) -> Effect:
        """With `interactions`, those of the covariate are added, averaged over the other covariate."""
        weights = self._weights(covariate, display, interactions)
        return self._effect(covariate, display, weights, self._hidden_slope(covariate, display))

    def difference(self, covariate: str, display: str) -> Effect:
        """A display's curve minus that of the reference display."""
        reference = self.specification.displays[0]
        weights = self._weights(covariate, display) - self._weights(covariate, reference)
        slopes = self._hidden_slope(covariate, display) + self._hidden_slope(covariate, reference)
        return self._effect(covariate, display, weights, slopes)

    def levels_of_displays(self) -> Effect:
        """How high each display's ratings lie, for the same words and scores."""
        weights = np.array([self._level(display) for display in self.specification.displays])
        return self._effect(DISPLAY, None, weights - weights[0], 0)

    def surface(self, term: Term) -> np.ndarray:
        """An interaction on its axes, the first covariate down the rows."""
        fitted = self.estimate.terms[term.label]
        shape = [len(axis) for axis in self.specification.axes(term)]
        return (self._columns(term) @ self.estimate.coefficients[fitted.columns]).reshape(shape)

    def _effect(
        self, covariate: str, display: str | None, weights: np.ndarray, slope_variance: float
    ) -> Effect:
        term = self.term(covariate, display)
        at, shares = self._points(term), self._shares(term)
        used = np.flatnonzero(weights.any(axis=0))
        covariance = weights[:, used] @ self.estimate.covariance[np.ix_(used, used)] @ weights[:, used].T
        if slope_variance:
            covariance += slope_variance * np.outer(at - shares @ at, at - shares @ at)
        return Effect(covariate, display, at, shares, weights @ self.estimate.coefficients, covariance)

    def _weights(self, covariate: str, display: str | None, interactions: bool = False) -> np.ndarray:
        """The matrix that turns the coefficients into the effect."""
        main = self.term(covariate, display)
        at = self._points(main)
        weights = np.zeros((len(at), self.specification.size))
        for term in self.specification.terms:
            columns = self.estimate.terms[term.label].columns
            if term == main:
                weights[:, columns] = self._columns(term)
            elif term.kind == "random" and term.covariates[:-1] == (covariate,):
                weights[:, columns] = at[:, None] / self.specification.width(term)
            elif term.kind == "interaction" and interactions and covariate in term.covariates:
                weights[:, columns] = self._averaged_interaction(term, covariate, at)
        weights -= self._shares(main) @ weights
        # Saliency is what a display is meant to convey, so its curves keep the displays' levels apart.
        if covariate == SALIENCY and display is not None:
            weights += self._level(display) - self._level(self.specification.displays[0])
        return weights

    def _level(self, display: str) -> np.ndarray:
        """The display's own terms, averaged over all rows."""
        weights = np.zeros(self.specification.size)
        for term in self.specification.terms:
            columns = self.estimate.terms[term.label].columns
            if term.display == display:
                weights[columns] = self._shares(term) @ self._columns(term)
            elif term.covariates == (DISPLAY,):
                weights[columns] = self._columns(term)[self.specification.displays.index(display)]
        return weights

    def _averaged_interaction(self, term: Term, covariate: str, at: np.ndarray) -> np.ndarray:
        axes, own = self.specification.axes(term), term.covariates.index(covariate)
        basis = self._columns(term).reshape(len(axes[0]), len(axes[1]), -1)
        other = _spread(self.specification.rows[term.covariates[1 - own]], axes[1 - own])
        return _interpolation(at, axes[own]) @ np.tensordot(other, basis, (0, 1 - own))

    def _hidden_slope(self, covariate: str, display: str | None) -> float:
        """The variance that shrinking took from a smooth's straight-line part.

        A smooth that is shrunk flat has an interval of no width, and would differ "significantly" from any
        other. A slope with information I keeps the variance edf / I, so we give back (1 - edf) / I.
        """
        term = self.term(covariate, display)
        edf = self.estimate.terms[term.label].edf
        if term.kind != "smooth" or edf >= 1:
            return 0.0
        shown = self.shown_in(display)
        numbers = self.specification.rows.loc[shown].select_dtypes(float).assign(intercept=1.0)
        roots = np.sqrt(information(self.estimate.linear_predictor[shown], self.estimate.cut_points))
        own, others = roots * numbers.pop(covariate).to_numpy(), roots[:, None] * numbers.to_numpy()
        unexplained = np.sum((own - others @ np.linalg.lstsq(others, own)[0]) ** 2)
        # A covariate that repeats another has no information of its own; this keeps its band finite.
        return (1 - edf) / max(unexplained, 0.01 * np.ptp(self._points(term)) ** 2)

    def _points(self, term: Term) -> np.ndarray:
        if term.categorical:
            return np.array(self.specification.levels(term.covariates[0]), dtype=object)
        return self.specification.axes(term)[0]

    def _shares(self, term: Term) -> np.ndarray:
        column = self.specification.rows[term.covariates[0]]
        if term.categorical:
            return column.value_counts(normalize=True, sort=False).to_numpy()
        return _spread(column, self._points(term))

    def _columns(self, term: Term) -> np.ndarray:
        """The term's model matrix at its points."""
        if (basis := self.estimate.terms[term.label].basis) is not None:
            return basis
        return np.eye(len(self._points(term)))[:, int(term.kind == "factor") :]


def _interpolation(values: np.ndarray, axis: np.ndarray) -> np.ndarray:
    return BSpline.design_matrix(values, np.r_[axis[0], axis, axis[-1]], 1)


def _spread(values: pd.Series, axis: np.ndarray) -> np.ndarray:
    """Weights on the axis whose sum with any curve is that curve's mean over the values."""
    return _interpolation(values.to_numpy(dtype=float, copy=True), axis).mean(axis=0)
