"""Who sees which item in which condition, dealt by the code that deals a real study's trials."""

import random
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explainee.design import plan_trials


class Seating(NamedTuple):
    """One entry for each trial. A participant's trials stand together, in blocks by condition."""

    participant: np.ndarray
    item: np.ndarray
    condition: np.ndarray
    """Its key."""


def deal(groups: Sequence[Sequence[str]], participants: int, items: int, study_seed: int) -> Seating:
    seats = [_seat(tuple(map(tuple, groups)), seat, items, study_seed) for seat in range(participants)]
    dealt, conditions = (np.concatenate(column) for column in zip(*seats, strict=True))
    return Seating(np.repeat(np.arange(participants), items), dealt, conditions)


@lru_cache(maxsize=4096)
def _seat(
    groups: tuple[tuple[str, ...], ...], seat: int, items: int, study_seed: int
) -> tuple[np.ndarray, np.ndarray]:
    seat_in_group, group = divmod(seat, len(groups))
    slots = plan_trials(
        items=items,
        conditions=groups[group],
        within_subjects=True,
        traps=0,
        seat=seat_in_group,
        study_seed=study_seed,
        rng=random.Random(seat),
    )
    return np.array([slot.item for slot in slots]), np.array([slot.condition for slot in slots])
