"""Fonts for a PNG image or a PDF, which cannot leave the choice to a browser."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

from explainee.errors import InputError

# matplotlib ships both. The first is the font that browsers get.
MONOSPACED, PROPORTIONAL = "DejaVu Sans Mono", "DejaVu Sans"
# Tried before the other installed fonts, which may draw Chinese characters in their Japanese forms.
CHINESE = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei")
# This one draws a placeholder box for every character.
PLACEHOLDERS = "Last Resort"


def families_for(texts: Iterable[str], *, monospaced: bool = True) -> list[str]:
    """Installed font families that between them have as many of the characters as possible."""
    families, _ = _search(texts, monospaced)
    return families or [PROPORTIONAL]


def require_fonts(texts: Iterable[str]) -> None:
    _, missing = _search(texts, monospaced=True)
    if missing:
        raise InputError(
            f"No installed font can draw {min(missing)!r} (U+{ord(min(missing)):04X}) in a PNG image. "
            "Use HTML or SVG, which a browser draws."
        )


def needs_outlines(text: str, *, monospaced: bool) -> bool:
    """Whether matplotlib would spoil it as text in a PDF.

    Embedded OpenType fonts, such as Noto Sans CJK, come out blank, so only its own fonts are trusted.
    Even in those, an invisible mark of direction displaces its neighbours.
    """
    if any(unicodedata.category(character) == "Cf" for character in text):
        return True
    font = _font(MONOSPACED if monospaced else PROPORTIONAL)
    return not all(font.get_char_index(ord(character)) for character in text)


@lru_cache(maxsize=10_000)
def em_width(text: str) -> float:
    """Its width in the proportional font, as a multiple of the font's size.

    Characters that the font lacks get a typical width, so that a layout is the same on every computer.
    """
    font = _font(PROPORTIONAL)
    present = "".join(character for character in text if font.get_char_index(ord(character)))
    absent = [character for character in text if not font.get_char_index(ord(character))]
    size = 100
    font.set_size(size, 72)

    def ink_width(line: str) -> float:
        font.set_text(line, flags=LoadFlags.NO_HINTING)
        return font.get_width_height()[0] / 64 / size

    # Between two strokes, the blank space at its ends counts too.
    return ink_width(f"|{present}|") - ink_width("||") + sum(map(_typical_width, absent))


def _typical_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 1 if unicodedata.east_asian_width(character) in "WF" else 0.7


def _search(texts: Iterable[str], monospaced: bool) -> tuple[list[str], set[str]]:
    """The families to use, and the characters that none has."""
    wanted = {character for text in texts for character in text if unicodedata.category(character) != "Cf"}
    installed = {font.name for font in font_manager.fontManager.ttflist}
    candidates = [MONOSPACED, PROPORTIONAL] if monospaced else [PROPORTIONAL]
    candidates += [name for name in CHINESE if name in installed]
    candidates += [name for name in sorted(installed) if not name.startswith(PLACEHOLDERS)]
    families = []
    for family in candidates:
        if not wanted:
            break
        font = _font(family)
        if found := {character for character in wanted if font.get_char_index(ord(character))}:
            families.append(family)
            wanted -= found
    return families, wanted


def _font(family: str) -> FT2Font:
    properties = font_manager.FontProperties(family=[family], style="normal", weight="normal")
    return font_manager.get_font(font_manager.findfont(properties))
