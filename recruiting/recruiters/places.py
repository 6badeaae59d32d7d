"""How to spread places over postings."""

from collections.abc import Sequence


def spread_places(current: Sequence[int], total: int, most: int | None) -> list[int]:
    """Grow the last posting as far as the platform allows, then add new ones. No posting ever shrinks."""
    places = list(current)
    while (missing := total - sum(places)) > 0:
        if not places or (most is not None and places[-1] >= most):
            places.append(0)
        places[-1] += missing if most is None else min(missing, most - places[-1])
    return places
