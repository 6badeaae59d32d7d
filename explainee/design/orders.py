from collections.abc import Sequence
from itertools import permutations

from explainee.design.conditions import Condition

MOST_CONDITIONS_FULLY_PERMUTED = 3


def condition_orders(conditions: Sequence[str], *, within_subjects: bool) -> list[tuple[str, ...]]:
    """The groups of a study. Each is the conditions that its participants see, in their order."""
    if not within_subjects:
        return [(condition,) for condition in conditions]
    if len(conditions) <= MOST_CONDITIONS_FULLY_PERMUTED:
        return list(permutations(conditions))
    return [tuple(conditions[index] for index in row) for row in _williams_square(len(conditions))]


def between_groups(
    conditions: Sequence[Condition], within_subjects: bool, between_factor: str
) -> list[list[str]]:
    """The keys of the conditions that one participant can meet together. Seats take turns through these."""
    groups: dict[str, list[str]] = {}
    for condition in conditions:
        group = condition.levels.get(between_factor, "") if within_subjects else condition.key
        groups.setdefault(group, []).append(condition.key)
    return list(groups.values())


def orders_of_groups(groups: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Each group's first order, then each group's second, and so on."""
    of_each = [condition_orders(group, within_subjects=True) for group in groups]
    return [order for same_turn in zip(*of_each, strict=True) for order in same_turn]


def order_name(order: Sequence[str]) -> str:
    return "__".join(order)


def _williams_square(size: int) -> list[list[int]]:
    """Each condition takes each position, and follows each other one, equally often."""
    first = [(step + 1) // 2 if step % 2 else -(step // 2) % size for step in range(size)]
    rows = [[(index + shift) % size for index in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows
