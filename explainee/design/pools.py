"""Dealing a pool of items, of which each participant gets a few.

The items stand in one ring, along which every kind of item is spread evenly. Each seat takes the next
stretch of the ring, so all items come up equally often, and every stretch is like the whole pool. Whoever
takes over a seat gets the same stretch.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

Stratum = tuple[Hashable, ...]
"""What an item is balanced by, such as whether the model is right, and its class. The first counts most."""


class Pool:
    """`strata` has one entry for each item, and `conditions` is how many of them one participant meets."""

    def __init__(self, strata: Sequence[Stratum], conditions: int, seed: int) -> None:
        rng = random.Random(seed)
        self.conditions = conditions
        self.ring = _spread(sorted(range(len(strata)), key=lambda _: rng.random()), strata, 0, rng)
        self.first_conditions = _balanced_conditions([strata[item] for item in self.ring], conditions)

    def sets_of(self, seat: int, count: int) -> list[list[int]]:
        """Return a seat's items for each condition. An item moves on to the next one in each lap."""
        sets: list[list[int]] = [[] for _ in range(self.conditions)]
        for step in range(seat * count, (seat + 1) * count):
            lap, place = divmod(step, len(self.ring))
            sets[(self.first_conditions[place] + lap) % self.conditions].append(self.ring[place])
        return sets


def _spread(items: list[int], strata: Sequence[Stratum], level: int, rng: random.Random) -> list[int]:
    """Return the items in an order in which those of one kind stand at equal distances."""
    if level == len(strata[0]):
        return items
    kinds = defaultdict(list)
    for item in items:
        kinds[strata[item][level]].append(item)
    placed = []
    for own in kinds.values():
        offset = rng.random()
        ordered = _spread(own, strata, level + 1, rng)
        placed += [((rank + offset) / len(own), item) for rank, item in enumerate(ordered)]
    return [item for _, item in sorted(placed)]


def _balanced_conditions(strata: Sequence[Stratum], conditions: int) -> list[int]:
    """Give each run of items every condition once, and each kind of item the one that it has had least."""
    had: Counter[tuple[Stratum, int]] = Counter()

    def load(place: int, condition: int) -> int:
        return sum(had[strata[place][:depth], condition] for depth in range(1, len(strata[place]) + 1))

    def slack(place: int) -> int:
        loads = [load(place, condition) for condition in range(conditions)]
        return min(loads) - max(loads)

    chosen = [0] * len(strata)
    for start in range(0, len(strata), conditions):
        free = list(range(conditions))
        for place in sorted(range(start, min(start + conditions, len(strata))), key=slack):
            chosen[place] = min((load(place, condition), condition) for condition in free)[1]
            free.remove(chosen[place])
            had.update((strata[place][:depth], chosen[place]) for depth in range(1, len(strata[place]) + 1))
    return chosen
