"""What a text may say of one feature.

A role compares an effect with the class's mean, which may be a value that no row has. So the role decides
what is worth telling, and the row and the training data decide what is said of it.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from explainee.narrative.evidence import Evidence
from explainee.narrative.profiles import Profile, Usual
from explainee.narrative.roles import Role
from explainee.narrative.values import decimals_apart, rounded

Direction = Literal["for", "against", "little"]
HowUsual = Literal["usual", "common", "unusual", "higher", "lower"]

LITTLE_SHARE = 0.25
"""Of the row's largest effect. A missing role with more than this is told by its side."""
UNUSUAL_SHARE = 0.15
MIN_SHARE_GAP, MIN_ODDS_RATIO = 0.03, 1.5
"""Two classes' shares of a category must differ by both before they are compared."""
MIN_GAP = 0.2
"""Of the distance between a column's quartiles. Two classes' averages that lie closer are not compared."""
NEAR_AVERAGE = 0.1
"""Of the same distance. A value so near the average is called neither above nor below it."""


@dataclass(frozen=True)
class Comparison:
    """The figures that make a value speak for one class and against another."""

    of: Literal["shares", "means", "range"]
    favoured: str
    other: str
    figures: tuple[float, float]
    """The favoured class's figure and the other's, or the ends of the other's usual range."""


@dataclass(frozen=True)
class Claim:
    """None means that nothing is claimed."""

    feature: str
    role: Role
    value: float | str | bool | None
    blank: bool
    direction: Direction
    strongest: bool
    """No other feature of the row weighs as much on this side."""
    level: Literal["high", "low"] | None = None
    how_usual: HowUsual | None = None
    """In the predicted class. A number outside the usual range is higher or lower."""
    usual_range: tuple[float, float] | None = None
    share: float | None = None
    """Of the class's rows, those with this category, or of its texts, those with this word."""
    usual_direction: Direction | None = None
    """For a feature that does little here: the side that it takes in most of the class."""
    versus_average: Literal["above", "below"] | None = None
    comparison: Comparison | None = None

    def as_dict(self) -> dict[str, Any]:
        fields = vars(self) | {"comparison": self.comparison and dict(vars(self.comparison))}
        return {name: value for name, value in fields.items() if value is not None or name == "value"}


def claim_about(evidence: Evidence, index: int, role: Role) -> Claim:
    feature, cell = evidence.features[index], evidence.cells[index]
    direction, strongest = _direction(evidence.effects, index, role)
    if evidence.features_are_words:
        share = None if evidence.word_shares is None else evidence.word_shares.get(feature, 0.0)
        return Claim(feature, role, bool(cell), False, direction, strongest=False, share=share)
    profile = evidence.profiles[feature]
    value = profile.read(cell)
    claim = Claim(feature, role, value, value is None, direction, strongest)
    if value is None or feature in evidence.not_to_compare:
        return claim
    usual = profile.classes.get(str(evidence.prediction), Usual())
    if direction == "little":
        claim = replace(claim, usual_direction=usual.effect)
    else:
        claim = replace(claim, comparison=_comparison(value, profile, str(evidence.prediction), direction))
    return (
        _of_category(claim, value, usual)
        if isinstance(value, str)
        else _of_number(claim, value, profile, usual)
    )


def _direction(effects: np.ndarray, index: int, role: Role) -> tuple[Direction, bool]:
    effect = effects[index]
    if role.is_missing and abs(effect) <= LITTLE_SHARE * np.abs(effects).max():
        return "little", False
    as_strong = np.count_nonzero(np.sign(effect) * effects >= abs(effect))
    return "for" if effect > 0 else "against", bool(as_strong == 1)


def _of_category(claim: Claim, value: str, usual: Usual) -> Claim:
    if usual.shares is None:
        return claim
    share = usual.shares.get(value, 0.0)
    if share > 0.5:
        return replace(claim, how_usual="usual", share=share)
    return replace(claim, how_usual="unusual" if share < UNUSUAL_SHARE else "common", share=share)


def _of_number(claim: Claim, value: float, profile: Profile, usual: Usual) -> Claim:
    if usual.range:
        low, high = usual.range
        # A value that rounds to the range's end would read as "5, higher than usual (3 to 5)".
        shown = rounded(value, profile)
        if low <= value <= high:
            claim = replace(claim, how_usual="usual", usual_range=usual.range)
        elif min(value, shown) > high or max(value, shown) < low:
            claim = replace(claim, how_usual="higher" if value > high else "lower", usual_range=usual.range)
    if not profile.quartiles:
        return claim
    first, third = profile.quartiles
    excess = 0.0 if profile.mean is None else value - profile.mean
    # With a long tail, a value can lie above the third quartile and yet below the average.
    if value < first and excess <= 0:
        claim = replace(claim, level="low")
    elif value > third and excess >= 0:
        claim = replace(claim, level="high")
    if abs(excess) > NEAR_AVERAGE * (third - first):
        claim = replace(claim, versus_average="above" if excess > 0 else "below")
    return claim


def _comparison(value: float | str, profile: Profile, predicted: str, side: Direction) -> Comparison | None:
    """Return the comparison of the predicted class with another that shows why the value takes its side.

    Among several classes, a reason is compared with the nearest class that it rules out, and a doubt with
    the class that it fits best.
    """
    if predicted not in profile.classes:
        return None
    rivals = [label for label in profile.classes if label != predicted]
    rivals.sort(key=lambda label: _distance(value, profile.classes[label]))
    pairs = [(predicted, rival) if side == "for" else (rival, predicted) for rival in rivals]
    if isinstance(value, str):
        found = (_by_shares(value, profile, *pair) for pair in pairs)
    else:
        found = (compare(value, profile, *pair) for compare in (_by_means, _by_range) for pair in pairs)
    return next(filter(None, found), None)


def _distance(value: float | str, usual: Usual) -> float:
    if isinstance(value, str):
        return -(usual.shares or {}).get(value, 0.0)
    return _beyond(value, usual.range or (value, value)) if usual.mean is None else abs(value - usual.mean)


def _beyond(value: float, ends: tuple[float, float]) -> float:
    return max(ends[0] - value, value - ends[1], 0)


def _by_shares(value: str, profile: Profile, favoured: str, other: str) -> Comparison | None:
    first, second = profile.classes[favoured].shares, profile.classes[other].shares
    if first is None or second is None:
        return None
    more, less = first.get(value, 0.0), second.get(value, 0.0)
    is_telling = more - less >= MIN_SHARE_GAP and more * (1 - less) >= MIN_ODDS_RATIO * less * (1 - more)
    return Comparison("shares", favoured, other, (more, less)) if is_telling else None


def _by_means(value: float, profile: Profile, favoured: str, other: str) -> Comparison | None:
    near, far = profile.classes[favoured].mean, profile.classes[other].mean
    if near is None or far is None or not profile.quartiles:
        return None
    if abs(near - far) <= max(MIN_GAP * (profile.quartiles[1] - profile.quartiles[0]), 1e-9 * abs(near)):
        return None
    # The reader sees rounded averages, and must find the value nearer to the favoured one too.
    decimals = decimals_apart(near, far)
    readings = [(near, far), (round(near, decimals), round(far, decimals))]
    is_telling = all(abs(value - first) < 0.9 * abs(value - second) for first, second in readings)
    return Comparison("means", favoured, other, (near, far)) if is_telling else None


def _by_range(value: float, profile: Profile, favoured: str, other: str) -> Comparison | None:
    near, far = profile.classes[favoured].range, profile.classes[other].range
    if near is None or far is None or not _beyond(rounded(value, profile), far):
        return None
    return Comparison("range", favoured, other, far) if _beyond(value, near) < _beyond(value, far) else None
