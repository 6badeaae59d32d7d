"""From a model frame to a model matrix whose penalties are all diagonal."""

from copy import copy
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import sparse

from explainee.stats.builtin.arrays import Floats, Integers
from explainee.stats.builtin.gaussian import Gaussian
from explainee.stats.builtin.likelihood import Likelihood
from explainee.stats.builtin.logit import OrderedLogit
from explainee.stats.builtin.matrix import ModelMatrix
from explainee.stats.builtin.splines import Basis, cubic_margin, thin_plate
from explainee.stats.estimate import FIRST_CUT
from explainee.stats.frame import ModelFrame, Term

# A level whose few ratings all lie at one end of the scale has an infinite estimate. A prior this wide
# keeps it finite, and with it the criterion by which starts are compared, and moves nothing else.
PARAMETRIC_PRIOR_SD = 1000.0


class Design:
    """`penalties` has a row for each smoothing parameter: the diagonal of its penalty."""

    def __init__(self, frame: ModelFrame) -> None:
        self.frame = frame
        self.likelihood = _likelihood(frame)
        # Caching a method would make a reference cycle, and keep the matrix until the next collection.
        self._basis = cache(partial(_make_basis, frame.rows))
        fixed = [term for term in frame.terms if term.kind != "random"]
        grouped = _largest_group(frame)
        others = [term for term in frame.terms if term not in fixed + grouped]
        self.columns = _place(frame, fixed + others, grouped)
        self.matrix = ModelMatrix(
            dense=self._dense(fixed),
            random=self._random(others + grouped, 1 + sum(map(frame.width, fixed))),
            levels=frame.width(grouped[0]) if grouped else 0,
            effects=len(grouped),
        )
        self.ridge = np.zeros(self.matrix.width)
        self.is_random = np.arange(self.matrix.width) >= self.matrix.dense.shape[1]
        parts = [(term, part) for term in frame.terms for part in self._penalty_parts(term)]
        self.penalties = np.zeros((len(parts), self.matrix.width))
        for row, (term, part) in enumerate(parts):
            self.penalties[row, self.columns[term]] = part
        self.is_curve = ~self.is_random & self.penalties.any(axis=0)
        for term in fixed:
            if term.parametric:
                spans = np.ptp(self.matrix.dense[:, self.columns[term]], axis=0)
                self.ridge[self.columns[term]] = (spans / PARAMETRIC_PRIOR_SD) ** 2

    def of_rows(self, chosen: Integers) -> "Design":
        """The same columns and penalties on some of the rows."""
        part = copy(self)
        part.likelihood = self.likelihood.of_rows(chosen)
        part.matrix = replace(self.matrix, dense=self.matrix.dense[chosen], random=self.matrix.random[chosen])
        return part

    def numeric_columns(self, term: Term, values: pd.DataFrame | dict[str, Floats]) -> Floats:
        covariates = [np.asarray(values[name], dtype=float) for name in term.covariates]
        if term.kind == "linear":
            return np.column_stack(covariates)
        return _row_products([basis(x) for basis, x in zip(self._bases(term), covariates, strict=True)])

    def _dense(self, terms: list[Term]) -> Floats:
        rows = self.frame.rows
        # Each covariate is a margin of several interactions, so its basis is evaluated once.
        margin = cache(lambda kind, name, size: self._basis(kind, name, size)(rows[name].to_numpy(float)))
        dense = np.ones((len(rows), 1 + sum(map(self.frame.width, terms))))
        for term in terms:
            if term.kind == "factor":
                block = _codes(rows, term)[:, None] == 1 + np.arange(self.frame.width(term))
            elif term.kind == "linear":
                block = self.numeric_columns(term, rows)
            else:
                block = _row_products([margin(term.kind, name, term.k) for name in term.covariates])
            if term.condition is not None:
                block = block * _applies(rows, term)[:, None]
            first = self.columns[term][0]
            dense[:, first : first + block.shape[1]] = block
        return dense

    def _random(self, terms: list[Term], first_column: int) -> sparse.csr_array:
        rows = self.frame.rows
        matrix = sparse.csr_array((len(rows), sum(map(self.frame.width, terms))))
        for term in terms:
            values = _applies(rows, term)
            for name in term.covariates[:-1]:
                values = values * (rows[name].to_numpy(float) - self.frame.slope_origin(name))
            places = (np.arange(len(rows)), self.columns[term][_codes(rows, term)] - first_column)
            matrix += sparse.csr_array((values, places), shape=matrix.shape)
        return matrix

    def _penalty_parts(self, term: Term) -> list[Floats]:
        """Wiggliness along each covariate, then the null space, so that a term can shrink to nothing."""
        if term.parametric:
            return []
        if term.kind == "random":
            return [np.ones(self.frame.width(term))]
        axes = np.meshgrid(*(basis.wiggliness for basis in self._bases(term)), indexing="ij")
        wiggliness = [axis.ravel() for axis in axes]
        return [*wiggliness, (np.sum(wiggliness, axis=0) == 0).astype(float)]

    def _bases(self, term: Term) -> list[Basis]:
        return [self._basis(term.kind, name, term.k) for name in term.covariates]


def _likelihood(frame: ModelFrame) -> Likelihood:
    if frame.family == "continuous":
        return Gaussian.of(frame.ratings)
    return OrderedLogit(frame.categories, FIRST_CUT[frame.family])


def _row_products(margins: list[Floats]) -> Floats:
    """One basis as it is, or every product of a column of the first with one of the second."""
    if len(margins) == 1:
        return margins[0]
    return (margins[0][:, :, None] * margins[1][:, None, :]).reshape(len(margins[0]), -1)


def _make_basis(rows: pd.DataFrame, kind: str, covariate: str, size: int) -> Basis:
    make = thin_plate if kind == "smooth" else cubic_margin
    return make(rows[covariate].to_numpy(float), size)


def _largest_group(frame: ModelFrame) -> list[Term]:
    """The random effects of the factor with the most columns, usually participants or sentences."""
    groups: dict[str, list[Term]] = {}
    for term in frame.terms:
        if term.kind == "random":
            groups.setdefault(term.covariates[-1], []).append(term)
    return max(groups.values(), key=lambda terms: sum(map(frame.width, terms)), default=[])


def _place(frame: ModelFrame, core: list[Term], grouped: list[Term]) -> dict[Term, Integers]:
    columns, start = {}, 1
    for term in core:
        columns[term] = start + np.arange(frame.width(term))
        start += frame.width(term)
    for effect, term in enumerate(grouped):
        columns[term] = start + effect + len(grouped) * np.arange(frame.width(term))
    return columns


def _codes(rows: pd.DataFrame, term: Term) -> Integers:
    return rows[term.covariates[-1]].cat.codes.to_numpy(np.intp)


def _applies(rows: pd.DataFrame, term: Term) -> Floats:
    return np.ones(len(rows)) if term.condition is None else (rows[term.by] == term.condition).to_numpy(float)
