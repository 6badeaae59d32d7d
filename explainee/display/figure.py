"""A paper's stimulus figure: one labelled panel for each condition."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from PIL import Image, ImageOps

from explainee.display.drawing import BLACK, FONT_SIZE, GREY, Bitmap, Box, Drawing, Label
from explainee.display.markup import showable
from explainee.display.pictures import Picture
from explainee.display.style import AGAINST_COLOUR, FOR_COLOUR, HIGHLIGHT_STEP, STEPS, colour
from explainee.display.text_layout import CUT, LINE_SPACING, draw_text, shortened
from explainee.display.token_layout import CHARACTER, draw_picture, monospaced_width
from explainee.errors import InputError
from explainee.wording import capitalised


@dataclass(frozen=True)
class Gallery:
    """Small pictures beside each other."""

    pictures: Sequence[tuple[str, bytes]]
    """Each one's heading, and the content of its file."""


Block = str | Picture | list[tuple[str, float]] | bytes | Gallery
"""A text, tokens with their scores, features with their weights, a PNG or JPEG file, or several."""

PANEL_WIDTH = 640
PADDING = 16
CONTENT_WIDTH = PANEL_WIDTH - 2 * PADDING
GUTTER = 20
TITLE_SIZE, TEXT_SIZE, FEATURE_SIZE = 20, 18, 16
FEATURE_ROW = 28
BORDER, TITLE_BACKGROUND = "#8993a1", "#eceff3"
# Two columns then fill the seven inches of a page's text, and tokens are set in 8 points.
POINTS_PER_PIXEL = 0.39
# With more panels than this, there are three columns and shorter blocks.
FEW_PANELS = 12
TALL_BLOCK, SHORT_BLOCK = 480, 290
GALLERY_COLUMNS = 4


def stimulus_figure(panels: Sequence[tuple[str, Sequence[Block]]], format: Literal["svg", "pdf"]) -> bytes:
    """The panels in a grid, lettered in reading order.

    Args:
        panels: Each one's label, and its blocks from top to bottom. A long block is cut, and marked "[…]".
        format: An SVG holds text, which its viewer draws. A PDF embeds installed fonts, and has a box
            for a character that none of them has.
    """
    if format not in ("svg", "pdf"):
        raise InputError(f"A stimulus figure is svg or pdf, not {format!r}.")
    if not panels:
        raise InputError("A stimulus figure needs at least one panel.")
    columns, block_height = (2, TALL_BLOCK) if len(panels) <= FEW_PANELS else (3, SHORT_BLOCK)
    drawn = [
        _panel(f"({_letters(index)})", label, blocks, block_height)
        for index, (label, blocks) in enumerate(panels)
    ]
    figure = _grid(drawn, columns)
    return figure.svg().encode() if format == "svg" else figure.pdf(POINTS_PER_PIXEL)


def _letters(index: int) -> str:
    """a to z, then aa, ab and so on."""
    rounds, letter = divmod(index, 26)
    return (_letters(rounds - 1) if rounds else "") + chr(ord("a") + letter)


def _grid(panels: Sequence[Drawing], columns: int) -> Drawing:
    margin = 2
    figure = Drawing()
    top: float = margin
    for start in range(0, len(panels), columns):
        row = panels[start : start + columns]
        height = max(panel.height for panel in row)
        for column, panel in enumerate(row):
            left = margin + column * (PANEL_WIDTH + GUTTER)
            figure.place(panel, left, top)
            figure.place(_frame(height), left, top)
        top += height + GUTTER
    figure.width += margin
    figure.height += margin
    return figure


def _frame(height: float) -> Drawing:
    sides = [Box(x, 0, 1, height, BORDER) for x in (0, PANEL_WIDTH - 1)]
    ends = [Box(0, y, PANEL_WIDTH, 1, BORDER) for y in (0, height - 1)]
    return Drawing(PANEL_WIDTH, height, boxes=sides + ends)


def _panel(letter: str, label: str, blocks: Sequence[Block], block_height: float) -> Drawing:
    indent = (len(letter) + 1) * CHARACTER
    title = draw_text(label, CONTENT_WIDTH - indent, size=TITLE_SIZE, max_lines=3)
    title_height = max(title.height, TITLE_SIZE * LINE_SPACING) + PADDING
    panel = Drawing(PANEL_WIDTH, title_height)
    panel.boxes.append(Box(0, 0, PANEL_WIDTH, title_height, TITLE_BACKGROUND))
    panel.labels.append(Label(PADDING, PADDING / 2 + TITLE_SIZE, letter, anchor="start", monospaced=False))
    panel.place(title, PADDING + indent, PADDING / 2)
    for block in blocks:
        if block:
            panel.place(_block(block, block_height), PADDING, panel.height + PADDING)
    panel.height += PADDING
    return panel


def _block(block: Block, max_height: float) -> Drawing:
    if isinstance(block, str):
        max_lines = int(max_height / (TEXT_SIZE * LINE_SPACING))
        return draw_text(block, CONTENT_WIDTH, size=TEXT_SIZE, max_lines=max_lines)
    if isinstance(block, Picture):
        return _tokens(block, max_height)
    if isinstance(block, bytes):
        return _image(block, max_height)
    return _gallery(block) if isinstance(block, Gallery) else _weights(block, max_height)


def _gallery(gallery: Gallery) -> Drawing:
    columns = min(max(len(gallery.pictures), 3), GALLERY_COLUMNS)
    side = (CONTENT_WIDTH + PADDING) / columns - PADDING
    drawing, top = Drawing(), 0.0
    for index, (heading, content) in enumerate(gallery.pictures):
        if index and not index % columns:
            top = drawing.height + PADDING
        left = index % columns * (side + PADDING)
        title = draw_text(heading, side, size=FEATURE_SIZE, max_lines=1)
        drawing.place(title, left, top)
        drawing.place(_image(content, side, side), left, top + title.height)
    return drawing


def _tokens(picture: Picture, max_height: float) -> Drawing:
    if picture.kind != "highlights":
        room = (CONTENT_WIDTH - 2 * PADDING) * FONT_SIZE / (picture.font_size or FONT_SIZE)
        picture = replace(picture, tokens=tuple(_fitted(token, room) for token in picture.tokens))
    drawing = draw_picture(picture, CONTENT_WIDTH, max_height)
    if picture.signed and not picture.key:
        drawing.place(_key(picture), 0, drawing.height + 4)
    return drawing


def _fitted(token: str, width: float) -> str:
    """A token has one line, so one that is wider than the panel loses its end."""
    token = shortened(token, width, FONT_SIZE)
    while monospaced_width(token) > width:
        token = token[:-2] + "…"
    return token


def _key(picture: Picture) -> Drawing:
    highlights = picture.kind == "highlights"
    step = HIGHLIGHT_STEP if highlights else STEPS
    key = Drawing(CONTENT_WIDTH, 20)
    for x, sign, name in ((0, 1, "+"), (80, -1, "−")):
        key.boxes.append(Box(x, 0, 28, 16, colour(sign * step, picture.palette)))
        if highlights:
            key.boxes.append(Box(x, 16, 28, 2, BLACK, dotted=sign < 0))
        key.labels.append(Label(x + 34, 14, name, FEATURE_SIZE, anchor="start", monospaced=False))
    return key


def _weights(weights: Sequence[tuple[str, float]], max_height: float) -> Drawing:
    """From the most positive to the most negative. Of too many, the weakest are left out."""
    strongest = sorted(weights, key=lambda feature: -abs(feature[1]))[: int(max_height / FEATURE_ROW) - 1]
    longest = abs(strongest[0][1]) or 1.0
    name_width = 0.45 * CONTENT_WIDTH
    side = (CONTENT_WIDTH - name_width - PADDING) / 2
    zero = CONTENT_WIDTH - side
    drawing = Drawing(CONTENT_WIDTH, FEATURE_ROW)
    for x, sign in ((zero - PADDING, "−"), (zero + PADDING, "+")):
        drawing.labels.append(Label(x, FEATURE_SIZE, sign, FEATURE_SIZE, GREY, monospaced=False))
    for name, weight in sorted(strongest, key=lambda feature: -feature[1]):
        top = drawing.height
        text = shortened(showable(capitalised(name)), name_width, FEATURE_SIZE)
        drawing.labels.append(Label(name_width, top + 20, text, FEATURE_SIZE, anchor="end", monospaced=False))
        length = side * (abs(weight) / longest)
        if weight > 0:
            drawing.boxes.append(Box(zero, top + 6, length, 16, FOR_COLOUR))
        else:
            drawing.boxes.append(Box(zero - length, top + 6, length, 16, AGAINST_COLOUR))
        drawing.height += FEATURE_ROW
    drawing.boxes.append(Box(zero - 0.5, 0, 1, drawing.height, GREY))
    if len(strongest) < len(weights):
        drawing.labels.append(Label(zero, drawing.height + 20, CUT, FEATURE_SIZE, GREY))
        drawing.height += FEATURE_ROW
    return drawing


def _image(content: bytes, max_height: float, max_width: float = CONTENT_WIDTH) -> Drawing:
    """At its own size, or smaller to fit."""
    try:
        file = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
        image = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError("A picture in a stimulus figure must be a whole PNG or JPEG file.") from error
    scale = min(1, max_width / image.width, max_height / image.height)
    width, height = image.width * scale, image.height * scale
    # Two of its pixels to one of ours are enough for print, and keep the file small.
    image.thumbnail((max(1, 2 * width), max(1, 2 * height)))
    encoded = io.BytesIO()
    format: Literal["png", "jpeg"] = "png" if file.format == "PNG" else "jpeg"
    if format == "png":
        image.save(encoded, format)
    else:
        image.convert("RGB").save(encoded, format, quality=92)
    return Drawing(width, height, bitmaps=[Bitmap(0, 0, width, height, encoded.getvalue(), format)])
