"""Which columns the verdicts' regression has, and where each covariate's stand."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from explainee.stats.curves import KNOTS, SIGNAL_KNOTS, Curve, Levels, Line
from explainee.stats.frame import ModelFrame, groupings
from explainee.stats.regression import Estimates, Regression, most_precise


def curves_of(frame: ModelFrame) -> dict[str, Curve]:
    """For each covariate that the frame's model has, the numeric ones first."""
    specification = frame.specification
    roles = (specification.condition.column, *specification.groups, *groupings(specification))
    curves: dict[str, Curve] = {}
    for term in sorted(frame.terms, key=lambda term: term.categorical):
        name, *others = term.covariates
        if others or name in roles:
            continue
        knots = SIGNAL_KNOTS if name == specification.signal else KNOTS
        values = frame.rows[name]
        curves[name] = Levels(values) if term.categorical else Line(values, min(knots, term.k or knots))
    return curves


class Layout:
    """A column for each condition, then the curves, then any `extra` columns.

    Args:
        frame: The rows and their covariates.
        curves: From `curves_of`.
        own_curves: The conditions that each have curves of their own. [None] gives all rows the same.
        extra: Further columns.
    """

    def __init__(
        self,
        frame: ModelFrame,
        curves: dict[str, Curve],
        own_curves: Sequence[str | None] = (None,),
        extra: Sequence[np.ndarray] = (),
    ) -> None:
        self.frame = frame
        self.curves = curves
        conditions: Sequence[str | None] = frame.conditions or (None,)
        blocks = [self.shown_in(condition)[:, None] for condition in conditions]
        self._places: dict[tuple[str, str | None], slice] = {}
        start = len(blocks)
        for condition in own_curves:
            for name, curve in curves.items():
                blocks.append(curve.columns * self.shown_in(condition)[:, None])
                self._places[name, condition] = slice(start, start := start + blocks[-1].shape[1])
        self.columns = np.column_stack([*blocks, *extra]).astype(float)

    def shown_in(self, condition: str | None) -> np.ndarray:
        rows = self.frame.rows
        if condition is None:
            return np.ones(len(rows), dtype=bool)
        return (rows[self.frame.specification.condition.column] == condition).to_numpy()

    def placed(self, contrasts: np.ndarray, covariate: str, condition: str | None) -> np.ndarray:
        """Contrasts of one curve's coefficients, as contrasts of all."""
        whole = np.zeros((len(contrasts), self.columns.shape[1]))
        whole[:, self._places[covariate, condition]] = contrasts
        return whole

    def regression_for(self, contrasts: np.ndarray) -> Regression:
        return most_precise(self._regressions, contrasts)

    def estimate(self, contrasts: np.ndarray) -> Estimates:
        return self.regression_for(contrasts).estimate(contrasts)

    @cached_property
    def _regressions(self) -> list[Regression]:
        """With a level and a slope of the signal for each participant, with a level only, and without."""
        frame, signal = self.frame, self.frame.specification.signal
        personal = [np.ones(len(frame.rows))]
        if signal:
            personal.append(frame.rows[signal].to_numpy())
        outcome, items = frame.ratings.astype(float), frame.rows.get(frame.specification.item.column)
        items = None if items is None else items.cat.codes.to_numpy(int)
        return [
            Regression(self.columns, outcome, frame.participants, items, personal[:count])
            for count in range(len(personal), -1, -1)
        ]
