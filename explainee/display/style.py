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

USUAL_PALETTE = "red-blue"
# The colours of positive and of negative scores. Black text can be read on each.
# Those of a pair are about equally light, so that neither sign looks stronger.
PALETTES = {
    USUAL_PALETTE: (RED, BLUE),
    "blue-orange": ((40, 150, 255), (235, 120, 0)),
    "purple-green": ((190, 100, 245), (60, 160, 40)),
    "green-red": ((0, 155, 0), RED),
}
HIGHLIGHT_STEP = 115
# For features' weights. Blue and orange stay apart under every common colour blindness.
FOR_COLOUR, AGAINST_COLOUR = "#2166ac", "#d9730d"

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


def colour(step: int, palette: str = USUAL_PALETTE) -> str:
    """From white to the palette's colour for the step's sign. For red, that is HSV (0°, saturation, 1)."""
    positive, negative = PALETTES[palette]
    full = positive if step >= 0 else negative
    return "#" + "".join(f"{round(255 - (255 - part) * abs(step) / STEPS):02x}" for part in full)


def colour_class(step: int) -> str:
    return f"xp-r{step}" if step >= 0 else f"xp-b{-step}"


def palette_class(palette: str) -> str:
    return f"xp-{palette}"


def tint_class(step: int, palette: str) -> str:
    """What paints `colour(step, palette)`, inside an element that has the palette's class."""
    if palette == USUAL_PALETTE:
        return colour_class(step)
    return f"xp-tint xp-s{step}" if step >= 0 else f"xp-tint xp-negative xp-s{-step}"


def highlight_classes(sign: int, palette: str, *, signed: bool) -> str:
    """A signed highlight is also underlined, so that its sign does not rest on colour alone."""
    tint = tint_class(sign * HIGHLIGHT_STEP, palette)
    if not signed:
        return tint
    return f"{tint} xp-solid" if sign > 0 else f"{tint} xp-dotted"


def font_class(size: int | None) -> str:
    """The class that sets `--xp-font-size` to so many pixels."""
    return "" if size is None else f"xp-font-{size}"


def font_face(font_url: str) -> str:
    return f'@font-face{{font-family:"Explainee Mono";src:url("{font_url}");font-display:block}}\n'


@cache
def embedded_font_url() -> str:
    return "data:font/woff2;base64," + b64encode(FONT_FILE.read_bytes()).decode()


def stylesheet(font_url: str | None = None, *, steps: Iterable[int] = range(-STEPS, STEPS + 1)) -> str:
    """The CSS for every picture's `html`. Without the address of FONT_FILE, the font is embedded."""
    steps = list(steps)
    layout = Path(__file__).with_name("layout.css").read_text(encoding="utf-8")
    colours = "".join(f".{colour_class(step)}{{background:{colour(step)}}}\n" for step in steps)
    return font_face(font_url or embedded_font_url()) + layout + colours + _variant_rules(steps)


def _variant_rules(steps: Iterable[int]) -> str:
    """What a condition's display can change: palette, sign, direction, spacing and size."""
    # Imported here, because the server's settings import this module and need no pydantic.
    from explainee.design.displays import FONT_SIZES

    rules = [Path(__file__).with_name("variants.css").read_text(encoding="utf-8")]
    for palette, colours in PALETTES.items():
        positive, negative = (" ".join(map(str, parts)) for parts in colours)
        rules.append(f".{palette_class(palette)}{{--xp-positive:{positive};--xp-negative:{negative}}}\n")
    rules += [f".xp-s{step}{{--xp-strength:{step / STEPS:.3f}}}\n" for step in sorted(set(map(abs, steps)))]
    rules += [f".{font_class(size)}{{--xp-font-size:{size}px}}\n" for size in FONT_SIZES]
    return "".join(rules)
