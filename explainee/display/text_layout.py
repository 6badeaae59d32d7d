"""Running text in a proportional font: measured, broken into lines and drawn."""

import re
from collections.abc import Iterator
from itertools import islice

from explainee.display.bidi import has_letters, starts_from_the_right
from explainee.display.drawing import BLACK, Drawing, Label
from explainee.display.markup import showable_lines
from explainee.pieces.spacing import UNSPACED_CHARACTERS, Span, with_line_feeds

LINE_SPACING = 1.4
CUT = "[…]"
"""Stands where something is left out."""

_CLOSING = "，。、；：！？）》」』】”’,.;:!?)"
# What stays on one line: a word, or a character of an unspaced script, with its closing punctuation.
WORD = re.compile(
    f"[（《「『【“]?(?:[{UNSPACED_CHARACTERS}]|[^\\s{UNSPACED_CHARACTERS}]+)[{_CLOSING}]*|[^\\S\n]+|\n"
)


def text_width(text: str, size: float) -> float:
    # Imported here, because web pages use this package and need no matplotlib.
    from explainee.display.fonts import em_width

    return em_width(text) * size


def line_spans(text: str, width: float, size: float) -> Iterator[Span]:
    """Where each line starts and ends. A word is broken only if it is wider than a line."""
    start = end = 0
    used = 0.0
    for word in WORD.finditer(text):
        if word[0] == "\n":
            yield start, end
            start = end = word.end()
            used = 0
            continue
        for piece_start, piece_end in _pieces(word, width, size):
            piece = text[piece_start:piece_end]
            if not piece.isspace():
                if used + text_width(piece, size) > width:
                    if end > start:
                        yield start, end
                    start = piece_start
                    used = 0
                end = piece_end
            used += text_width(piece, size)
    if end > start:
        yield start, end


def with_direction(text: str, *, from_the_right: bool) -> str:
    """With the invisible marks that keep a line or a word running as it did in its paragraph."""
    if from_the_right:
        return f"\N{RIGHT-TO-LEFT EMBEDDING}{text}\N{POP DIRECTIONAL FORMATTING}"
    return f"\N{LEFT-TO-RIGHT MARK}{text}" if has_letters(text, from_the_right=True) else text


def draw_text(text: str, width: float, *, size: float, max_lines: int, fill: str = BLACK) -> Drawing:
    """Each paragraph runs the way its first letter does. Lines beyond `max_lines` are left out."""
    lines = list(islice(_lines(text, width, size), max_lines + 1))
    if len(lines) > max_lines:
        lines[-1] = (CUT, lines[-2][1])
    drawing = Drawing(width)
    for line, from_the_right in lines:
        drawing.labels.append(
            Label(
                width if from_the_right else 0,
                drawing.height + size,
                with_direction(line, from_the_right=from_the_right),
                size,
                fill,
                "end" if from_the_right else "start",
                monospaced=False,
            )
        )
        drawing.height += size * LINE_SPACING
    return drawing


def shortened(text: str, width: float, size: float) -> str:
    """As much of its start as fits on one line."""
    if text_width(text, size) <= width:
        return text
    return text[: _fitting_length(text, width - text_width("…", size), size)] + "…"


def _lines(text: str, width: float, size: float) -> Iterator[tuple[str, bool]]:
    for paragraph in showable_lines(with_line_feeds(text)).replace("\t", " ").strip().split("\n"):
        from_the_right = starts_from_the_right(paragraph)
        for start, end in line_spans(paragraph + "\n", width, size):
            yield paragraph[start:end], from_the_right


def _pieces(word: re.Match[str], width: float, size: float) -> Iterator[Span]:
    start, end = word.span()
    while start < end:
        length = _fitting_length(word.string[start:end], width, size)
        yield start, start + length
        start += length


def _fitting_length(text: str, width: float, size: float) -> int:
    """How many of its first characters fit. At least one does."""
    # Letters are wider than a fifth of the size, so there is no need to measure more than these.
    length = min(len(text), int(5 * width / size))
    while length > 1 and (needed := text_width(text[:length], size)) > width:
        length = min(length - 1, int(length * width / needed) + 1)
    return max(1, length)
