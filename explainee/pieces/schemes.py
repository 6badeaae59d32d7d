"""How tokenizers spell their pieces, and the stretch of text for which each piece stands."""

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import Literal

Scheme = Literal["WordPiece", "SentencePiece", "byte-level", "fragments"]
Scored = tuple[str, float]

# An unknown or masked token stands for some text, so it is not among these.
SPECIAL = re.compile(r"\[(CLS|SEP|PAD)\]|<(/?s|pad|cls|sep|bos|eos)>|<\|\w+\|>")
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
    if len(pieces) < len(tokens):
        return "WordPiece"
    return None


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
