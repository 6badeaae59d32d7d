"""Colours, font and CSS. Colours are classes, because a strict policy forbids style attributes."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from pathlib import Path

FONT_FILE = Path(__file__).parent / "font" / "explainee-mono.woff2"
FONT_FAMILY = '"Explainee Mono", "DejaVu Sans Mono", monospace'
STEPS = 255

RED = (255, 0, 0)
# Lighter than pure blue, on which black text cannot be read.
BLUE = (64, 128, 255)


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
