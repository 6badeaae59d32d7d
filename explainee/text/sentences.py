"""A sentence as Explainee keeps it, and drawing the sentences of a study."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from explainee.errors import InputError
from explainee.wording import counted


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
    too_short = [len(sentence.tokens) < min_tokens for sentence in sentences]
    too_long = [max_tokens is not None and len(sentence.tokens) > max_tokens for sentence in sentences]
    not_plain = [plain_only and not sentence.is_plain for sentence in sentences]
    filters = {
        f"The least length of {min_tokens} tokens": too_short,
        f"The greatest length of {max_tokens} tokens": too_long,
        "A repeated token or a split word": not_plain,
    }
    verdicts = zip(sentences, too_short, too_long, not_plain, strict=True)
    eligible = [sentence for sentence, *kept_out in verdicts if not any(kept_out)]
    if count is None:
        return eligible
    if count > len(eligible):
        causes = "".join(f"{cause} keeps out {sum(out)}. " for cause, out in filters.items() if any(out))
        raise InputError(
            f"{counted(count, 'sentence')} {'is' if count == 1 else 'are'} wanted, "
            f"but only {len(eligible)} of {len(sentences)} pass the filters. "
            f"{causes}Ask for fewer, or widen the filters."
        )
    # Of Python's generator, only random() is promised to stay the same from version to version.
    generator = random.Random(seed)
    shuffled = sorted(range(len(eligible)), key=lambda _: generator.random())
    return [eligible[index] for index in sorted(shuffled[:count])]
