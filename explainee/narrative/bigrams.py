"""A cross-sentence bigram model: how well the words of one template follow those of another.

Count again after changing a template:

    python -m explainee.narrative.bigrams wikitext-2-valid.txt
"""

import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from statistics import fmean

from explainee.narrative.templates import ALL_TEMPLATES, OPENING

COUNTS_FILE = Path(__file__).with_name("bigrams.json")
CREDIT = "Counted from WikiText-2 (Merity et al.), text by Wikipedia's contributors, CC BY-SA."
PRIOR = 2.0
"""Added to both the seen and the expected count, which draws rare pairs toward independence."""


@dataclass(frozen=True)
class Bigrams:
    """Counts over pairs of neighbouring sentences, for the words that the templates use."""

    sentence_pairs: int
    first: dict[str, int]
    second: dict[str, int]
    together: dict[str, int]
    """Keyed by 'word of the first sentence, space, word of the second'."""

    def affinity(self, previous: str, template: str) -> float:
        """How much likelier the template's words are after the previous template than anywhere.

        Each word's lift is the geometric mean over the previous words; the words' lifts multiply.
        """
        before = sorted(words(previous))
        if not before:
            return 1.0
        return math.exp(sum(fmean(self._log_lift(a, b) for a in before) for b in sorted(words(template))))

    def _log_lift(self, a: str, b: str) -> float:
        expected = self.first.get(a, 0) * self.second.get(b, 0) / self.sentence_pairs
        return math.log((self.together.get(f"{a} {b}", 0) + PRIOR) / (expected + PRIOR))


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"\{\w+\}", "", text.lower())))


def count_bigrams(paragraphs: Iterable[str]) -> Bigrams:
    vocabulary = words(" ".join([OPENING, *ALL_TEMPLATES]))
    pairs = [
        (before, after)
        for paragraph in paragraphs
        for before, after in pairwise(
            words(sentence) & vocabulary for sentence in re.split(r"(?<=[.!?])\s+(?=[A-Z])", paragraph)
        )
    ]
    return Bigrams(
        len(pairs),
        Counter(word for before, _ in pairs for word in before),
        Counter(word for _, after in pairs for word in after),
        Counter(f"{a} {b}" for before, after in pairs for a, b in product(before, after)),
    )


@cache
def shipped_bigrams() -> Bigrams:
    return Bigrams(**json.loads(COUNTS_FILE.read_text(encoding="utf-8"))["counts"])


@cache
def affinity(previous: str, template: str) -> float:
    return shipped_bigrams().affinity(previous, template)


if __name__ == "__main__":
    counts = count_bigrams(Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
    document = {"version": 1, "credit": CREDIT, "counts": vars(counts)}
    COUNTS_FILE.write_text(
        json.dumps(document, sort_keys=True, separators=(",", ":")) + "\n", encoding="utf-8"
    )
