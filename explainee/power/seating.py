"""Who sees which item in which condition, dealt by the code that deals a real study's trials."""

import random
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explainee.design import plan_trials
from explainee.design.pools import Pool


class Seating(NamedTuple):
    """One entry for each trial. A participant's trials stand together, in blocks by condition."""

    participant: np.ndarray
    item: np.ndarray
    condition: np.ndarray
    """Its key."""


def deal(
    groups: Sequence[Sequence[str]],
    participants: int,
    trials: int,
    study_seed: int,
    pool: Sequence[bool] = (),
) -> Seating:
    """`pool` says of each item whether it counts. It matters only if it has more items than trials."""
    fixed = tuple(map(tuple, groups))
    seats = _seats(fixed, participants, trials, study_seed, tuple(pool) if len(pool) > trials else ())
    dealt, conditions = (np.concatenate(column) for column in zip(*seats, strict=True))
    return Seating(np.repeat(np.arange(participants), trials), dealt, conditions)


@lru_cache(maxsize=64)
def _seats(
    groups: tuple[tuple[str, ...], ...],
    participants: int,
    trials: int,
    study_seed: int,
    counted: tuple[bool, ...],
) -> list[tuple[np.ndarray, np.ndarray]]:
    pool = Pool([(each,) for each in counted], len(groups[0]), study_seed) if counted else None
    seats = []
    for seat in range(participants):
        seat_in_group, group = divmod(seat, len(groups))
        slots = plan_trials(
            items=trials,
            conditions=groups[group],
            within_subjects=True,
            traps=0,
            seat=seat_in_group,
            study_seed=study_seed,
            rng=random.Random(seat),
            sets=pool.sets_of(seat_in_group, trials) if pool else None,
        )
        seats.append((np.array([slot.item for slot in slots]), np.array([slot.condition for slot in slots])))
    return seats
