"""Pictures laid out as boxes and labels, and those drawn as SVG or PNG. The unit is a CSS pixel."""

import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Literal

from explainee.display.markup import Markup, showable
from explainee.display.style import FONT_FAMILY, STEPS, colour, embedded_font_url, font_face, shade

FONT_SIZE = 20
CHARACTER = FONT_SIZE * 0.602  # the advance of every glyph of the font
LINE = 30
MARGIN = 14
WRAP_WIDTH = 960
BAR_WIDTH, BAR_HEIGHT, COLUMN_WIDTH, AXIS_WIDTH = 28, 100, 44, 16
SMALL = 14
BLACK, GREY = "#000000", "#555555"
PNG_SCALE = 2


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: str


@dataclass(frozen=True)
class Label:
    x: float
    baseline: float
    text: str
    size: int = FONT_SIZE
    fill: str = BLACK
    anchor: Literal["start", "middle"] = "middle"


@dataclass
class Drawing:
    width: float = 0
    height: float = MARGIN
    boxes: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    @classmethod
    def of(cls, captioned: Sequence[tuple[str, Markup]]) -> "Drawing":
        drawing = cls()
        for caption, picture in captioned:
            if caption:
                drawing._add_caption(showable(caption))
            drawing._add_picture(picture)
        return drawing

    def _add_caption(self, caption: str) -> None:
        width = _text_width(caption) * SMALL / FONT_SIZE
        self.labels.append(Label(MARGIN, self.height + SMALL, caption, SMALL, GREY, "start"))
        self.width = max(self.width, width + 2 * MARGIN)
        self.height += SMALL + 10

    def _add_picture(self, picture: Markup) -> None:
        with_bars = picture.kind == "bars"
        start = MARGIN + (AXIS_WIDTH if with_bars else 0)
        text_offset = BAR_HEIGHT + 6 if with_bars else 0
        row_height = text_offset + LINE + MARGIN
        x: float = start
        for index, (token, value) in enumerate(zip(picture.tokens, picture.values, strict=True)):
            word = _text_width(token)
            width = max(word + CHARACTER, COLUMN_WIDTH) if with_bars else word
            if x > start and x + width > WRAP_WIDTH:
                x, self.height = start, self.height + row_height
            centre, top = x + width / 2, self.height + text_offset
            if with_bars:
                self._add_bar(x, width, value, labelled=x == start)
            else:
                self.boxes.append(Box(x, top, width, LINE, colour(shade(value))))
            self.labels.append(Label(centre, top + 22, token))
            if index == picture.target:
                self._add_marker(centre - word / 2, top + LINE + 2, word)
            self.width = max(self.width, x + width + MARGIN)
            x += width if with_bars else width + CHARACTER
        self.height += row_height

    def _add_bar(self, x: float, width: float, value: float, *, labelled: bool) -> None:
        floor, height = self.height + BAR_HEIGHT, value * BAR_HEIGHT
        self.boxes.append(Box(x + (width - BAR_WIDTH) / 2, floor - height, BAR_WIDTH, height, colour(STEPS)))
        for name, y in (("1", self.height - 1), ("0", floor)):
            self.boxes.append(Box(x, y, width, 1, GREY))
            if labelled:
                self.labels.append(Label(x - 11, y + 5, name, SMALL, GREY))

    def _add_marker(self, x: float, y: float, width: float) -> None:
        self.boxes += [
            Box(x, y, 1, 5, BLACK),
            Box(x, y + 4, width, 1, BLACK),
            Box(x + width - 1, y, 1, 5, BLACK),
        ]

    def svg(self) -> str:
        size = f'width="{self.width:.0f}" height="{self.height:.0f}"'
        text_style = f"font-family:{FONT_FAMILY};white-space:pre;unicode-bidi:plaintext"
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
                f'viewBox="0 0 {self.width:.0f} {self.height:.0f}">',
                f"<style>{font_face(embedded_font_url())}text{{{text_style}}}</style>",
                f'<rect {size} fill="#ffffff"/>',
                *(
                    f'<rect x="{box.x:.2f}" y="{box.y:.2f}" width="{box.width:.2f}" '
                    f'height="{box.height:.2f}" fill="{box.fill}" shape-rendering="crispEdges"/>'
                    for box in self.boxes
                ),
                *(
                    f'<text x="{label.x:.2f}" y="{label.baseline:.2f}" font-size="{label.size}" '
                    f'text-anchor="{label.anchor}" fill="{label.fill}">{escape(label.text)}</text>'
                    for label in self.labels
                ),
                "</svg>\n",
            ]
        )

    def png(self) -> bytes:
        from matplotlib.figure import Figure
        from matplotlib.patches import Rectangle

        from explainee.display.fonts import families_for

        families = families_for(label.text for label in self.labels)
        points_per_inch = 72
        figure = Figure(figsize=(self.width / points_per_inch, self.height / points_per_inch))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
        axes.set_axis_off()
        for box in self.boxes:
            axes.add_artist(Rectangle((box.x, box.y), box.width, box.height, facecolor=box.fill, linewidth=0))
        for label in self.labels:
            axes.text(
                label.x,
                label.baseline,
                label.text,
                size=label.size,
                color=label.fill,
                family=families,
                horizontalalignment="left" if label.anchor == "start" else "center",
                parse_math=False,
                usetex=False,
            )
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=points_per_inch * PNG_SCALE, facecolor="white")
        return image.getvalue()


def _text_width(text: str) -> float:
    def cells(character: str) -> int:
        if unicodedata.category(character) in ("Mn", "Me", "Cf"):
            return 0
        return 2 if unicodedata.east_asian_width(character) in "WF" else 1

    return max(1, sum(map(cells, text))) * CHARACTER
