"""How far people agree on which words to mark: Krippendorff's alpha, with a jackknife interval."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from explainee.stats.regression import MIN_ITEMS

MIN_PEOPLE = 5


class Agreement(NamedTuple):
    estimate: float
    lower: float
    upper: float
    n_items: int
    """Those that two or more people marked. The others tell nothing of agreement."""
    n_participants: int


def agreement_on_marks(
    people: Sequence[Hashable], items: Sequence[Hashable], marks: Sequence[Sequence[bool]]
) -> Agreement:
    """Return alpha for nominal data, with each word as a unit, and its 95% interval.

    Each answer has its participant, its item, and whether each of the item's words is marked. The variance
    is the sum of two jackknives, one over participants and one over items, so that the interval holds for
    new people and new texts. That counts the noise of single answers twice, and errs on the wide side.
    """
    answers = pd.DataFrame(
        {"person": people, "item": items, "marks": [np.asarray(each, float) for each in marks]}
    )
    of_items = []
    without_people: dict[Hashable, np.ndarray] = {}
    for _, own in answers.groupby("item", sort=False):
        if len(own) < 2:
            continue
        counts = np.sum(own["marks"].tolist(), axis=0)
        of_items.append(sums := _sums(counts, len(own)))
        for person, given in own.groupby("person", sort=False)["marks"]:
            rest = _sums(counts - np.sum(given.tolist(), axis=0), len(own) - len(given))
            without_people[person] = without_people.get(person, 0) + sums - rest
    total = np.sum(of_items, axis=0) if of_items else np.zeros(3)
    estimate, margin = float(_alpha(total)), np.nan
    if len(of_items) >= MIN_ITEMS and len(without_people) >= MIN_PEOPLE:
        left_out = (np.array(of_items), np.array(list(without_people.values())))
        variance = sum((len(each) - 1) * _alpha((total - each).T).var() for each in left_out)
        margin = stdtrit(min(map(len, left_out)) - 1, 0.975) * np.sqrt(variance)
    lower, upper = np.clip([estimate - margin, estimate + margin], -1, 1)
    return Agreement(estimate, float(lower), float(upper), len(of_items), len(without_people))


def _sums(counts: np.ndarray, raters: int) -> np.ndarray:
    """Return one item's disagreeing pairs in the coincidence matrix, its marks, and all of its values."""
    if raters < 2:
        return np.zeros(3)
    return np.array([np.sum(counts * (raters - counts)) / (raters - 1), counts.sum(), raters * len(counts)])


def _alpha(sums: np.ndarray) -> np.ndarray:
    disagreeing, marked, values = sums
    with np.errstate(divide="ignore", invalid="ignore"):
        return 1 - (values - 1) * disagreeing / (marked * (values - marked))
