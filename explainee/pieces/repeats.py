"""Removing the characters that SHAP's fragments repeat.

SHAP cuts a text at its tokenizer's offsets. Where several pieces share a character, each fragment holds the
whole character: "It", "’", "’", "s". The result keeps neither the text nor the offsets. So the original text
decides where it is given, and otherwise the habits of the common tokenizers do.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from explainee.pieces.schemes import Scored

# Writers double these characters, and even GPT-2's small vocabulary has each as one piece.
_OFTEN_DOUBLED = set("…—–äöéаеиклмнорстαεκλμνπρστلمויいうかきくこしすたてとなのはま")
# Frequent characters that are one piece in nearly every vocabulary, and so reveal nothing about it.
_SELDOM_SPLIT = set("…—–€•。、「」\N{VARIATION SELECTOR-16}") | set(map(chr, range(0x3041, 0x3100)))


@dataclass(frozen=True)
class _Run:
    """One character, as often as it stands in a row in the joined fragments."""

    character: str
    length: int
    seams: list[int]
    """The indices of the fragments that start inside the run. Each may repeat the character before it."""
    starts_word: bool

    @property
    def width(self) -> int:
        return len(self.character.encode(errors="replace"))


def without_repeats(pieces: Sequence[Scored], text: str | None) -> list[Scored]:
    """Return the fragments, with those that share a character merged and their scores added."""
    fragments = [fragment for fragment, _ in pieces]
    runs = _runs(fragments)
    surpluses = _surpluses_over(text, runs) or _likely_surpluses(fragments, runs)
    repeating = set()
    for run, surplus in zip(runs, surpluses, strict=True):
        # The true characters share the run's fragments evenly.
        count, true_count = len(run.seams) + 1, len(run.seams) + 1 - surplus
        repeating |= {
            seam
            for number, seam in enumerate(run.seams, start=1)
            if number * true_count // count == (number - 1) * true_count // count
        }
    merged: list[Scored] = []
    for index, (fragment, score) in enumerate(pieces):
        if index in repeating:
            while not merged[-1][0]:
                score += merged.pop()[1]
            earlier, earlier_score = merged.pop()
            fragment, score = earlier + fragment[1:], earlier_score + score
        merged.append((fragment, score))
    return merged


def _runs(fragments: Sequence[str]) -> list[_Run]:
    joined = "".join(fragments)
    fragment_at = {start: index for index, start in enumerate(accumulate(map(len, fragments), initial=0))}
    runs, start = [], 0
    for character, copies in groupby(joined):
        end = start + len(list(copies))
        if not character.isspace():
            seams = [fragment_at[position] for position in range(start + 1, end) if position in fragment_at]
            runs.append(_Run(character, end - start, seams, not start or joined[start - 1].isspace()))
        start = end
    return runs


def _surpluses_over(text: str | None, runs: Sequence[_Run]) -> list[int] | None:
    """Return how many copies each run has too many, or None if the fragments are not those of `text`."""
    written = _runs([text or ""])
    if [run.character for run in written] != [run.character for run in runs]:
        return None
    return [
        min(max(run.length - true.length, 0), len(run.seams)) for run, true in zip(runs, written, strict=True)
    ]


def _likely_surpluses(fragments: Sequence[str], runs: Sequence[_Run]) -> list[int]:
    """Return how many copies each run probably has too many."""
    # A tokenizer that splits characters of three or four bytes splits most of them. Writers double few.
    wide = [run for run in runs if run.width > 2 and run.character not in _SELDOM_SPLIT]
    share_repeated = sum(bool(run.seams) for run in wide) / max(len(wide), 1)
    # WordPiece and SentencePiece leave the spaces at the ends of fragments, and close with a special token.
    is_byte_level = any(each[:1] == " " and each.strip() for each in fragments) or (
        fragments[-1] != "" and not any(each[-1:] == " " for each in fragments)
    )
    # T5 alone has no opening special token.
    is_t5 = fragments[0] != "" and fragments[-1] == ""
    whole = {run.character for run in runs if run.length == 1 and not run.starts_word}
    fewest: dict[str, int] = {}
    for run in runs:
        if run.seams:
            fewest[run.character] = min(len(run.seams) + 1, fewest.get(run.character, run.width + 1))

    def is_split(run: _Run, before: str, after: str) -> bool:
        if run.width == 1 or run.character in "…—–" or run.character not in (before, after):
            return False
        # A space can take a character's first byte with it, and so split one that is otherwise whole.
        if run.character in _OFTEN_DOUBLED or run.character in whole:
            return run.starts_word and run.character != "ل"
        if run.width == 2:
            return True
        if run.character.isalpha():
            return share_repeated > 0.5 and (is_byte_level or len(runs) > 1)
        return is_byte_level or share_repeated >= 0.5

    def follows_lone_space_piece(run: _Run, before: str, after: str) -> bool:
        """SentencePiece gives a lone "▁" the offsets of the next word's first character."""
        if is_byte_level or not run.starts_word or before != run.character:
            return False
        if after.isdigit() and after.endswith("00"):  # as in "2", "200"
            return False
        if is_t5 or (before in ".,;:" and run.length == 2):
            return True
        # Of the words that start with a doubled letter, WordPiece parts it in few but "oops" and acronyms.
        return before.isalnum() and len(after) > 1 and not after.isupper() and after[:3] not in ("op", "ops")

    def surplus(run: _Run) -> int:
        count = len(run.seams) + 1
        if count == 1:
            return 0
        before, after = (fragments[run.seams[0] + step].strip() for step in (-1, 0))
        if is_split(run, before, after):
            return count - math.ceil(count / _pieces_a_character(run, fewest[run.character]))
        return int(follows_lone_space_piece(run, before, after))

    return list(map(surplus, runs))


def _pieces_a_character(run: _Run, fewest: int) -> int:
    """Return the likely number, given the fewest pieces of any run of this character in the text."""
    count = len(run.seams) + 1
    if count <= min(run.width, 3):
        return count
    if fewest <= min(run.width, 3):
        return fewest
    # The faces and hands among the emoji share their first three bytes, which are one piece.
    is_common_emoji = "\U0001f440" <= run.character <= "\U0001f47f" or "😀" <= run.character <= "😿"
    return 2 if run.width == 2 or (is_common_emoji and count % 2 == 0) else 3
