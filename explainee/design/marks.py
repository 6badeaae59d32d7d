"""The words of a text that people can highlight, and how the exports write their marks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex

Span = tuple[int, int]
"""Where a word starts and ends in its text."""
OPENS, CLOSES = "⟦", "⟧"

# These scripts have no spaces between words, so each of their characters can be marked by itself.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
# \X is a character with its accents and vowel signs.
_LETTER = rf"(?:(?!{_UNSPACED})(?=[\p{{L}}\p{{N}}])\X)"
_JOINER = r"(?:['’\-]|(?<=\d)[.,:](?=\d))"
_WORD = regex.compile(
    rf"{_LETTER}+(?:{_JOINER}{_LETTER}+)*|(?=[\p{{L}}\p{{N}}\p{{Extended_Pictographic}}])\X"
)


@lru_cache(maxsize=512)
def words_in(text: str) -> tuple[Span, ...]:
    """Return the place of each word, number and emoji. Punctuation cannot be marked."""
    return tuple(found.span() for found in _WORD.finditer(text))


def with_marks(text: str, marked: Iterable[Span]) -> str:
    """Return the text with each marked word in brackets, as in "a ⟦fine⟧ film"."""
    text, pieces, done = text.replace(OPENS, "[").replace(CLOSES, "]"), [], 0
    for start, end in sorted(marked):
        pieces += [text[done:start], OPENS, text[start:end], CLOSES]
        done = end
    return "".join(pieces) + text[done:]


def read_marks(written: str) -> tuple[str, list[bool]]:
    """Return the plain text of what `with_marks` wrote, and whether each of its words was marked."""
    pieces = regex.split(f"[{OPENS}{CLOSES}]", written)
    is_marked = [number % 2 == 1 for number, piece in enumerate(pieces) for _ in piece]
    text = "".join(pieces)
    return text, [is_marked[start] for start, _ in words_in(text)]


def area_under_curve(scores: Sequence[float], is_marked: Sequence[bool]) -> float | None:
    """Return the chance that a marked word has a higher score than an unmarked one. A tie counts half."""
    others = sorted(score for score, marked in zip(scores, is_marked, strict=True) if not marked)
    wins = [
        (bisect_left(others, score) + bisect_right(others, score)) / 2
        for score, marked in zip(scores, is_marked, strict=True)
        if marked
    ]
    return sum(wins) / (len(wins) * len(others)) if wins and others else None
