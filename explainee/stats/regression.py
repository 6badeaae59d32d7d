"""The one estimator behind every test: least squares, with participants and items as the sample.

Errors are clustered by participant and by item (Cameron, Gelbach and Miller, 2011), each part by the
jackknife (MacKinnon, Nielsen and Webb, 2023), and t has Satterthwaite's degrees of freedom. There is one
departure. Where everybody answers the same items, it makes no difference to a contrast that some items are
harder for everybody, or that some people are better at all items, but the two-way formula counts that as
noise. So each part is freed of the other's main effects, as in Clark's (1973) quasi-F. regression.R does the
same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, ndtri, stdtr, stdtrit

ALPHA = 0.05
NEGLIGIBLE = 1e-9
MIN_ITEMS = 5
"""Fewer items are no sample, so an estimate that rests on fewer is not tested."""
MIN_DF = 1.5
"""With fewer degrees of freedom, as from two participants, an estimate gets no interval and no test."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """One entry for each contrast. What the rows cannot tell is NaN."""

    values: np.ndarray
    errors: np.ndarray
    df: np.ndarray

    @property
    def p_values(self) -> np.ndarray:
        return 2 * stdtr(self.df, -np.abs(self.values / self.errors))

    def margins(self, alpha: float = ALPHA) -> np.ndarray:
        return stdtrit(self.df, 1 - alpha / 2) * self.errors


class Regression:
    """A fitted regression. A contrast is a row of weights on the columns' coefficients.

    Args:
        columns: The model matrix, whose columns may repeat one another.
        outcome: A number for each row.
        participants: Each row's participant, as a whole number.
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
        self.participants = _numbered(participants)
        self.items = None if items is None else _numbered(items)
        self.is_within = bool(personal)
        both = _without_personal(np.column_stack([columns, outcome]), personal, self.participants)
        columns, outcome = both[:, :-1], both[:, -1]
        variances, directions = np.linalg.eigh(columns.T @ columns)
        kept = variances > NEGLIGIBLE * len(outcome)
        self._known = directions[:, kept]
        # In these coordinates the columns are orthonormal.
        self._whitening = self._known / np.sqrt(variances[kept])
        self._columns = columns @ self._whitening
        self._coefficients = self._columns.T @ outcome
        self._residuals = self._unexplained(outcome)
        self._least_error = NEGLIGIBLE * (np.abs(outcome).max() or 1)

    def is_estimable(self, contrasts: np.ndarray) -> np.ndarray:
        unknown = contrasts - contrasts @ self._known @ self._known.T
        return np.abs(unknown).max(axis=1) < 1e-6

    def people_behind(self, contrasts: np.ndarray) -> np.ndarray:
        """Return the effective number of participants on whom each contrast rests."""
        weights = self._columns @ (contrasts @ self._whitening).T
        return _effective_number(weights, self.participants) * self.is_estimable(contrasts)

    def estimate(
        self, contrasts: np.ndarray, *, these_items: bool = False, if_constant: np.ndarray | float = np.nan
    ) -> Estimates:
        """Return the contrasts with their errors.

        Args:
            contrasts: A row for each.
            these_items: Take the items as given, so that the result holds for new people but not new items.
            if_constant: The errors to use where the answers show no variation to go by.
        """
        whitened = (contrasts @ self._whitening).T
        weights = self._columns @ whitened
        variances = by_people = ((self._without_participant @ whitened) ** 2).sum(axis=0)
        df = least_df = _effective_number(weights, self.participants) - 1
        if self.items is not None and not these_items:
            by_items = ((self._without_item @ whitened) ** 2).sum(axis=0)
            # The items' part holds the noise of single answers, so it can fall below that only by chance.
            noise = self._noise(weights)
            by_items = np.maximum(by_items, noise)
            variances = by_people + by_items - noise
            item_df = (_effective_number(weights, self.items) - 1) * (self.items.max() + 1 >= MIN_ITEMS)
            least_df = np.minimum(df, item_df)
            with np.errstate(divide="ignore", invalid="ignore"):
                satterthwaite = variances**2 / (by_people**2 / df + by_items**2 / item_df)
            df = np.fmax(least_df, np.minimum(satterthwaite, df))
        is_constant = np.sqrt(variances) <= self._least_error
        errors = np.where(is_constant, if_constant, np.sqrt(variances))
        known = self.is_estimable(contrasts)
        testable = known & (least_df >= MIN_DF) & np.isfinite(errors)
        return Estimates(
            np.where(known, self._coefficients @ whitened, np.nan),
            np.where(testable, errors, np.nan),
            np.where(testable, np.where(is_constant, least_df, df), np.nan),
        )

    def test(self, contrasts: np.ndarray, weights: np.ndarray) -> float:
        """Return the p-value that all contrasts are zero, from a weighted sum of squared normal scores."""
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
        df = second**3 / third**2
        return float(chdtrc(df, max(0, df + (statistic - first) * np.sqrt(df / second))))

    def departures(self, column: np.ndarray, rows: np.ndarray) -> Estimates:
        """Return how far each participant's slope on a column, in these rows, lies from everyone's."""
        people = _numbered(self.participants[rows])
        both = np.column_stack([column[rows], self._residuals[rows]])
        column, residuals = _without_personal(both, [np.ones(len(both))], people).T
        sizes, df = np.bincount(people, column**2), np.bincount(people) - 2.0
        told = (sizes > NEGLIGIBLE) & (df > 0)
        slopes = np.bincount(people, column * residuals)[told] / sizes[told]
        unexplained = (np.bincount(people, residuals**2)[told] - slopes**2 * sizes[told]).clip(min=0)
        return Estimates(slopes, np.sqrt(unexplained / df[told] / sizes[told]), df[told])

    def _unexplained(self, values: np.ndarray) -> np.ndarray:
        return values - self._columns @ (self._columns.T @ values)

    @cached_property
    def _pairs(self) -> np.ndarray:
        """Each row's combination of participant and item."""
        assert self.items is not None
        return _numbered(self.participants * (self.items.max() + 1) + self.items)

    def _main_effects(self, groups: np.ndarray, partners: np.ndarray) -> np.ndarray:
        """Return the mean residual of each row's group, as far as it cancels out of a contrast.

        An item's mean cancels wholly if everybody answered the item, and hardly at all if few did.
        """
        met = np.bincount(groups[np.unique(self._pairs, return_index=True)[1]]) / (partners.max() + 1)
        return self._unexplained((met * np.bincount(groups, self._residuals) / np.bincount(groups))[groups])

    @cached_property
    def _item_effects(self) -> np.ndarray | float:
        return 0.0 if self.items is None else self._main_effects(self.items, self.participants)

    @cached_property
    def _participant_effects(self) -> np.ndarray:
        assert self.items is not None
        return self._main_effects(self.participants, self.items)

    @cached_property
    def _without_participant(self) -> np.ndarray:
        return self._jackknife(self.participants, self._residuals - self._item_effects)

    @cached_property
    def _without_item(self) -> np.ndarray:
        assert self.items is not None
        return self._jackknife(self.items, self._residuals - self._participant_effects)

    def _jackknife(self, groups: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Return, for each group, how the coefficients move without its rows."""
        order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
        moves = np.empty((len(sizes), self._columns.shape[1]))
        # Groups of one size are solved together, which is far quicker than one by one.
        for size in np.unique(sizes):
            rows = order[(sizes.cumsum() - size)[sizes == size, None] + np.arange(size)]
            columns, own = self._columns[rows], residuals[rows, None]
            # Both forms give the same move. The smaller matrix is quicker.
            if size < columns.shape[2]:
                moves[sizes == size] = (columns.mT @ _inflated(columns @ columns.mT, own))[..., 0]
            else:
                moves[sizes == size] = _inflated(columns.mT @ columns, columns.mT @ own)[..., 0]
        return moves * np.sqrt(1 - 1 / len(moves))

    def _noise(self, weights: np.ndarray) -> np.ndarray:
        """Return the variance from single answers, which both jackknives hold and which counts only once."""
        residuals = self._residuals - self._item_effects - self._participant_effects
        leverage = (self._columns**2).sum(axis=1)
        pulls = weights * (residuals / (1 + 1e-6 - leverage))[:, None]
        return (_sums(pulls, self._pairs) ** 2).sum(axis=0)


def most_precise(regressions: Sequence[Regression], contrasts: np.ndarray) -> Regression:
    """Return the first regression that rests as many contrasts as any on at least half of the people.

    The last one has no personal coefficients. Comparing within people is more precise, unless only a few
    of them differ in a covariate: then one mistyped row would decide the result.
    """
    people = [regression.people_behind(contrasts) for regression in regressions]
    return regressions[int(np.argmax([(each > people[-1] / 2).sum() for each in people]))]


def holm(p_values: np.ndarray, family_size: int = 0) -> np.ndarray:
    """Return Holm's adjusted p-values. Those that are NaN stay so, and count only towards `family_size`."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    factors = max(family_size, len(order)) - np.arange(len(order))
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * factors).clip(max=1)
    return adjusted


def _numbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]


def _inflated(leverage: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    # The small excess keeps this solvable where one group alone decides a coefficient.
    return np.linalg.solve((1 + 1e-6) * np.eye(leverage.shape[-1]) - leverage, residuals)


def _sums(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return sparse.csc_array((np.ones(len(groups)), groups, np.arange(len(groups) + 1))) @ rows


def _effective_number(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return how many equal groups would be as good as these. They are few if a few decide the estimate."""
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
