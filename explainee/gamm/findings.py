"""For each covariate: whether it moves the ratings, in which direction, and by how many rating points."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from explainee.gamm.columns import ORDER, SALIENCY
from explainee.gamm.effects import Z_95, Effect, Effects
from explainee.gamm.scale import expected_rating
from explainee.gamm.tables import ALPHA, term_table

Shape = Literal["rises", "falls", "peak", "trough", "flat", "levels"]

# Curves are compared where the ratings are: their thin ends are too uncertain to describe.
TAIL_SHARE = 0.025
COMMON_LEVEL_SHARE = 0.01
FLAT_POINTS = 0.005
TURN_SHARE = 0.25


@dataclass(frozen=True)
class Size:
    """A difference in the expected rating, averaged over the rated words, with its 95% interval."""

    points: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Finding:
    covariate: str
    display: str | None
    term: str
    p_value: float
    p_holm: float
    shape: Shape
    highest: float | str
    lowest: float | str
    size: Size
    """How much higher words at `highest` are rated than words at `lowest`."""
    partners: tuple[str, ...]
    """The covariates with which it has a significant interaction."""

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA

    @property
    def is_bias(self) -> bool:
        """Saliency is meant to move the ratings, and the order of displays belongs to the study's design."""
        return self.covariate not in (SALIENCY, ORDER)


def find_all(effects: Effects) -> list[Finding]:
    specification = effects.specification
    tests = term_table(specification, effects.estimate).set_index("term")
    pairs = [
        term.covariates
        for term in specification.terms
        if term.kind == "interaction" and tests.at[term.label, "p_value"] < ALPHA
    ]
    findings = []
    for display in effects.displays:
        for covariate in effects.covariates:
            effect = effects.of(covariate, display, interactions=True)
            usual = _usual_points(effect)
            high, low = usual[effect.values[usual].argmax()], usual[effect.values[usual].argmin()]
            size, label = size_of(effects, effect, high, low), effects.term(covariate, display).label
            findings.append(
                Finding(
                    covariate=covariate,
                    display=display,
                    term=label,
                    p_value=float(tests.at[label, "p_value"]),
                    p_holm=float(tests.at[label, "p_holm"]),
                    shape="flat" if size.points < FLAT_POINTS else _shape(effect, usual),
                    highest=effect.at.tolist()[high],
                    lowest=effect.at.tolist()[low],
                    size=size,
                    partners=tuple(pair[pair[0] == covariate] for pair in pairs if covariate in pair),
                )
            )
    return findings


def remeasure(findings: list[Finding], effects: Effects) -> list[tuple[Finding, Finding]]:
    """Pair each finding with another fit's, whose size compares the same two values of the covariate."""
    others = {(other.covariate, other.display): other for other in find_all(effects)}
    pairs = []
    for finding in findings:
        if other := others.get((finding.covariate, finding.display)):
            effect = effects.of(other.covariate, other.display, interactions=True)
            size = size_of(effects, effect, effect.nearest(finding.highest), effect.nearest(finding.lowest))
            pairs.append((finding, replace(other, highest=finding.highest, lowest=finding.lowest, size=size)))
    return pairs


def size_of(effects: Effects, effect: Effect, first: int, second: int) -> Size:
    """Give every rated word the covariate's value at one point, then at the other, and compare."""
    specification, estimate, shown = effects.specification, effects.estimate, effects.shown_in(effect.display)
    start = (estimate.linear_predictor - effect.on_rows(specification.rows))[shown] + effect.values[second]
    step, error = effect.contrast(first, second)
    level, *moved = (
        float(expected_rating(start + shift, estimate.cut_points, specification.scale_points).mean())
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
