"""The conditions side by side: where their curves differ, and which of them removed which bias."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explainee.stats.curves import Line
from explainee.stats.findings import Finding
from explainee.stats.regression import ALPHA
from explainee.stats.verdicts import Verdicts

Change = Literal[
    "removed",
    "not detected",
    "remains",
    "changed",
    "reversed",
    "introduced",
    "appears",
    "absent",
    "not tested",
]

POINTS = 41


@dataclass(frozen=True, eq=False)
class Difference:
    """A condition's curve minus the reference's, with 95% intervals."""

    at: np.ndarray
    values: np.ndarray
    margins: np.ndarray


@dataclass(frozen=True)
class Comparison:
    reference: Finding
    other: Finding
    p_holm: float
    """Of the test that the two curves have the same shape."""
    difference: Difference | None
    """None for a factor."""
    opposed: bool
    """Whether the values that one condition favours are mostly those that the other does not."""

    @property
    def differs(self) -> bool:
        return self.p_holm < ALPHA

    @property
    def stretches(self) -> list[tuple[float, float]]:
        """Where the interval leaves zero. It would do so somewhere by chance, so the curves must differ."""
        difference = self.difference
        if difference is None or not self.differs:
            return []
        sides = np.where(np.abs(difference.values) > difference.margins, np.sign(difference.values), 0)
        runs = np.split(np.arange(len(sides)), np.flatnonzero(np.diff(sides)) + 1)
        return [
            (float(difference.at[run[0]]), float(difference.at[run[-1]])) for run in runs if sides[run[0]]
        ]

    @property
    def outcome(self) -> Change:
        """One significant effect beside one that is not proves no difference, so that is tested too."""
        if math.isnan(self.reference.p_value) or math.isnan(self.other.p_value):
            return "not tested"
        # A bias that is known from the reference counts as still there without Holm's adjustment.
        is_in_other = (
            self.other.p_value < ALPHA if self.reference.is_significant else self.other.is_significant
        )
        match self.reference.is_significant, is_in_other:
            case True, False:
                small = self.opposed or self.other.size.points < self.reference.size.points / 2
                return "removed" if self.differs and small else "not detected"
            case True, True if self.differs:
                return "reversed" if self.opposed else "changed"
            case True, True:
                return "remains"
            case False, True:
                return "introduced" if self.differs else "appears"
        return "absent"


def compare_curves(verdicts: Verdicts, findings: list[Finding]) -> list[Comparison]:
    reference = verdicts.conditions[0]
    found = {(finding.covariate, finding.condition): finding for finding in findings}
    comparisons = []
    for test in verdicts.differences.itertuples():
        name, curve = test.covariate, verdicts.curves[test.covariate]
        before, after = (
            verdicts.layout.estimate(verdicts.around_the_mean(name, condition, curve.usual)).values
            for condition in (reference, test.condition)
        )
        comparisons.append(
            Comparison(
                found[name, reference],
                found[name, test.condition],
                test.p_holm,
                _difference(verdicts, name, test.condition) if isinstance(curve, Line) else None,
                opposed=bool(np.nansum(before * after) < 0),
            )
        )
    return comparisons


def _difference(verdicts: Verdicts, name: str, condition: str) -> Difference:
    layout, reference = verdicts.layout, verdicts.conditions[0]
    values = verdicts.frame.rows[name].to_numpy()
    at = np.unique(np.quantile(values, np.linspace(0, 1, POINTS), method="nearest"))
    contrasts = verdicts.around_the_mean(name, condition, at)
    contrasts -= verdicts.around_the_mean(name, reference, at)
    # The signal is what a condition is meant to convey, so its curves keep the conditions' levels apart.
    if name == verdicts.frame.specification.signal:
        contrasts += layout.columns[layout.shown_in(condition)].mean(axis=0)
        contrasts -= layout.columns[layout.shown_in(reference)].mean(axis=0)
    gaps = layout.estimate(contrasts)
    return Difference(at, gaps.values, gaps.margins())
