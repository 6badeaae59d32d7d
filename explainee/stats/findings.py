"""For each covariate: whether it moves the ratings, in which direction, and by how many rating points."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from explainee.stats.effects import Z_95, Effect, Effects
from explainee.stats.scale import expected_rating
from explainee.stats.significance import ALPHA
from explainee.stats.tables import term_table

Shape = Literal["rises", "falls", "peak", "trough", "flat", "levels"]

# Curves are compared where the ratings are: their thin ends are too uncertain to describe.
TAIL_SHARE = 0.025
COMMON_LEVEL_SHARE = 0.01
FLAT_POINTS = 0.005
TURN_SHARE = 0.25


@dataclass(frozen=True)
class Size:
    """A difference in the expected rating, averaged over the rows, with its 95% interval."""

    points: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Finding:
    covariate: str
    condition: str | None
    term: str
    p_value: float
    p_holm: float
    shape: Shape
    highest: float | str
    lowest: float | str
    size: Size
    """How much higher the ratings are at `highest` than at `lowest`."""
    partners: tuple[str, ...]
    """The covariates with which it has a significant interaction."""
    is_bias: bool
    """The signal is meant to move the ratings, and the order of conditions belongs to the study's design."""

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA


def find_all(effects: Effects) -> list[Finding]:
    frame, specification = effects.frame, effects.specification
    intended = (specification.signal, specification.order and specification.order.column)
    tests = term_table(frame, effects.estimate).set_index("term")
    pairs = [term.covariates for term in frame.interactions if tests.at[term.label, "p_value"] < ALPHA]
    findings = []
    for condition in effects.conditions:
        for covariate in effects.covariates:
            effect = effects.of(covariate, condition, interactions=True)
            usual = _usual_points(effect)
            high = usual[effect.values[usual].argmax()]
            low = usual[effect.values[usual].argmin()]
            size = size_of(effects, effect, high, low)
            label = effects.term(covariate, condition).label
            partners = [name for pair in pairs if covariate in pair for name in pair if name != covariate]
            findings.append(
                Finding(
                    covariate=covariate,
                    condition=condition,
                    term=label,
                    p_value=float(tests.at[label, "p_value"]),
                    p_holm=float(tests.at[label, "p_holm"]),
                    shape="flat" if size.points < FLAT_POINTS else _shape(effect, usual),
                    highest=effect.at.tolist()[high],
                    lowest=effect.at.tolist()[low],
                    size=size,
                    partners=tuple(partners),
                    is_bias=covariate not in intended,
                )
            )
    return findings


def remeasure(findings: list[Finding], effects: Effects) -> list[tuple[Finding, Finding]]:
    """Pair each finding with another fit's, whose size compares the same two values of the covariate."""
    others = {(other.covariate, other.condition): other for other in find_all(effects)}
    pairs = []
    for finding in findings:
        if other := others.get((finding.covariate, finding.condition)):
            effect = effects.of(other.covariate, other.condition, interactions=True)
            size = size_of(effects, effect, effect.nearest(finding.highest), effect.nearest(finding.lowest))
            pairs.append((finding, replace(other, highest=finding.highest, lowest=finding.lowest, size=size)))
    return pairs


def size_of(effects: Effects, effect: Effect, first: int, second: int) -> Size:
    """Give every row the covariate's value at one point, then at the other, and compare."""
    frame, estimate = effects.frame, effects.estimate
    shown = effects.shown_in(effect.condition)
    start = (estimate.linear_predictor - effect.on_rows(frame.rows))[shown] + effect.values[second]
    step, error = effect.contrast(first, second)
    level, *moved = (
        float(expected_rating(start + shift, estimate.cut_points, frame.scale_points).mean())
        for shift in (0, step, step - Z_95 * error, step + Z_95 * error)
    )
    return Size(*(rating - level for rating in moved))


def _usual_points(effect: Effect) -> np.ndarray:
    if effect.categorical:
        usual = effect.shares >= COMMON_LEVEL_SHARE
    else:
        up_to = effect.shares.cumsum()
        usual = (up_to >= TAIL_SHARE) & (up_to - effect.shares <= 1 - TAIL_SHARE)
    return np.flatnonzero(usual) if usual.sum() > 1 else np.arange(len(usual))


def _shape(effect: Effect, usual: np.ndarray) -> Shape:
    if effect.categorical:
        return "levels"
    values = effect.values[usual]
    ends, turn = values[[0, -1]], TURN_SHARE * np.ptp(values)
    above, below = values.max() - ends.max(), ends.min() - values.min()
    if max(above, below) > turn:
        return "peak" if above > below else "trough"
    return "rises" if ends[1] > ends[0] else "falls"
