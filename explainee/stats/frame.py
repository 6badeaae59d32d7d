"""What an engine is asked to fit: the terms of a model, and the rows to fit them on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from explainee.stats.specification import Covariate, Family, Specification

Kind = Literal["factor", "linear", "smooth", "interaction", "random"]

CURVE_POINTS = 200
SURFACE_POINTS = 60


@dataclass(frozen=True)
class Grouping(Covariate):
    """A column whose values recur, as items do. It gets a random intercept, and no finding."""

    categorical: bool = True


def groupings(specification: Specification) -> list[str]:
    return [each.column for each in specification.covariates if isinstance(each, Grouping)]


@dataclass(frozen=True)
class Term:
    """One row of the term table.

    factor       (name,)             unpenalised; one coefficient for each level after the first
    linear       (name,)             unpenalised; one coefficient on the raw value
    smooth       (name,)             s(name, k): a centred thin-plate spline of k - 1 coefficients
    interaction  (a, b)              ti(a, b): two centred cubic splines of k knots, (k - 1)² coefficients
    random       (name,), (x, name)  s(..., bs = "re"): an intercept, or a slope on x, for each level;
                                     the slope is on x less `ModelFrame.slope_origin`
    """

    kind: Kind
    covariates: tuple[str, ...]
    k: int = 0
    condition: str | None = None
    """The key of the one condition whose rows the term applies to. It is zero elsewhere."""
    by: str = ""
    """The column that holds that key."""

    @property
    def parametric(self) -> bool:
        return self.kind in ("factor", "linear")

    @property
    def categorical(self) -> bool:
        return self.kind in ("factor", "random")

    @property
    def label(self) -> str:
        """The name that mgcv prints."""
        if self.parametric:
            return self.covariates[0]
        call = f"{'ti' if self.kind == 'interaction' else 's'}({','.join(self.covariates)})"
        return call if self.condition is None else f"{call}:{self.by}{self.condition}"


@dataclass(frozen=True, eq=False)
class ModelFrame:
    specification: Specification
    model: str
    """main, interactions, or "per-" and the label of the conditions."""
    terms: tuple[Term, ...]
    """Parametric terms first. Every model also has an intercept."""
    rows: pd.DataFrame
    """The outcome and the covariates. Factors are categoricals whose first level is the reference."""
    notes: tuple[str, ...] = ()
    """What was left out or reduced, and why."""
    only_condition: str | None = None
    """The key of the rows' condition, if all have the same."""

    @property
    def family(self) -> Family:
        """The outcome's, except that an ordinal one with only two answers is binary."""
        family = self.specification.outcome.family
        return "binary" if family == "ordinal" and len(self.scale_points) == 2 else family

    @property
    def needs_laplace_step(self) -> bool:
        """Whether the estimates go on from the joint mode. The paper's model, with a signal, stays."""
        has_random = any(term.kind == "random" for term in self.terms)
        return has_random and self.family != "continuous" and self.specification.signal is None

    @property
    def ratings(self) -> np.ndarray:
        return self.rows[self.specification.outcome.column].to_numpy()

    @property
    def participants(self) -> np.ndarray:
        """Each row's participant, as a number from 0. The rows have no column for a single one."""
        column = self.rows.get(self.specification.participant.column)
        return np.zeros(len(self.rows), dtype=int) if column is None else column.cat.codes.to_numpy(int)

    @cached_property
    def scale_points(self) -> np.ndarray:
        """The ratings that were given. The model has a category for each, and one cut point fewer."""
        return np.unique(self.ratings)

    @cached_property
    def categories(self) -> np.ndarray:
        """Each row's position in `scale_points`, from 0."""
        return np.searchsorted(self.scale_points, self.ratings)

    @property
    def conditions(self) -> list[str]:
        """The conditions that are compared, the reference first; empty if there is only one."""
        column = self.specification.condition.column
        return self.levels(column) if column in self.rows else []

    @property
    def interactions(self) -> list[Term]:
        return [term for term in self.terms if term.kind == "interaction"]

    def levels(self, factor: str) -> list[str]:
        return list(self.rows[factor].cat.categories)

    def slope_origin(self, covariate: str) -> float:
        """Where random slopes pivot: at 0 for a signal, as in the paper, and otherwise at the mean."""
        return 0.0 if covariate == self.specification.signal else float(self.rows[covariate].mean())

    def width(self, term: Term) -> int:
        """How many coefficients the term has."""
        if term.categorical:
            return len(self.levels(term.covariates[-1])) - (term.kind == "factor")
        return 1 if term.kind == "linear" else (term.k - 1) ** len(term.covariates)

    @property
    def size(self) -> int:
        return 1 + sum(map(self.width, self.terms))

    def axes(self, term: Term) -> list[np.ndarray]:
        """For each covariate of a numeric term, the increasing values on which it is tabulated."""
        size = SURFACE_POINTS if term.kind == "interaction" else CURVE_POINTS
        for name in term.covariates:
            if (name, size) not in self._axes:
                self._axes[name, size] = _axis(self.rows[name].to_numpy(dtype=float), size)
        return [self._axes[name, size].copy() for name in term.covariates]

    @cached_property
    def _axes(self) -> dict[tuple[str, int], np.ndarray]:
        """Those found so far, by covariate and size. A report asks for each many times."""
        return {}

    def grid(self, term: Term) -> dict[str, np.ndarray]:
        """Every combination of the axes' values, the last covariate changing fastest."""
        mesh = np.meshgrid(*self.axes(term), indexing="ij")
        return {name: values.ravel() for name, values in zip(term.covariates, mesh, strict=True)}


def _axis(values: np.ndarray, size: int) -> np.ndarray:
    distinct = np.unique(values)
    low, high = distinct[0], distinct[-1]
    if high - low < size and np.all(distinct % 1 == 0) and high - low > 1:
        return np.arange(low, high + 1)
    # Splines bend where values are dense, and still need points across the gaps of a skewed covariate.
    shares = np.linspace(0, 1, size // 2)
    return np.union1d(
        np.quantile(distinct, shares, method="nearest"), np.linspace(low, high, size // 2)[1:-1]
    )
