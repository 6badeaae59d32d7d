"""For each covariate: whether it moves the outcome, in which direction, and by how much."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from explainee.stats.curves import Line
from explainee.stats.regression import ALPHA
from explainee.stats.verdicts import Verdicts

Shape = Literal["rises", "falls", "peak", "trough", "flat", "levels"]
Value = float | str

TURN_SHARE = 0.25


@dataclass(frozen=True)
class Size:
    """A difference on the outcome's own scale, with its 95% interval."""

    points: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Finding:
    covariate: str
    condition: str | None
    term: str
    """Its row in the table of terms."""
    p_value: float
    p_holm: float
    shape: Shape
    highest: Value
    lowest: Value
    size: Size
    """How much higher the outcome is at `highest` than at `lowest`."""
    partners: tuple[str, ...]
    """The covariates with which it has a significant interaction."""
    is_bias: bool
    """The signal is meant to move the ratings, and the order of conditions belongs to the study's design."""

    @property
    def is_significant(self) -> bool:
        return self.p_holm < ALPHA


def find_all(verdicts: Verdicts) -> list[Finding]:
    frame, specification = verdicts.frame, verdicts.frame.specification
    intended = (specification.signal, specification.order and specification.order.column)
    pairs = [(row.covariate, row.partner) for row in verdicts.interactions.itertuples() if row.p_holm < ALPHA]
    findings = []
    for test in verdicts.table.itertuples():
        covariate, condition = test.covariate, test.condition
        own = (term for term in frame.terms if term.covariates == (covariate,))
        shape, highest, lowest, size = _course(verdicts, covariate, condition)
        partners = [name for pair in pairs if covariate in pair for name in pair if name != covariate]
        findings.append(
            Finding(
                covariate=covariate,
                condition=condition,
                term=next(term.label for term in own if term.condition in (None, condition)),
                p_value=test.p_value,
                p_holm=test.p_holm,
                shape=shape,
                highest=highest,
                lowest=lowest,
                size=size,
                partners=tuple(partners),
                is_bias=covariate not in intended,
            )
        )
    return findings


def remeasure(findings: list[Finding], verdicts: Verdicts) -> list[tuple[Finding, Finding]]:
    """Pair each finding with that of other rows, whose size compares the same two values."""
    others = {(other.covariate, other.condition): other for other in find_all(verdicts)}
    pairs = []
    for finding in findings:
        if other := others.get((finding.covariate, finding.condition)):
            size = _size(verdicts, other.covariate, other.condition, finding.highest, finding.lowest)
            pairs.append((finding, replace(other, highest=finding.highest, lowest=finding.lowest, size=size)))
    return pairs


def _course(verdicts: Verdicts, covariate: str, condition: str | None) -> tuple[Shape, Value, Value, Size]:
    """A line is compared between its usual ends, unless it clearly turns between them."""
    curve = verdicts.curves[covariate]
    points = _well_known(verdicts, covariate, condition)
    heights = verdicts.layout.estimate(verdicts.between(covariate, condition, points, points[0])).values
    highest, lowest = points[np.nanargmax(heights)], points[np.nanargmin(heights)]
    if highest == lowest:
        return "flat", points[-1], points[0], _size(verdicts, covariate, condition, points[-1], points[0])
    # These two were picked for their gap, so the interval must hold for every pair that could have been.
    alpha = ALPHA / math.comb(len(points), 2)
    widest = _size(verdicts, covariate, condition, highest, lowest, alpha)
    if not isinstance(curve, Line):
        return "levels", highest, lowest, widest
    rises = heights[-1] > heights[0]
    higher_end, lower_end = (points[-1], points[0]) if rises else (points[0], points[-1])
    above = _size(verdicts, covariate, condition, highest, higher_end, alpha)
    below = _size(verdicts, covariate, condition, lower_end, lowest, alpha)
    turn = max(above, below, key=lambda size: size.points)
    if turn.lower > 0 and turn.points > TURN_SHARE * widest.points:
        return "peak" if turn is above else "trough", highest, lowest, widest
    size = _size(verdicts, covariate, condition, higher_end, lower_end)
    return "rises" if rises else "falls", higher_end, lower_end, size


def _well_known(verdicts: Verdicts, covariate: str, condition: str | None) -> list:
    """The usual values, less those that rest on so few people or items that a size would get no interval."""
    usual = verdicts.curves[covariate].usual
    heights = verdicts.layout.estimate(verdicts.around_the_mean(covariate, condition, usual))
    known = usual[np.isfinite(heights.errors)]
    return (known if len(known) > 1 else usual).tolist()


def _size(
    verdicts: Verdicts, covariate: str, condition: str | None, high: Value, low: Value, alpha: float = ALPHA
) -> Size:
    gap = verdicts.layout.estimate(verdicts.between(covariate, condition, [high], low))
    points, margin = float(gap.values[0]), float(gap.margins(alpha)[0])
    return Size(points, points - margin, points + margin)
