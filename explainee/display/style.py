"""Colours, font and CSS. Colours are classes, because a strict policy forbids style attributes."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from zlib import crc32

FONT_FILE = Path(__file__).parent / "font" / "explainee-mono.woff2"
FONT_FAMILY = '"Explainee Mono", "DejaVu Sans Mono", monospace'
STEPS = 255

RED = (255, 0, 0)
# Lighter than pure blue, on which black text cannot be read.
BLUE = (64, 128, 255)

# From the palettes of Okabe and Ito and of Paul Tol, which stay apart for colour-blind readers.
_DISPLAY_COLOURS = {"saliency": "#0072b2", "saliency-corrected": "#e69f00", "bars": "#009e73"}
_OTHER_COLOURS = ("#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933", "#882255", "#000000")


def series_colours(keys: Sequence[str]) -> dict[str, str]:
    """Each condition's colour, in any chart. Colours repeat only when all are taken."""
    colours = dict(_DISPLAY_COLOURS)
    for key in sorted(set(keys) - set(colours)):
        # The key picks its colour, so that it mostly keeps it in a chart that lacks some of the others.
        start = crc32(key.encode()) % len(_OTHER_COLOURS)
        preferred = _OTHER_COLOURS[start:] + _OTHER_COLOURS[:start]
        colours[key] = min(preferred, key=list(colours.values()).count)
    return {key: colours[key] for key in keys}


def shade(value: float) -> int:
    """The nearest step that a screen can show, for a value in [-1, 1]."""
    return round(value * STEPS)


def colour(step: int) -> str:
    """From white to red, which is HSV (0°, saturation, 1); negative steps go to blue."""
    full = RED if step >= 0 else BLUE
    return "#" + "".join(f"{round(255 - (255 - part) * abs(step) / STEPS):02x}" for part in full)


def colour_class(step: int) -> str:
    return f"xp-r{step}" if step >= 0 else f"xp-b{-step}"


def font_face(font_url: str) -> str:
    return f'@font-face{{font-family:"Explainee Mono";src:url("{font_url}");font-display:block}}\n'


@cache
def embedded_font_url() -> str:
    return "data:font/woff2;base64," + b64encode(FONT_FILE.read_bytes()).decode()


def stylesheet(font_url: str | None = None, *, steps: Iterable[int] = range(-STEPS, STEPS + 1)) -> str:
    """The CSS for every picture's `html`. Without the address of FONT_FILE, the font is embedded."""
    layout = Path(__file__).with_name("layout.css").read_text(encoding="utf-8")
    colours = "".join(f".{colour_class(step)}{{background:{colour(step)}}}\n" for step in steps)
    return font_face(font_url or embedded_font_url()) + layout + colours
