"""Joining pieces into words, and adding up their scores."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from explainee.errors import InputError
from explainee.pieces.repeats import without_repeats
from explainee.pieces.schemes import CURRENCY_SIGN, SPECIAL, UNKNOWN, Scheme, Scored, fragments, scheme_of
from explainee.pieces.spacing import ENDINGS, UNSPACED, likely_gaps, split_text, with_line_feeds

MERGED = "Word pieces were merged into words, and their scores added with their signs."

MAX_PIECES = 100_000
# A word grows by being copied, so merging a very long one would take quadratic time.
MAX_MERGED_CHARACTERS = 2_000

_ENDING = re.compile(f"['’]{ENDINGS}", re.IGNORECASE)
_NUMBER = re.compile(rf"(\d[.,:]|{CURRENCY_SIGN})[\d.,:]*\d")
_JOINER = "\N{ZERO WIDTH JOINER}"


@dataclass(frozen=True)
class Words:
    """The result of `explainee.words`, which `heatmap`, `bars` and `correct` take."""

    tokens: list[str]
    scores: list[float]
    """Each word's pieces, added with their signs."""
    gaps: list[str] = field(repr=False)
    """The text before each word, and after the last."""

    def scaled(self) -> list[float]:
        """So that the largest is 1 or −1, which keeps a long text readable."""
        largest = max(map(abs, self.scores)) or 1
        return [score / largest for score in self.scores]

    def spelt_as_in(self, text: str) -> "Words":
        """Return the words with the text's own capitals, accents, spaces and line breaks."""
        known = [token for token in self.tokens if token not in UNKNOWN]
        split = split_text(text, self.tokens)
        if not split and known and (split := split_text(text, known)):
            split = _with_unknown_words(self.tokens, *split)
        if not split:
            raise InputError("The text does not have these words in this order. Leave out `text`.")
        return replace(self, tokens=split[0], gaps=split[1])


def _with_unknown_words(
    tokens: Sequence[str], known: Sequence[str], gaps_of_known: Sequence[str]
) -> tuple[list[str], list[str]] | None:
    """Return tokens and gaps, with each "[UNK]" replaced by what the text has between the known tokens."""
    unknown_counts = [0]
    for token in tokens:
        if token in UNKNOWN:
            unknown_counts[-1] += 1
        else:
            unknown_counts.append(0)
    alternating: list[str] = []
    for count, gap, following in zip(unknown_counts, gaps_of_known, [*known, ""], strict=True):
        # WordPiece has an unknown token for each word, punctuation mark and Chinese character.
        patterns = (r"(\S+)", rf"({UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\w)+|\S)", r"(\S.*(?<=\S))")
        splits = [re.split(pattern, gap) for pattern in patterns] if count else [[gap]]
        fitting = [split for split in splits if len(split) == 2 * count + 1]
        if not fitting:
            return None
        alternating += [*fitting[0], following]
    return alternating[1:-1:2], alternating[0::2]


def are_pieces(tokens: Sequence[str]) -> bool:
    return scheme_of(tokens) is not None


def join(
    tokens: Sequence[str], scores: Sequence[float], scheme: Scheme | None = None, text: str | None = None
) -> Words:
    """Merge pieces into words. Without a scheme the tokens show theirs, and whole words stay as they are."""
    scheme = scheme or scheme_of(tokens)
    if scheme is None and text is not None and "".join(tokens) == text.strip() and text.isascii():
        scheme = "parts"
    if scheme is None:
        found = Words(list(tokens), list(scores), likely_gaps(tokens, hyphens_join=False))
        return found if text is None else found.spelt_as_in(text)
    if len(tokens) > MAX_PIECES:
        raise InputError(f"There are {len(tokens):,} word pieces, more than the limit of {MAX_PIECES:,}.")
    # SHAP writes special tokens as empty fragments at the ends. Those in between stand for a space.
    ends = (0, len(tokens) - 1)
    pieces = [
        (token, 0.0 if SPECIAL.fullmatch(token) or (not token and index in ends) else score)
        for index, (token, score) in enumerate(zip(tokens, scores, strict=True))
    ]
    if scheme == "fragments":
        pieces = without_repeats(pieces, text)
    found = _words_of(fragments(scheme, pieces))
    if scheme == "WordPiece":
        # Uncased WordPiece takes Korean syllables apart.
        composed = [unicodedata.normalize("NFC", token) for token in found.tokens]
        found = Words(composed, found.scores, likely_gaps(composed, hyphens_join=True))
    if text is not None:
        found = found.spelt_as_in(text)
    return _without_endings(found, knows_gaps=scheme != "WordPiece" or text is not None)


def _words_of(stretches: Iterable[Scored]) -> Words:
    tokens: list[str] = []
    scores: list[float] = []
    gaps = [""]
    unclaimed = 0.0
    for text, score in stretches:
        text = with_line_feeds(text)
        core = text.strip()
        # A space belongs to the word after it, and a line break to the one before.
        if not core:
            gaps[-1] = _merged(gaps[-1], text)
            if "\n" in text and scores:
                scores[-1] += score
            else:
                unclaimed += score
            continue
        before, _, after = text.partition(core)
        gaps[-1] += before
        if gaps[-1] or not tokens or not _continues(tokens[-1], core):
            tokens.append("")
            scores.append(0.0)
            gaps.append("")
        tokens[-1] = _merged(tokens[-1], " ".join(core.split()))
        scores[-1] += score + unclaimed
        gaps[-1], unclaimed = after, 0.0
    if not tokens:
        raise InputError("There are only special tokens and spaces, and no words.")
    scores[-1] += unclaimed
    return Words(tokens, scores, ["", *gaps[1:-1], ""])


def _merged(start: str, rest: str) -> str:
    if start and len(start) + len(rest) > MAX_MERGED_CHARACTERS:
        raise InputError(
            f"Pieces merge into {(start + rest[:20])[:20]!r}…, which is longer than the limit of "
            f"{MAX_MERGED_CHARACTERS:,} characters."
        )
    return start + rest


def _continues(word: str, piece: str) -> bool:
    """For two that touch. Punctuation stands by itself, and so does each piece of Chinese or Japanese."""
    last, first = word[-1], piece[0]
    if _JOINER in (last, first) or unicodedata.category(first)[0] == "M":
        return True
    are_letters = all(unicodedata.category(character)[0] in "LMN" for character in (last, first))
    return are_letters and not UNSPACED.search(last + first)


def _without_endings(found: Words, knows_gaps: bool) -> Words:
    """Join what an apostrophe, a decimal point or a currency sign has parted: "don't", "3.5", "$4.50"."""
    tokens, scores, gaps = found.tokens.copy(), found.scores.copy(), found.gaps.copy()
    for start in reversed(range(len(tokens) - 1)):
        for end in range(start + 2, min(start + 3, len(tokens)) + 1):
            rest = "".join(tokens[start + 1 : end])
            touch = not any(gaps[start + 1 : end])
            is_ending = _ENDING.fullmatch(rest) and tokens[start][-1].isalnum() and (touch or not knows_gaps)
            is_number = touch and _NUMBER.fullmatch(tokens[start][-1] + rest)
            if is_ending or is_number:
                tokens[start:end] = [_merged(tokens[start], rest)]
                scores[start:end] = [sum(scores[start:end])]
                del gaps[start + 1 : end]
                break
    return Words(tokens, scores, gaps)
