"""A map of scores over a picture, for participants, figures and notebooks alike.

A study stores the map as a small greyscale PNG. A display only gives that PNG a palette.
"""

import io
import math
from base64 import b64decode, b64encode
from itertools import accumulate
from typing import Any

from PIL import Image

from explainee.design.displays import Overlay
from explainee.design.explanations import Map
from explainee.display.style import PALETTES

MAX_SIDE = 256
ZERO, STEPS = 128, 127
# In a map of single pixels, a few extreme scores would leave all others invisible.
FINE_MAP_CELLS, FULL_COLOUR_FROM = 1_000, 0.99


def map_of(grid: Any) -> Map:
    """Return the map of a two-dimensional array of finite scores. A larger grid than 256 is averaged down."""
    import numpy as np

    scores = np.asarray(grid, dtype=float)
    scores = (scores / (np.abs(scores).max() or 1)).astype(np.float32)
    size = min(scores.shape[1], MAX_SIDE), min(scores.shape[0], MAX_SIDE)
    scores = np.asarray(Image.fromarray(scores).resize(size, Image.Resampling.BOX))
    sizes = np.abs(scores)
    full = np.quantile(sizes, FULL_COLOUR_FROM if sizes.size >= FINE_MAP_CELLS else 1) or sizes.max() or 1
    greys = (ZERO + np.rint(STEPS * (scores / full).clip(-1, 1))).astype(np.uint8)
    return Map(png=b64encode(as_png(Image.fromarray(greys))).decode(), signed=bool((greys < ZERO).any()))


def greys_of(scores: Map) -> Image.Image:
    """Return the map's pixels. Raises ValueError if they are not what `map_of` writes."""
    try:
        image = Image.open(io.BytesIO(b64decode(scores.png, validate=True)), formats=["PNG"])
        if image.mode == "L" and max(image.size) <= MAX_SIDE:
            return image.copy()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError("a map must be a whole PNG") from error
    raise ValueError(f"a map must be a greyscale PNG of at most {MAX_SIDE} pixels a side")


def scores_of(scores: Map) -> list[list[float]]:
    """Return the map's rows of scores, from −1 to 1."""
    greys = greys_of(scores)
    values = [round((grey - ZERO) / STEPS, 2) for grey in greys.tobytes()]
    return [values[start : start + greys.width] for start in range(0, len(values), greys.width)]


def coloured(scores: Map, display: Overlay) -> Image.Image:
    """Return the map in the display's colours, each as opaque as its score is large."""
    image = greys_of(scores)
    least = _least_size_shown(image, display.top_share)
    positive, negative = PALETTES[display.palette]
    palette: list[int] = []
    for grey in range(256):
        size = min(STEPS, abs(grey - ZERO))
        palette += negative if display.signed and grey < ZERO else positive
        palette.append(round(255 * display.opacity * size / STEPS) if size >= least else 0)
    image.putpalette(palette, "RGBA")
    return image


def _least_size_shown(greys: Image.Image, top_share: float | None) -> int:
    """Scores that tie at the edge of the share are all shown."""
    counts = [0] * (ZERO + 1)
    for grey, count in enumerate(greys.histogram()):
        counts[abs(grey - ZERO)] += count
    wanted = math.ceil(round((top_share or 1) * sum(counts), 6))
    return ZERO - next(step for step, shown in enumerate(accumulate(reversed(counts))) if shown >= wanted)


def drawn_over(picture: Image.Image, scores: Map, display: Overlay) -> Image.Image:
    """Return what a browser shows: the coloured map, stretched smoothly over a grey copy of the picture."""
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    colours = coloured(scores, display).convert("RGBA").resize(picture.size, Image.Resampling.BILINEAR)
    # The weights are those of CSS's grayscale().
    grey = on_white.convert("RGB").convert("L", (0.2126, 0.7152, 0.0722, 0))
    return Image.alpha_composite(grey.convert("RGBA"), colours).convert("RGB")


def as_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def data_address(image: Image.Image) -> str:
    return f"data:image/png;base64,{b64encode(as_png(image)).decode()}"
