"""Finding the fields of a record that give the answer away."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from explainee.design.content import Content

# A field that matches the classes less improbably than this may do so by luck, in a handful of items.
MOST_CHANCE = 0.02
Pairs = list[tuple[str, str]]


def revealing_fields(cases: Sequence[Content]) -> list[str]:
    """Return the fields whose value alone tells the true class, or the prediction, of every item."""
    return list(dict.fromkeys(name for name, pairs in _values_with_classes(cases) if _tells_the_class(pairs)))


def separating_fields(cases: Sequence[Content]) -> list[str]:
    """Return the fields whose numbers sort the items into their classes, as a model's own score would."""
    return list(dict.fromkeys(name for name, pairs in _values_with_classes(cases) if _sorts_by_class(pairs)))


def _values_with_classes(cases: Sequence[Content]) -> Iterator[tuple[str, Pairs]]:
    """Yield each field twice: its filled values beside the true classes, and beside the predictions."""
    for part in ("truth", "prediction"):
        by_field: dict[str, Pairs] = defaultdict(list)
        for case in cases:
            if label := getattr(case, part):
                for name, value in case.record:
                    by_field[name].append((value.strip().casefold(), label.casefold()))
        yield from by_field.items()


def _tells_the_class(pairs: Pairs) -> bool:
    filled = [(value, label) for value, label in pairs if value]
    # A price may be written as $1,200 in one column and as 1200 in the other.
    if len(filled) > 1 and all(
        label in (value, re.sub(r"[\s,$€£]|\.0+$", "", value)) for value, label in filled
    ):
        return True
    # Being empty can tell the class too, as with a date of default.
    return _determines(pairs) or _determines([(str(bool(value)), label) for value, label in pairs])


def _determines(pairs: Pairs) -> bool:
    """Whether all items with one value have one class, and that is unlikely to be luck."""
    sizes = Counter(value for value, _ in pairs)
    if len(set(pairs)) > len(sizes):
        return False
    shares = [count / len(pairs) for count in Counter(label for _, label in pairs).values()]
    return math.prod(sum(share**size for share in shares) for size in sizes.values()) < MOST_CHANCE


def _sorts_by_class(pairs: Pairs) -> bool:
    try:
        numbers = sorted((float(value.rstrip("%").replace(",", ".")), label) for value, label in pairs)
    except ValueError:
        return False
    runs = [len(list(run)) for _, run in groupby(label for _, label in numbers)]
    has_ties_across_classes = len(set(numbers)) > len({number for number, _ in numbers})
    if has_ties_across_classes or len(runs) > len({label for _, label in numbers}):
        return False
    arrangements = math.factorial(len(numbers)) // math.prod(map(math.factorial, runs))
    return math.factorial(len(runs)) / arrangements < MOST_CHANCE
