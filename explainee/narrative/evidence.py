"""The numbers behind one prediction. Every kind of model is reduced to this before any wording."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from explainee.narrative.profiles import Profile
from explainee.narrative.roles import Expectation

Label = str | int | float | bool


@dataclass(frozen=True)
class Evidence:
    prediction: Label
    features: Sequence[str]
    effects: np.ndarray
    intercept: float
    expectation: Expectation
    cells: Sequence[Any]
    """The row's cell for each feature. For a word, whether the text has it."""
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    features_are_words: bool = False
    word_shares: Mapping[str, float] | None = None
    """The share of the class's texts that have each word, if there are enough texts to tell."""
    not_to_compare: Container[str] = ()
    """Features that take their side only because of where their zero lies: a low income that still adds."""
    fidelity: float | None = None
    """For a surrogate: the share of the model's variation near this instance that it reproduces."""


def plain_label(label: object) -> Label:
    """NumPy's scalars as Python's, so that they can be written as JSON."""
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, str | int | float) else str(label)
