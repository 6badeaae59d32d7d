"""Whether each covariate moves the outcome for people at large. No engine is needed, so both agree."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from explainee.stats.curves import Line
from explainee.stats.frame import ModelFrame
from explainee.stats.layout import Layout, curves_of
from explainee.stats.regression import holm


class Verdicts:
    """A condition's tests are one family for Holm's adjustment. p is NaN where the rows allow no test."""

    def __init__(self, frame: ModelFrame) -> None:
        self.frame = frame
        self.curves = curves_of(frame)
        has_own_curves = any(term.condition for term in frame.terms)
        self.conditions: list[str | None] = [*frame.conditions] if has_own_curves else [None]
        """Each condition that has effects of its own; None stands for all of the rows."""
        self.layout = Layout(frame, self.curves, self.conditions)

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = [
            (name, condition, self._p_value(name, self._questions(name, condition)))
            for condition, name in product(self.conditions, self.curves)
        ]
        return _by_condition(rows)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Whether a condition's curve has another shape than the reference condition's."""
        reference, *others = self.conditions
        rows = []
        for condition, name in product(others, self.curves):
            contrasts = self._questions(name, condition) - self._questions(name, reference)
            rows.append((name, condition, self._p_value(name, contrasts)))
        return _by_condition(rows)

    @cached_property
    def interactions(self) -> pd.DataFrame:
        """For each pair that the model has: whether one covariate's trend depends on the other."""
        pairs = [term.covariates for term in self.frame.interactions]
        p_values = self._products(pairs) if pairs else np.array([])
        table = pd.DataFrame(pairs, columns=["covariate", "partner"])
        return table.assign(p_value=p_values, p_holm=holm(p_values))

    def between(self, covariate: str, condition: str | None, points: Sequence, start: object) -> np.ndarray:
        """The contrasts of the curve's height at each of the points with that at `start`."""
        curve = self.curves[covariate]
        heights = curve.at(np.array([start, *points], dtype=curve.usual.dtype))
        return self.layout.placed(heights[1:] - heights[0], covariate, condition)

    def around_the_mean(self, covariate: str, condition: str | None, points: np.ndarray) -> np.ndarray:
        """The contrasts of the curve's height at each of the points with its mean over the rows."""
        curve = self.curves[covariate]
        mean = curve.columns[self.layout.shown_in(condition)].mean(axis=0)
        return self.layout.placed(curve.at(points) - mean, covariate, condition)

    def _products(self, pairs: list[tuple[str, ...]]) -> np.ndarray:
        ranks = {name: curve.ranks - 0.5 for name, curve in self.curves.items() if isinstance(curve, Line)}
        layout = Layout(self.frame, self.curves, extra=[ranks[one] * ranks[other] for one, other in pairs])
        return layout.estimate(np.eye(layout.columns.shape[1])[-len(pairs) :]).p_values

    def _questions(self, covariate: str, condition: str | None) -> np.ndarray:
        return self.layout.placed(self.curves[covariate].questions, covariate, condition)

    def _p_value(self, covariate: str, contrasts: np.ndarray) -> float:
        return self.layout.regression_for(contrasts).test(contrasts, self.curves[covariate].weights)


def _by_condition(rows: list[tuple[str, str | None, float]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["covariate", "condition", "p_value"], dtype=object)
    p_values = table["p_value"].astype(float)
    families = p_values.groupby(table["condition"].fillna(""))
    return table.assign(p_value=p_values, p_holm=families.transform(lambda family: holm(family.to_numpy())))
