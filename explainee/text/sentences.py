"""A sentence as Explainee keeps it, and drawing the sentences of a study."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from explainee.errors import InputError


@dataclass(frozen=True)
class Token:
    form: str
    lemma: str
    relation: str
    """The Universal Dependencies label with its subtype; empty if no parser was at hand."""


@dataclass(frozen=True)
class Sentence:
    id: str
    tokens: tuple[Token, ...]
    has_multiword: bool = False
    """Whether a written word was split into several tokens, as "don't" or "zum" are."""

    @property
    def forms(self) -> list[str]:
        return [token.form for token in self.tokens]

    @property
    def is_plain(self) -> bool:
        """Whether a question can name any one token without a marker."""
        return not self.has_multiword and len(set(self.forms)) == len(self.tokens)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "tokens": self.forms,
            "lemmas": [token.lemma for token in self.tokens],
            "relations": [token.relation for token in self.tokens],
            "has_multiword": self.has_multiword,
        }

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Sentence":
        tokens = map(Token, document["tokens"], document["lemmas"], document["relations"])
        return cls(document["id"], tuple(tokens), document["has_multiword"])


def sample_sentences(
    sentences: Sequence[Sentence],
    *,
    count: int | None,
    seed: int,
    min_tokens: int = 1,
    max_tokens: int | None = None,
    plain_only: bool = True,
) -> list[Sentence]:
    """Draw `count` of the sentences that pass the filters (all if None), in their original order."""
    eligible = [
        sentence
        for sentence in sentences
        if min_tokens <= len(sentence.tokens)
        and (max_tokens is None or len(sentence.tokens) <= max_tokens)
        and (sentence.is_plain or not plain_only)
    ]
    if count is None:
        return eligible
    if count > len(eligible):
        unplain = sum(not sentence.is_plain for sentence in sentences) if plain_only else 0
        raise InputError(
            f"{count} sentences are wanted, but only {len(eligible)} of {len(sentences)} pass the filters. "
            + (f"A repeated token or a split word keeps out {unplain}. " if unplain else "")
            + "Ask for fewer, or widen the filters."
        )
    # Of Python's generator, only random() is promised to stay the same from version to version.
    generator = random.Random(seed)
    shuffled = sorted(range(len(eligible)), key=lambda _: generator.random())
    return [eligible[index] for index in sorted(shuffled[:count])]
