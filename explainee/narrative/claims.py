"""What a text may say of one feature.

A role compares an effect with the class's mean, which may be a value that no row has. So the role decides
what is worth telling, and the row and the training data decide what is said of it.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from explainee.narrative.evidence import Evidence
from explainee.narrative.profiles import Profile, Usual
from explainee.narrative.roles import Role
from explainee.narrative.values import rounded

Direction = Literal["for", "against", "little"]
HowUsual = Literal["usual", "common", "unusual", "higher", "lower"]

LITTLE_SHARE = 0.25
"""Of the row's largest effect. A missing role with more than this is told by its side."""
UNUSUAL_SHARE = 0.15


@dataclass(frozen=True)
class Claim:
    """None means that nothing is claimed."""

    feature: str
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

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None or name == "value"}


def claim_about(evidence: Evidence, index: int, role: Role) -> Claim:
    feature, cell = evidence.features[index], evidence.cells[index]
    direction, strongest = _direction(evidence.effects, index, role)
    if evidence.features_are_words:
        share = None if evidence.word_shares is None else evidence.word_shares.get(feature, 0.0)
        return Claim(feature, bool(cell), False, direction, strongest=False, share=share)
    profile = evidence.profiles[feature]
    value = profile.read(cell)
    claim = Claim(feature, value, value is None, direction, strongest)
    if value is None or feature in evidence.not_to_compare:
        return claim
    usual = profile.classes.get(str(evidence.prediction), Usual())
    if direction == "little":
        claim = replace(claim, usual_direction=usual.effect)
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
    # "Low, but higher than in most of this class" is true, and takes two readings.
    is_typical_support = (claim.direction, claim.how_usual) == ("for", "usual")
    if profile.quartiles and (is_typical_support or claim.how_usual is None):
        if value < profile.quartiles[0]:
            return replace(claim, level="low")
        if value > profile.quartiles[1]:
            return replace(claim, level="high")
    return claim
