"""Boxes, labels and images at fixed places, written as SVG, PNG or PDF. The unit is a CSS pixel."""

import io
import warnings
from base64 import b64encode
from dataclasses import dataclass, field, replace
from html import escape
from threading import RLock
from typing import TYPE_CHECKING, Literal

from explainee.display.style import FONT_FAMILY, embedded_font_url, font_face

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure

FONT_SIZE = 20
BLACK, GREY = "#000000", "#555555"
PNG_SCALE = 2
POINTS_PER_INCH = 72
# Text is measured in the first. The second is about as wide.
PROPORTIONAL_FAMILY = "'DejaVu Sans', Verdana, sans-serif"

matplotlib_settings = RLock()
"""Matplotlib's settings are global, so whoever changes them holds this."""


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: str
    dotted: bool = False
    """A row of squares, each as wide as the box is high."""


@dataclass(frozen=True)
class Label:
    x: float
    baseline: float
    text: str
    size: float = FONT_SIZE
    fill: str = BLACK
    anchor: Literal["start", "middle", "end"] = "middle"
    """Whether `x` is its left edge, its centre or its right edge."""
    monospaced: bool = True


@dataclass(frozen=True)
class Bitmap:
    x: float
    y: float
    width: float
    height: float
    content: bytes
    format: Literal["png", "jpeg"]


@dataclass
class Drawing:
    width: float = 0
    height: float = 0
    boxes: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    bitmaps: list[Bitmap] = field(default_factory=list)

    def place(self, part: "Drawing", x: float, y: float, scale: float = 1) -> None:
        """Add `part` with its top left corner at (x, y), and grow to hold it."""

        def moved(area: Box | Bitmap) -> tuple[float, float, float, float]:
            return x + area.x * scale, y + area.y * scale, area.width * scale, area.height * scale

        self.boxes += [Box(*moved(box), box.fill, box.dotted) for box in part.boxes]
        self.bitmaps += [Bitmap(*moved(bitmap), bitmap.content, bitmap.format) for bitmap in part.bitmaps]
        self.labels += [
            replace(
                label, x=x + label.x * scale, baseline=y + label.baseline * scale, size=label.size * scale
            )
            for label in part.labels
        ]
        self.width = max(self.width, x + part.width * scale)
        self.height = max(self.height, y + part.height * scale)

    def svg(self) -> str:
        size = f'width="{self.width:.0f}" height="{self.height:.0f}"'
        text_style = f"font-family:{FONT_FAMILY};white-space:pre;unicode-bidi:plaintext"
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" {size} '
                f'viewBox="0 0 {self.width:.0f} {self.height:.0f}">',
                f"<style>{font_face(embedded_font_url())}text{{{text_style}}}</style>",
                f'<rect {size} fill="#ffffff"/>',
                *map(_svg_box, self.boxes),
                *map(_svg_image, self.bitmaps),
                *map(_svg_text, self.labels),
                "</svg>\n",
            ]
        )

    def png(self) -> bytes:
        """Refused if no installed font has one of the characters."""
        from explainee.display.fonts import require_fonts

        require_fonts(label.text for label in self.labels)
        image = io.BytesIO()
        figure = self._figure(points_per_pixel=1, for_pdf=False)
        figure.savefig(image, format="png", dpi=POINTS_PER_INCH * PNG_SCALE, facecolor="white")
        return image.getvalue()

    def pdf(self, points_per_pixel: float) -> bytes:
        """A character that no installed font has is drawn as a box."""
        import matplotlib.style

        document = io.BytesIO()
        settings = {"pdf.fonttype": 42}  # publishers refuse Type 3 fonts
        with matplotlib_settings, matplotlib.style.context(["default", settings]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = self._figure(points_per_pixel, for_pdf=True)
            figure.savefig(document, format="pdf", metadata={"CreationDate": None, "Creator": None})
        return document.getvalue()

    def _figure(self, points_per_pixel: float, *, for_pdf: bool) -> "Figure":
        from matplotlib.figure import Figure
        from matplotlib.patheffects import Normal
        from PIL import Image

        from explainee.display.fonts import families_for, needs_outlines

        families = {
            monospaced: families_for(
                (label.text for label in self.labels if label.monospaced == monospaced), monospaced=monospaced
            )
            for monospaced in (True, False)
        }
        width, height = self.width * points_per_pixel, self.height * points_per_pixel
        figure = Figure(figsize=(width / POINTS_PER_INCH, height / POINTS_PER_INCH))
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
        axes.set_axis_off()
        for box in self.boxes:
            axes.add_artist(_artist(box, points_per_pixel))
        for bitmap in self.bitmaps:
            extent = (bitmap.x, bitmap.x + bitmap.width, bitmap.y + bitmap.height, bitmap.y)
            pixels = Image.open(io.BytesIO(bitmap.content))
            axes.imshow(pixels, extent=extent, aspect="auto", interpolation="none")
        for label in self.labels:
            text = axes.text(
                label.x,
                label.baseline,
                label.text,
                size=label.size * points_per_pixel,
                color=label.fill,
                family=families[label.monospaced],
                horizontalalignment={"start": "left", "middle": "center", "end": "right"}[label.anchor],
                parse_math=False,
                usetex=False,
            )
            if for_pdf and needs_outlines(label.text, monospaced=label.monospaced):
                text.set_path_effects([Normal()])  # any effect turns text into outlines
        return figure


def _area(area: Box | Bitmap) -> str:
    return f'x="{area.x:.2f}" y="{area.y:.2f}" width="{area.width:.2f}" height="{area.height:.2f}"'


def _svg_box(box: Box) -> str:
    if box.dotted:
        line = f"M{box.x:.2f} {box.y + box.height / 2:.2f}h{box.width:.2f}"
        dots = f'stroke-width="{box.height:g}" stroke-dasharray="{box.height:g}"'
        return f'<path d="{line}" stroke="{box.fill}" {dots}/>'
    return f'<rect {_area(box)} fill="{box.fill}" shape-rendering="crispEdges"/>'


def _artist(box: Box, points_per_pixel: float) -> "Artist":
    from matplotlib.lines import Line2D
    from matplotlib.patches import Rectangle

    if box.dotted:
        y = box.y + box.height / 2
        thickness = box.height * points_per_pixel
        return Line2D([box.x, box.x + box.width], [y, y], color=box.fill, linewidth=thickness, dashes=(1, 1))
    return Rectangle((box.x, box.y), box.width, box.height, facecolor=box.fill, linewidth=0)


def _svg_image(bitmap: Bitmap) -> str:
    url = f"data:image/{bitmap.format};base64,{b64encode(bitmap.content).decode()}"
    # Drawing programs know only this older form of href.
    return f'<image {_area(bitmap)} xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="{url}"/>'


def _svg_text(label: Label) -> str:
    style = "" if label.monospaced else f' style="font-family:{PROPORTIONAL_FAMILY};unicode-bidi:normal"'
    return (
        f'<text x="{label.x:.2f}" y="{label.baseline:.2f}" font-size="{label.size:g}" '
        f'text-anchor="{label.anchor}" fill="{label.fill}"{style}>{escape(label.text)}</text>'
    )
