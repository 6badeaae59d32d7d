"""What stands between tokens. A text of n tokens has n + 1 gaps: one before each, and one at the end."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from explainee.pieces.schemes import CURRENCY_SIGN

UNSPACED_CHARACTERS = (
    "\u0e00-\u0fff"  # Thai, Lao and Tibetan
    "\u1000-\u109f\u1780-\u17ff"  # Burmese and Khmer
    "\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Chinese and Japanese
    "\ufe30-\ufe4f\uff00-\uff9f"  # their wide punctuation and narrow kana
)
UNSPACED = re.compile(f"[{UNSPACED_CHARACTERS}]")
# Closing punctuation, and the English endings that tokenisers split off.
_CLINGS_TO_PREVIOUS = re.compile(r"[.,;:!?…%)\]}”،؛؟۔।]+|n['’]t|['’](s|m|d|re|ve|ll)", re.IGNORECASE)
ENDINGS = "(s|t|m|d|re|ve|ll)"
_CLINGS_TO_NEXT = re.compile(r"[(\[{„¿¡]+")
# Decimals, thousands and times. Four digits before a full stop are more often a year that ends a sentence.
_SPLIT_NUMBER = re.compile(r"\d{1,3} (\. \d\w*|, \d{3}|: \d\d)")

Span = tuple[int, int]


def usual_gaps(tokens: Sequence[str]) -> list[str]:
    """The gaps that a writer would leave."""
    between = [" " if _has_space(before, after) else "" for before, after in pairwise(tokens)]
    return ["", *between, ""]


def likely_gaps(tokens: Sequence[str], *, hyphens_join: bool) -> list[str]:
    """Return the usual gaps, less those inside prices, numbers, abbreviations and quotation marks.

    WordPiece parts a text at every punctuation mark, and forgets where the spaces were.
    """
    gaps = usual_gaps(tokens)
    is_quoting, has_german_quotes = False, "„" in tokens
    for index, token in enumerate(tokens):
        before = tokens[index - 1] if index else ""
        after, next_but_one = [*tokens[index + 1 : index + 3], "", ""][:2]
        around = f"{before} {token} {after}"
        is_abbreviation = re.fullmatch(r"[^\W\d] \. [^\W\d]", around) and next_but_one == "."
        is_compound = hyphens_join and re.fullmatch(r".*\w [-/_] \w.*", around)
        is_contraction = re.fullmatch(rf".*\w ['’] {ENDINGS}", around, re.IGNORECASE)
        if token == '"':
            is_quoting = not is_quoting
            gaps[index + is_quoting] = ""
        elif _SPLIT_NUMBER.fullmatch(around) or is_abbreviation or is_compound or is_contraction:
            gaps[index] = gaps[index + 1] = ""
        elif token in ("'t", "’t"):
            gaps[index] = ""
        elif (token == "“" and not has_german_quotes) or re.fullmatch(rf".* {CURRENCY_SIGN} \d.*", around):
            gaps[index + 1] = ""
    return gaps


def _has_space(before: str, after: str) -> bool:
    if UNSPACED.search(before[-1:] + after[:1]):
        return False
    return not (_CLINGS_TO_NEXT.fullmatch(before) or _CLINGS_TO_PREVIOUS.fullmatch(after))


def split_text(text: str, tokens: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """The tokens as `text` spells them, and its gaps. None unless it has all the tokens, in order."""
    text = with_line_feeds(text)
    folded_text = _folded(text)
    folded_tokens = [_folded(with_line_feeds(token)) for token in tokens]
    # Whole words first: where a tokeniser has dropped "was", the token "a" must not be found inside it.
    spans = _find(folded_text, folded_tokens, whole_words=True)
    spans = spans or _find(folded_text, folded_tokens, whole_words=False)
    if not spans:
        return None
    cuts = [0, *(cut for span in spans for cut in span), len(text)]
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    return pieces[1::2], pieces[0::2]


def with_line_feeds(text: str) -> str:
    """Every kind of line break as a line feed."""
    return re.sub("\r\n|[\r\x85\u2028\u2029]", "\n", text)


def _folded(text: str) -> str:
    """Return the text without capitals and accents, as uncased tokenizers read it, at its old length."""
    return "".join(map(_folded_character, text))


@lru_cache(maxsize=4096)
def _folded_character(character: str) -> str:
    base, *rest = list(unicodedata.normalize("NFKD", character))
    return (base if all(map(unicodedata.combining, rest)) and not base.isspace() else character).lower()[0]


def _find(text: str, tokens: Sequence[str], *, whole_words: bool) -> list[Span] | None:
    spans = []
    cursor = 0
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        start = text.find(token, cursor)
        while whole_words and start >= 0:
            end = start + len(token)
            # A word may also be shared between neighbouring tokens, as "do" and "n't" share one.
            starts_well = start == cursor or not _is_inside_word(text, start)
            is_continued = following is not None and text.startswith(following, end)
            if starts_well and (is_continued or not _is_inside_word(text, end)):
                break
            start = text.find(token, start + 1)
        if start < 0:
            return None
        cursor = start + len(token)
        spans.append((start, cursor))
    return spans


def _is_inside_word(text: str, position: int) -> bool:
    if not 0 < position < len(text):
        return False
    around = text[position - 1 : position + 1]
    are_letters = all(unicodedata.category(character)[0] in "LMN" for character in around)
    return are_letters and not UNSPACED.search(around)
