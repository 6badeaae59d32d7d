"""The classes of a study's items: whether they match, and samples of items that keep them all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

SIMILAR_SPELLING = 0.7
FEWEST_OPEN_ANSWERS = 10


class Classes(NamedTuple):
    """An item's true class and the model's prediction, where they are known."""

    truth: str | None = None
    prediction: str | None = None


def are_open_ended(items: Sequence[Classes]) -> bool:
    """Say whether these look like answers of each item's own: there are many, and most come up only once."""
    uses = Counter(name for each in items for name in set(each) if name)
    return len(uses) >= FEWEST_OPEN_ANSWERS and 2 * list(uses.values()).count(1) > len(uses)


def likely_synonyms(items: Iterable[Classes]) -> list[Classes]:
    """Return the pairs of a true and a predicted class that seem to be one class under two names.

    Such a true class is never predicted, and such a predicted class is never true. That also happens by
    chance in a small sample. So the pair must recur or be spelt alike, unless no class matches at all.
    """
    pairs = Counter(each for each in items if each.truth and each.prediction)
    truths, predictions = {each.truth for each in pairs}, {each.prediction for each in pairs}
    return [
        pair
        for pair, count in pairs.most_common()
        if pair.truth not in predictions and pair.prediction not in truths
        if count > 1 or not truths & predictions or _are_spelt_alike(str(pair.truth), str(pair.prediction))
    ]


def _are_spelt_alike(first: str, second: str) -> bool:
    return SequenceMatcher(None, first.casefold(), second.casefold()).ratio() >= SIMILAR_SPELLING


def stratified_split(items: Sequence[Classes], count: int, most: int) -> list[int]:
    """Return the indices of `count` items, with the true and predicted classes in their shares among all.

    Both sides of the split get every class that has two items. For that it takes more than `count`
    items where it must, but no more than `most`. Of equally good items the earliest is taken.
    """
    strata = [[stratum for stratum in enumerate(each) if stratum[1]] for each in items]
    sizes = Counter(stratum for own in strata for stratum in own)
    taken: Counter[tuple[int, str | None]] = Counter()

    def cost(index: int) -> tuple[int, int, float]:
        own = strata[index]
        exhausted = sum(taken[stratum] + 1 == sizes[stratum] for stratum in own)
        new = sum(not taken[stratum] for stratum in own)
        return exhausted, -new, sum((taken[stratum] + 0.5) / sizes[stratum] for stratum in own)

    remaining = list(range(len(items)))
    chosen: list[int] = []
    while len(chosen) < most:
        best = min(remaining, key=cost)
        exhausts_a_class, adds_a_class, _ = cost(best)
        if len(chosen) >= count and (exhausts_a_class or not adds_a_class):
            break
        remaining.remove(best)
        chosen.append(best)
        taken.update(strata[best])
    return chosen


def sample_with_every_class(items: Sequence[Classes], count: int) -> list[int]:
    """Return the indices of the first `count` items. The last of them give way to any missing class."""
    seen: set[tuple[int, str | None]] = set()
    firsts = set()
    for index, each in enumerate(items):
        if new := set(enumerate(each)) - seen:
            firsts.add(index)
            seen |= new
    return sorted(sorted(range(len(items)), key=lambda index: index not in firsts)[:count])
