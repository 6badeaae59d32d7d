"""Captioned pictures as one HTML, SVG or PNG file."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from os import PathLike
from pathlib import Path

from explainee.display.drawing import FONT_SIZE, GREY, Drawing, Label
from explainee.display.markup import Markup, self_contained, showable
from explainee.display.style import stylesheet
from explainee.display.token_layout import SMALL, draw_picture, monospaced_width
from explainee.errors import InputError

FORMATS = ("html", "svg", "png")
MAX_PNG_HEIGHT = 16_000
MARGIN = 14
WRAP_WIDTH = 946
CAPTION_CHARACTERS = 112

Captioned = Sequence[tuple[str, Markup]]


def captioned_html(captioned: Captioned, notes: Sequence[str] = ()) -> str:
    """A self-contained fragment, as a notebook shows it."""
    parts = [_caption(caption) + picture.html for caption, picture in captioned]
    return self_contained("\n".join([*parts, *map(_caption, notes)]), (picture for _, picture in captioned))


def _caption(text: str) -> str:
    return f'<p class="xp-caption">{escape(showable(text))}</p>' if text else ""


def html_page(captioned: Iterable[tuple[str, Markup]], notes: Sequence[str] = ()) -> Iterator[str]:
    """A self-contained page in pieces, however many pictures there are."""
    yield '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Explainee</title>\n'
    yield f'<meta name="viewport" content="width=device-width"><style>{stylesheet()}</style>\n'
    yield from map(_caption, notes)
    for caption, picture in captioned:
        yield f"{_caption(caption)}{picture.html}\n"


def file_content(captioned: Captioned, format: str, notes: Sequence[str] = ()) -> bytes:
    """Only HTML carries the notes: an image is meant to stand in a document that has its own."""
    if format == "html":
        return "".join(html_page(captioned, notes)).encode()
    drawing = _drawing(captioned)
    if format == "svg":
        return drawing.svg().encode()
    if drawing.height > MAX_PNG_HEIGHT:
        raise InputError("That is too much for one PNG image. Draw fewer sentences, or use HTML or SVG.")
    return drawing.png()


def _drawing(captioned: Captioned) -> Drawing:
    drawing = Drawing(height=MARGIN)
    for caption, picture in captioned:
        for line in textwrap.wrap(showable(caption), CAPTION_CHARACTERS):
            label = Label(0, SMALL, line, SMALL, GREY, "start")
            width = monospaced_width(label.text) * SMALL / FONT_SIZE
            drawing.place(Drawing(width, SMALL + 10, labels=[label]), MARGIN, drawing.height)
        drawing.place(draw_picture(picture, WRAP_WIDTH), MARGIN, drawing.height)
    drawing.width += MARGIN
    return drawing


def save_pictures(captioned: Captioned, path: str | PathLike[str], notes: Sequence[str] = ()) -> None:
    from explainee.files import write_files

    path = Path(path)
    format = path.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise InputError(f"{path}: the name must end in .html, .svg or .png.")
    write_files(path.parent, {path.name: file_content(captioned, format, notes)})
