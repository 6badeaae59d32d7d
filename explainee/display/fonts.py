"""Fonts for a PNG image, which cannot leave the choice to a browser."""

import unicodedata
from collections.abc import Iterable

from matplotlib import font_manager

from explainee.errors import InputError

# matplotlib ships both. The first is the font that browsers get.
PREFERRED = ("DejaVu Sans Mono", "DejaVu Sans")
# This one draws a placeholder box for every character.
PLACEHOLDERS = "Last Resort"


def families_for(texts: Iterable[str]) -> list[str]:
    """Installed font families that between them have every character."""
    wanted = {character for text in texts for character in text if unicodedata.category(character) != "Cf"}
    installed = sorted({font.name for font in font_manager.fontManager.ttflist})
    families = []
    for family in (*PREFERRED, *(name for name in installed if not name.startswith(PLACEHOLDERS))):
        file = font_manager.findfont(font_manager.FontProperties(family=[family]))
        font = font_manager.get_font(file)
        if found := {character for character in wanted if font.get_char_index(ord(character))}:
            families.append(family)
            wanted -= found
        if not wanted:
            return families
    raise InputError(
        f"No installed font can draw {min(wanted)!r} (U+{ord(min(wanted)):04X}) in a PNG image. "
        "Use HTML or SVG, which a browser draws."
    )
