import random
from collections.abc import Sequence
from dataclasses import dataclass

from explainee.design.orders import condition_orders


@dataclass(frozen=True)
class Slot:
    """One trial of one participant, before the task kind has filled it."""

    item: int
    """An index into the study's items. A trap borrows one, so that it looks like any other trial."""
    condition: str
    display_index: int | None
    """How many trials other than traps came before. None for a trap."""

    @property
    def is_trap(self) -> bool:
        return self.display_index is None


def plan_trials(
    *,
    items: int,
    conditions: Sequence[str],
    within_subjects: bool,
    traps: int,
    seat: int,
    study_seed: int,
    chance: random.Random,
) -> list[Slot]:
    """Every item once, in blocks by condition. The seat decides the design; `chance` only shuffles.

    The items are dealt into one set for each block. Each round of seats through the orders passes
    every set on to the next condition, so that an item meets all conditions and all block positions.
    """
    orders = condition_orders(conditions, within_subjects=within_subjects)
    rotation, order_index = divmod(seat, len(orders))
    order = orders[order_index]
    dealt = _shuffled(range(items), random.Random(study_seed))
    # Starting each order at another set balances even a single round of seats.
    shift = rotation + order_index
    slots: list[Slot] = []
    for condition in order:
        own_set = dealt[(conditions.index(condition) + shift) % len(order) :: len(order)]
        for item in _shuffled(own_set, chance):
            slots.append(Slot(item, condition, len(slots)))
    return _with_traps(slots, traps, chance)


def _with_traps(slots: list[Slot], traps: int, chance: random.Random) -> list[Slot]:
    """One trap somewhere in each of `traps` equal stretches, and never as the first trial."""
    planned = list(slots)
    for stretch in reversed(range(traps)):
        follows = int((stretch + chance.random()) * len(slots) / traps)
        # Half a list away, so that the borrowed item is not the one just seen.
        borrowed = slots[(follows + len(slots) // 2) % len(slots)].item
        planned.insert(follows + 1, Slot(borrowed, slots[follows].condition, None))
    return planned


def _shuffled(values: Sequence[int], chance: random.Random) -> list[int]:
    # Of Python's generator, only random() is promised to stay the same from version to version.
    return sorted(values, key=lambda _: chance.random())
