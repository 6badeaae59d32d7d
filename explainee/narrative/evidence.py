"""The numbers behind one prediction. Every kind of model is reduced to this before any wording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explainee.narrative.roles import Expectation

Label = str | int | float | bool

NOTABLE_DISTANCE, SLIGHT_DISTANCE = 0.5, 0.2
"""How many standard deviations from the training mean make a value high or low, or slightly so."""


@dataclass(frozen=True)
class Reading:
    """What can be said of a feature's value without a number."""

    level: str = ""
    """'high', 'slightly high', 'slightly low' or 'low'."""
    category: str = ""
    absent: bool = False
    """For a word that is not in the text."""


PLAIN, ABSENT = Reading(), Reading(absent=True)


@dataclass(frozen=True)
class Evidence:
    prediction: Label
    features: Sequence[str]
    effects: np.ndarray
    intercept: float
    expectation: Expectation
    readings: Sequence[Reading]
    features_are_words: bool = False
    usual_is_known: bool = True
    """False where there are too few examples to say that anything is typical or unusual."""
    fidelity: float | None = None
    """For a surrogate: the share of the model's variation near this instance that it reproduces."""


def level_reading(value: float, centre: float, spread: float) -> Reading:
    if not abs(value - centre) > SLIGHT_DISTANCE * spread > 0:
        return PLAIN
    degree = "" if abs(value - centre) > NOTABLE_DISTANCE * spread else "slightly "
    return Reading(level=degree + ("high" if value > centre else "low"))


def plain_label(label: object) -> Label:
    """NumPy's scalars as Python's, so that they can be written as JSON."""
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, str | int | float) else str(label)
