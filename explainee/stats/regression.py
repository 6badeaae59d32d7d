"""Least squares on the outcome's own scale, with participants and items as the sample.

An estimate's error is how far it moves when one participant is left out at a time, plus what leaving out
items adds to that. Nothing is assumed about how people differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, ndtri, stdtr, stdtrit

from explainee.stats.significance import ALPHA

NEGLIGIBLE = 1e-9
LEAST_FREEDOM = 1.5
"""With fewer degrees of freedom, as from two participants, an estimate gets no interval and no test."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """One entry for each contrast. What the rows cannot tell is NaN."""

    values: np.ndarray
    errors: np.ndarray
    freedom: np.ndarray

    @property
    def p_values(self) -> np.ndarray:
        return 2 * stdtr(self.freedom, -np.abs(self.values / self.errors))

    def margins(self, alpha: float = ALPHA) -> np.ndarray:
        return stdtrit(self.freedom, 1 - alpha / 2) * self.errors


class Regression:
    """A contrast is a row of weights on the columns' coefficients.

    Args:
        columns: The model matrix, whose columns may repeat one another.
        outcome: A number for each row.
        participants: Each row's participant, as a number from 0.
        items: The same for items, or None to take them as given.
        personal: Columns on which each participant has a coefficient of their own.
    """

    def __init__(
        self,
        columns: np.ndarray,
        outcome: np.ndarray,
        participants: np.ndarray,
        items: np.ndarray | None,
        personal: Sequence[np.ndarray] = (),
    ) -> None:
        self.participants = participants
        self.items = items
        self.is_within = bool(personal)
        both = _without_personal(np.column_stack([columns, outcome]), personal, participants)
        columns, outcome = both[:, :-1], both[:, -1]
        variances, directions = np.linalg.eigh(columns.T @ columns)
        kept = variances > NEGLIGIBLE * len(outcome)
        self._known = directions[:, kept]
        # In these coordinates the columns are orthonormal.
        self._whitening = self._known / np.sqrt(variances[kept])
        self._columns = columns @ self._whitening
        self._coefficients = self._columns.T @ outcome
        self._residuals = outcome - self._columns @ self._coefficients
        self._least_error = NEGLIGIBLE * (np.abs(outcome).max() or 1)

    def can_tell(self, contrasts: np.ndarray) -> np.ndarray:
        unknown = contrasts - contrasts @ self._known @ self._known.T
        return np.abs(unknown).max(axis=1) < 1e-6

    def estimate(self, contrasts: np.ndarray) -> Estimates:
        whitened = (contrasts @ self._whitening).T
        weights = self._columns @ whitened
        variances = ((self._without_participant @ whitened) ** 2).sum(axis=0)
        freedom = _effective_number(weights, self.participants) - 1
        if self.items is not None:
            by_item = ((self._without_item @ whitened) ** 2).sum(axis=0)
            variances += (by_item - self._noise(weights, self.items)).clip(min=0)
            freedom = np.minimum(freedom, _effective_number(weights, self.items) - 1)
        known = self.can_tell(contrasts)
        errors = np.sqrt(variances)
        testable = known & (freedom >= LEAST_FREEDOM) & (errors > self._least_error)
        values = np.where(known, self._coefficients @ whitened, np.nan)
        return Estimates(values, np.where(testable, errors, np.nan), freedom)

    def test(self, contrasts: np.ndarray, weights: np.ndarray) -> float:
        """The p-value that all the contrasts are zero, from a weighted sum of their squared normal scores."""
        p_values = self.estimate(contrasts).p_values
        tested = np.isfinite(p_values)
        if not tested.any():
            return np.nan
        statistic = weights[tested] @ ndtri(p_values[tested].clip(min=1e-300) / 2) ** 2
        jackknives = [self._without_participant, *([] if self.items is None else [self._without_item])]
        moves = np.vstack(jackknives) @ (contrasts[tested] @ self._whitening).T
        moves *= np.sqrt(weights[tested] / (moves**2).sum(axis=0))
        # A chi-squared distribution with the same first three moments stands in for the statistic's.
        first, second, third = (np.sum(np.linalg.eigvalsh(moves.T @ moves) ** power) for power in (1, 2, 3))
        freedom = second**3 / third**2
        return float(chdtrc(freedom, max(0, freedom + (statistic - first) * np.sqrt(freedom / second))))

    def departures(self, column: np.ndarray, rows: np.ndarray) -> Estimates:
        """How far each participant's slope on a column, in these rows, lies from everyone's."""
        people = np.unique(self.participants[rows], return_inverse=True)[1]
        both = np.column_stack([column[rows], self._residuals[rows]])
        column, residuals = _without_personal(both, [np.ones(len(both))], people).T
        sizes, freedom = np.bincount(people, column**2), np.bincount(people) - 2.0
        told = (sizes > NEGLIGIBLE) & (freedom > 0)
        slopes = np.bincount(people, column * residuals)[told] / sizes[told]
        unexplained = (np.bincount(people, residuals**2)[told] - slopes**2 * sizes[told]).clip(min=0)
        return Estimates(slopes, np.sqrt(unexplained / freedom[told] / sizes[told]), freedom[told])

    @cached_property
    def _without_participant(self) -> np.ndarray:
        return self._jackknife(self.participants)

    @cached_property
    def _without_item(self) -> np.ndarray:
        assert self.items is not None
        return self._jackknife(self.items)

    def _jackknife(self, groups: np.ndarray) -> np.ndarray:
        """For each group, how the coefficients move without its rows."""
        moves = []
        for rows in np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1]):
            columns, residuals = self._columns[rows], self._residuals[rows]
            # Both forms give the same move. The smaller matrix is quicker.
            if len(rows) < columns.shape[1]:
                moves.append(columns.T @ _inflated(columns @ columns.T, residuals))
            else:
                moves.append(_inflated(columns.T @ columns, columns.T @ residuals))
        return np.array(moves) * np.sqrt(1 - 1 / len(moves))

    def _noise(self, weights: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The variance from single answers, which both jackknives hold and which must count only once."""
        leverage = (self._columns**2).sum(axis=1)
        pulls = weights * (self._residuals / (1 + 1e-6 - leverage))[:, None]
        pairs = np.unique(self.participants * (items.max() + 1) + items, return_inverse=True)[1]
        return (_sums(pulls, pairs) ** 2).sum(axis=0)


def closest_within(regressions: Sequence[Regression], contrasts: np.ndarray) -> Regression:
    """The first that can tell as many of the contrasts as any. Comparing within people is more precise."""
    return max(regressions, key=lambda regression: regression.can_tell(contrasts).sum())


def _inflated(leverage: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    # The small excess keeps this solvable where one group alone decides a coefficient.
    return np.linalg.solve((1 + 1e-6) * np.eye(len(leverage)) - leverage, residuals)


def _sums(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ rows


def _effective_number(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """How many equal groups would be as good as these. Few, if a few decide the estimate."""
    shares = _sums(weights**2, groups)
    return shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0).clip(min=np.finfo(float).tiny)


def _without_personal(table: np.ndarray, personal: Sequence[np.ndarray], people: np.ndarray) -> np.ndarray:
    table = np.column_stack([*personal, table])
    for _ in personal:
        column, table = table[:, :1], table[:, 1:]
        sizes = _sums(column**2, people)
        slopes = _sums(column * table, people) / np.where(sizes > NEGLIGIBLE, sizes, np.inf)
        table = table - column * slopes[people]
    return table
