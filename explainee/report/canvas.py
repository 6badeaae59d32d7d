"""The look of every figure, and its way to SVG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from explainee.display.drawing import matplotlib_settings

ACCENT, SIGNAL, MUTED = "#0072b2", "#d55e00", "#6b7280"
WIDTH, HEIGHT = 3.5, 2.6
LABEL_LENGTH = 28

_STYLE: dict[str, Any] = {
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # spares the search for a free place
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "text.parse_math": False,  # a label such as $x$ is somebody's data
    "svg.fonttype": "none",
    "svg.hashsalt": "explainee",
}


@dataclass(frozen=True)
class Chart:
    name: str
    """For its file. It never holds text from the ratings."""
    caption: str
    figure: Figure
    wide: bool = False
    _drawings: dict[bool, bytes] = field(default_factory=dict, init=False, compare=False)

    def svg(self, *, simulated: bool) -> bytes:
        """Return the chart as SVG. It is drawn once, for the page and for the paper."""
        if simulated not in self._drawings:
            self._drawings[simulated] = render(self.figure, simulated=simulated)
        return self._drawings[simulated]


@dataclass(frozen=True)
class DrawnChart:
    """A figure that `explainee.display` has drawn. It must itself say if its data are simulated."""

    name: str
    caption: str
    drawing: bytes
    wide = True

    def svg(self, *, simulated: bool) -> bytes:
        return self.drawing


@contextmanager
def styled() -> Iterator[None]:
    """Draw inside this. Matplotlib's settings are global, and a notebook has its own."""
    with matplotlib_settings, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_chart(
    name: str,
    caption: str,
    x: str,
    y: str,
    *,
    height: float = HEIGHT,
    left: float = 0.18,
    right: float = 0.96,
) -> tuple[Chart, Axes]:
    # Fixed margins: fitting them to the labels would double the time that a report takes.
    figure = Figure(figsize=(WIDTH, height))
    figure.subplots_adjust(left=left, right=right, bottom=0.45 / height, top=1 - 0.2 / height)
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.xaxis.set_label_coords(0.5, 0, transform=offset_copy(axes.transAxes, figure, y=-0.26))
    axes.locator_params(nbins=5)
    return Chart(name, caption, figure), axes


def label(text: str, length: int = LABEL_LENGTH) -> str:
    """A user's text, as XML and a figure's margin can hold it."""
    text = "".join(character if character.isprintable() else "�" for character in text)
    return text if len(text) <= length else text[: length - 1] + "…"


def render(figure: Figure, *, simulated: bool = False) -> bytes:
    buffer = io.BytesIO()
    with styled():
        mark = figure.text(0.99, 0.99, "Simulated data", ha="right", va="top", color=SIGNAL, fontsize=7.5)
        mark.set_visible(simulated)
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
        mark.remove()
    return buffer.getvalue()
