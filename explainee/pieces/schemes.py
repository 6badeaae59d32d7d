"""How tokenizers spell their pieces, and the stretch of text for which each piece stands."""

import codecs
import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

# Fragments and parts hold their own spaces. SHAP's fragments can overlap, and LIME's parts never do.
Scheme = Literal["WordPiece", "SentencePiece", "byte-level", "fragments", "parts"]
Scored = tuple[str, float]

# An unknown or masked token stands for some text, so it is not among these.
SPECIAL = re.compile(
    r"\[(CLS|SEP|PAD)\]|<(/?s|pad|cls|sep|bos|eos|(start|end)_of_turn)>|<[|\uff5c][\w▁]+[|\uff5c]>"
)
UNKNOWN = ("[UNK]", "<unk>")
CURRENCY_SIGN = "[$£¥€₹₩₽]"
_PRICE = rf"{CURRENCY_SIGN}\d+([.,]\d+)+"
_LONGEST_WORD = 40
_PREFIXES = ("un", "dis", "mis", "re", "pre", "im")
_RAW_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
# Byte-level tokenizers write each byte as a character: a printable one as itself, the others from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE}
_BYTE_OF |= {chr(0x100 + at): byte for at, byte in enumerate(sorted(set(range(0x100)) - set(_PRINTABLE)))}


def scheme_of(tokens: Sequence[str]) -> Scheme | None:
    """None for whole words."""
    pieces = [token for token in tokens if not SPECIAL.fullmatch(token)]
    if any(piece.startswith("▁") for piece in pieces):
        return "SentencePiece"
    if _are_bytes(pieces):
        return "byte-level"
    if any(re.fullmatch(r"##[^#\s]+", piece) for piece in pieces):
        return "WordPiece"
    # A lone line break or space can be a parser's token.
    if "" in pieces or any(piece.strip() not in ("", piece) for piece in pieces):
        return "fragments"
    if _spell_one_word(pieces, are_from_tokenizer=any(token in ("<s>", "<|endoftext|>") for token in tokens)):
        return "fragments"
    # A parser keeps "4.50" together.
    has_split_price = re.search(rf"{CURRENCY_SIGN} \d+ [.,] \d", " ".join(pieces))
    if len(pieces) < len(tokens) or has_split_price:
        return "WordPiece"
    return None


def _spell_one_word(pieces: Sequence[str], *, are_from_tokenizer: bool) -> bool:
    """Tell "Un", "bel", "iev", "able" from whole words.

    A byte-level tokenizer marks only spaces, so the pieces of a text without any look like words.
    """
    joined = "".join(pieces)
    if len(joined) > _LONGEST_WORD:
        return False
    if re.fullmatch(rf"{_PRICE}\W*", joined):
        return not any(re.fullmatch(r"\d+[.,]\d.*", piece) for piece in pieces)
    groups = [list(group) for are_letters, group in groupby(pieces, str.isalpha) if are_letters]
    split = [group for group in groups if len(group) > 1]
    if not split:
        return are_from_tokenizer and len(groups) <= 1
    return all(_is_split_word(group, are_from_tokenizer) for group in split)


def _is_split_word(pieces: Sequence[str], are_from_tokenizer: bool) -> bool:
    word = "".join(pieces)
    if not (word.isascii() and (word[1:].islower() or word.isupper())):
        return False
    from wordfreq import get_frequency_dict

    word, pieces = word.lower(), [piece.lower() for piece in pieces]
    if not are_from_tokenizer:
        # Whole words must stay, even if they spell another, as "no" and "body" do.
        common = get_frequency_dict("en", "small")
        has_rare_piece = any(common.get(piece, 0) < 3e-6 for piece in pieces)
        is_long = len(pieces) > 2 and len(word) > 7
        return (has_rare_piece or is_long or pieces[0] in _PREFIXES) and word in get_frequency_dict(
            "en", "large"
        )
    # People also strip the marks from pieces, so the likelier reading wins. An unlisted word is the less
    # likely the longer it is.
    listed = get_frequency_dict("en", "large")
    as_one, *apart = (listed.get(each, min(0.01 / 8 ** len(each), 1e-8)) for each in (word, *pieces))
    return as_one > math.prod(apart)


def _are_bytes(pieces: Sequence[str]) -> bool:
    text = "".join(pieces)
    if text.isascii() or not set(text) <= set(_BYTE_OF):
        return False
    # Real words with such letters, as "schön", are no valid UTF-8. Pieces are, but for a cut at either end.
    decoded = _as_bytes(text).decode(errors="replace")
    return "\ufffd" not in decoded.strip("\ufffd") and ("Ġ" in text or "\ufffd" not in decoded)


def _as_bytes(piece: str) -> bytes:
    return bytes(_BYTE_OF[character] for character in piece)


def fragments(scheme: Scheme, pieces: Sequence[Scored]) -> Iterator[Scored]:
    """Stretches of text with their own spaces. Pieces that share a character become one."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    text, total = "", 0.0
    for number, (piece, score) in enumerate(pieces, start=1):
        text += decoder.decode(_spelt_out(scheme, piece), final=number == len(pieces))
        total += score
        unfinished_character, _ = decoder.getstate()
        if not unfinished_character:
            yield text, total
            text, total = "", 0.0


def _spelt_out(scheme: Scheme, piece: str) -> bytes:
    if SPECIAL.fullmatch(piece):
        return b" "
    if scheme == "byte-level":
        return _as_bytes(piece)
    if scheme == "WordPiece":
        piece = piece[2:] if piece.startswith("##") and piece[2:] else f" {piece}"
    if scheme == "SentencePiece":
        if byte := _RAW_BYTE.fullmatch(piece):
            return bytes.fromhex(byte[1])
        piece = piece.replace("▁", " ")
    return piece.encode(errors="replace")
