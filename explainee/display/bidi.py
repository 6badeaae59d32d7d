"""The order of text that mixes directions, for the places where no browser works it out.

This follows Unicode's bidirectional algorithm, without its control characters for explicit embeddings.
Each character gets a level: an even one runs from the left, and an odd one from the right.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from explainee.display.languages import runs_from_the_right

# One letter for each of Unicode's classes, so that the rules can be regular expressions.
# L and R are letters by direction, and A Arabic ones. 1 and 2 are European and Arabic digits.
# The others go with numbers: separators, signs and units. A mark is m, and all that is neutral is n.
_CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "1", "AN": "2", "CS": ",", "ES": "+", "ET": "%"}
_CLASSES |= {"NSM": "m", "BN": "m"}
_OPENING_BRACKET = {")": "(", "]": "[", "}": "{"}


@dataclass(frozen=True)
class Run:
    """Neighbouring tokens that run the same way."""

    indices: range
    from_the_right: bool


def has_letters(text: str, *, from_the_right: bool) -> bool:
    """Whether it has a letter of that direction."""
    return bool(re.search("[RA]" if from_the_right else "L", _classes(text)))


def starts_from_the_right(text: str) -> bool:
    """Whether its first letter does."""
    return bool(re.match("[^L]*?[RA]", _classes(text)))


def reading_direction(text: str, *, from_the_right: bool) -> bool:
    """The language's direction, unless all letters run the other way, as English items in an Arabic study."""
    has_own = has_letters(text, from_the_right=from_the_right)
    has_foreign = has_letters(text, from_the_right=not from_the_right)
    return not from_the_right if has_foreign and not has_own else from_the_right


def direction_of(text: str, language: str) -> str:
    """Return HTML's `dir` for a text. "auto" would run an Arabic one that starts with BERT from the left."""
    if not any(map(str.isalpha, text)):
        # A date or a range of numbers would be turned round.
        return "ltr"
    return "rtl" if reading_direction(text, from_the_right=runs_from_the_right(language)) else "ltr"


def levels(text: str, *, from_the_right: bool) -> list[int]:
    """Each character's level in a paragraph of that direction."""
    base = "R" if from_the_right else "L"
    classes = _resolve_numbers(base + _classes(text))[1:]
    classes = _resolve_brackets(text, classes, base)
    classes = _resolve_neutrals(classes, base)
    level_of = {"L": 2 if from_the_right else 0, "R": 1, "1": 2}
    return [level_of[name] for name in classes]


def visual_order(piece_levels: Sequence[int]) -> list[int]:
    """The indices of one line's pieces, from left to right."""
    order = list(range(len(piece_levels)))
    for level in (2, 1):
        raised = "".join("x" if piece_level >= level else " " for piece_level in piece_levels)
        for stretch in re.finditer("x+", raised):
            start, end = stretch.span()
            order[start:end] = reversed(order[start:end])
    return order


def token_runs(tokens: Sequence[str], gaps: Sequence[str]) -> list[Run]:
    """The runs of a right-to-left text, in reading order."""
    text = ""
    anchors = []  # for each token, the character that gives it its direction
    for gap, token in zip(gaps, tokens, strict=False):
        first_letter = next((offset for offset, character in enumerate(token) if character.isalnum()), 0)
        anchors.append(len(text) + len(gap) + first_letter)
        text += gap + (token or " ")
    odd = [
        level % 2 == 1 for level in levels(text, from_the_right=reading_direction(text, from_the_right=True))
    ]
    runs: list[Run] = []
    for index, (token, anchor) in enumerate(zip(tokens, anchors, strict=True)):
        from_the_right = odd[anchor] or has_letters(token, from_the_right=True)
        continues = bool(runs) and runs[-1].from_the_right == from_the_right
        # Two numbers each run from the left, but the space between them does not.
        if continues and (from_the_right or not any(odd[anchors[index - 1] : anchor])):
            runs[-1] = Run(range(runs[-1].indices.start, index + 1), from_the_right)
        else:
            runs.append(Run(range(index, index + 1), from_the_right))
    return runs


def _classes(text: str) -> str:
    return "".join(_CLASSES.get(unicodedata.bidirectional(character), "n") for character in text)


def _resolve_numbers(classes: str) -> str:
    """Leaves L, R, 1 for a number that does not follow an L, and n."""
    classes = re.sub("([^m])m+", lambda found: found[1] * len(found[0]), classes)
    classes = re.sub("A[^LRA]*", lambda found: found[0].replace("1", "2"), classes)
    classes = re.sub("(?<=1)[,+](?=1)", "1", classes)
    classes = re.sub("(?<=2),(?=2)", "2", classes)
    classes = re.sub("[%1]+", lambda found: "1" * len(found[0]) if "1" in found[0] else found[0], classes)
    classes = re.sub("L[^LRA]*", lambda found: found[0].replace("1", "L"), classes)
    return classes.translate(str.maketrans("A2,+%", "R1nnn"))


def _resolve_brackets(text: str, classes: str, base: str) -> str:
    """Both brackets of a pair run the same way."""
    pairs = []
    unclosed: list[int] = []
    for position, character in enumerate(text):
        if character in _OPENING_BRACKET.values():
            unclosed.append(position)
        elif unclosed and _OPENING_BRACKET.get(character) == text[unclosed[-1]]:
            pairs.append((unclosed.pop(), position))
    for start, end in sorted(pairs):
        inside = classes[start:end].replace("1", "R").replace("n", "")
        if inside:
            preceding = (base + classes[:start]).rstrip("n")[-1].replace("1", "R")
            direction = base if base in inside else preceding
            classes = classes[:start] + direction + classes[start + 1 : end] + direction + classes[end + 1 :]
    return classes


def _resolve_neutrals(classes: str, base: str) -> str:
    """Spaces and punctuation follow their neighbours if those agree, and otherwise the paragraph."""
    sides = (base + classes + base).replace("1", "R")

    def resolved(neutrals: re.Match[str]) -> str:
        before = sides[neutrals.start()]
        after = sides[neutrals.end() + 1]
        return (before if before == after else base) * len(neutrals[0])

    return re.sub("n+", resolved, classes)
