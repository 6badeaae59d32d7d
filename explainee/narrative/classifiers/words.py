"""Text classifiers: the features are words, and the effects are their signed attributions."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explainee.narrative.evidence import Evidence, Label
from explainee.narrative.roles import Expectation

MAX_EXPECTED_WORDS = 20
"""How many of a class's most important words are looked for in a text that lacks them."""
MIN_TEXTS_TO_EXPECT = 2
MIN_EXAMPLES = 10
"""With fewer texts of a class, a text is its own yardstick and nothing is called usual or unusual."""


@dataclass(frozen=True)
class Attribution:
    """What each token of a text contributed toward a label."""

    label: Label
    tokens: Sequence[str]
    values: Sequence[float]
    intercept: float = 0.0
    fidelity: float | None = None

    def by_word(self) -> dict[str, float]:
        """Repeats are added up whatever their case. Punctuation is no word, and joins the intercept."""
        effects: dict[str, float] = defaultdict(float)
        for token, value in zip(self.tokens, self.values, strict=True):
            if word := re.sub(r"^[^\w']+|\W+$", "", unicodedata.normalize("NFC", token.lower())):
                effects[word] += value
        return effects


class _Usage:
    """A word's importance is its mean effect over the class's texts, with 0 where it is absent."""

    def __init__(self, examples: list[Attribution]) -> None:
        totals: dict[str, float] = defaultdict(float)
        texts: Counter[str] = Counter()
        for example in examples:
            for word, effect in example.by_word().items():
                totals[word] += effect
                texts[word] += 1
        # A word seen once is no habit of the model's, however much it weighed there.
        recurring = [
            word for word, count in texts.items() if count >= min(MIN_TEXTS_TO_EXPECT, len(examples))
        ]
        self.importances = {word: totals[word] / len(examples) for word in recurring}
        self.shares = {word: count / len(examples) for word, count in texts.items()}
        self.overall = Expectation.of(np.array(list(self.importances.values())))
        self.expected = sorted(recurring, key=lambda word: -abs(totals[word]))[:MAX_EXPECTED_WORDS]

    def expectation(self, words: list[str]) -> Expectation:
        importances = np.array([self.importances.get(word, 0.0) for word in words])
        return Expectation(importances, self.overall.positive_threshold, self.overall.negative_threshold)


def word_evidence(attributions: Iterable[Attribution], examples: Sequence[Attribution]) -> Iterator[Evidence]:
    """`examples` show what is usual for each label."""
    usages: dict[Label, _Usage | None] = {}
    for attribution in attributions:
        label, present = attribution.label, attribution.by_word()
        if label not in usages:
            alike = [example for example in examples if example.label == label]
            usages[label] = _Usage(alike) if len(alike) >= MIN_EXAMPLES else None
        usage = usages[label] or _Usage([attribution])
        words = list(dict.fromkeys([*present, *usage.expected]))
        effects = np.array([present.get(word, 0.0) for word in words])
        yield Evidence(
            label,
            words,
            effects,
            attribution.intercept + sum(attribution.values) - float(effects.sum()),
            usage.expectation(words),
            [word in present for word in words],
            features_are_words=True,
            word_shares=usage.shares if usages[label] else None,
            fidelity=attribution.fidelity,
        )
