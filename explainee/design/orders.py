from collections.abc import Sequence
from itertools import permutations

MOST_CONDITIONS_FULLY_PERMUTED = 3


def condition_orders(conditions: Sequence[str], *, within_subjects: bool) -> list[tuple[str, ...]]:
    """The groups of a study. Each is the conditions that its participants see, in their order."""
    if not within_subjects:
        return [(condition,) for condition in conditions]
    if len(conditions) <= MOST_CONDITIONS_FULLY_PERMUTED:
        return list(permutations(conditions))
    return [tuple(conditions[index] for index in row) for row in _williams_square(len(conditions))]


def order_name(order: Sequence[str]) -> str:
    return "__".join(order)


def _williams_square(size: int) -> list[list[int]]:
    """Each condition takes each position, and follows each other one, equally often."""
    first = [(step + 1) // 2 if step % 2 else -(step // 2) % size for step in range(size)]
    rows = [[(index + shift) % size for index in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows
