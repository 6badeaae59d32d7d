import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from explainee.design.orders import condition_orders


class Role(StrEnum):
    TASK = "task"
    """What the study is about. Only these trials are analysed."""
    TRAP = "trap"
    PRACTICE = "practice"
    LEARNING = "learning"
    CALIBRATION = "calibration"
    """Measures the participant, so that later trials can be fitted to them."""
    FIRST_ANSWER = "first_answer"
    """The screen before a trial, on which its item has neither prediction nor explanation."""
    FEEDBACK = "feedback"
    """The screen after a trial, which tells the right answer."""
    BLOCK = "block"
    """The questions after a condition's block."""
    INSTRUCTIONS = "instructions"
    """A condition's own instructions, before its block."""
    QUESTIONNAIRE = "questionnaire"
    CHECK = "check"
    """One attempt at a comprehension check."""


@dataclass(frozen=True)
class Slot:
    """One trial of one participant, before the task has filled it."""

    role: Role
    item: int
    """An index into the study's items. A trap borrows one, so that it looks like any other trial."""
    condition: str
    display_index: int | None = None
    """For a task trial, how many others came before."""

    @property
    def is_trap(self) -> bool:
        return self.role == Role.TRAP


def plan_trials(
    *,
    items: int,
    conditions: Sequence[str],
    within_subjects: bool,
    traps: int,
    seat: int,
    study_seed: int,
    rng: random.Random,
    interleaved: bool = False,
    fixed_order: bool = False,
    sets: Sequence[Sequence[int]] | None = None,
) -> list[Slot]:
    """Every item once, in blocks by condition. The seat decides the design; `rng` only shuffles.

    The items are dealt into one set for each block. Each round of seats through the orders passes
    every set on to the next condition, so that an item meets all conditions and all block positions.
    A pool brings the `sets` of this seat, one for each condition.
    """
    orders = condition_orders(conditions, within_subjects=within_subjects)
    rotation, order_index = divmod(seat, len(orders))
    order = orders[order_index]
    if sets is None:
        dealt = _shuffled(range(items), random.Random(study_seed))
        # Starting each order at another set balances even a single round of seats.
        shift = rotation + order_index
        sets = [dealt[(index + shift) % len(order) :: len(order)] for index in range(len(order))]
    slots: list[Slot] = []
    for condition in order:
        own_set = sets[conditions.index(condition) % len(order)]
        for item in sorted(own_set) if fixed_order else _shuffled(own_set, rng):
            slots.append(Slot(Role.TASK, item, condition, len(slots)))
    if interleaved:
        mixed = sorted(slots, key=lambda slot: slot.item if fixed_order else rng.random())
        slots = [replace(slot, display_index=index) for index, slot in enumerate(mixed)]
    return _with_traps(slots, traps if slots else 0, rng)


def _with_traps(slots: list[Slot], traps: int, rng: random.Random) -> list[Slot]:
    """One trap somewhere in each of `traps` equal stretches, and never as the first trial."""
    planned = list(slots)
    for stretch in reversed(range(traps)):
        follows = int((stretch + rng.random()) * len(slots) / traps)
        # The item has been answered already, so that the trap cannot sway that answer.
        borrowed = slots[follows // 2].item
        planned.insert(follows + 1, Slot(Role.TRAP, borrowed, slots[follows].condition))
    return planned


def _shuffled(values: Sequence[int], rng: random.Random) -> list[int]:
    # Of Python's generator, only random() is promised to stay the same from version to version.
    return sorted(values, key=lambda _: rng.random())
