"""How a language is written, from its code."""

import re
import unicodedata
from functools import lru_cache

_FROM_THE_RIGHT = {"ar", "he", "fa", "ur", "ps", "sd", "ug", "yi", "dv", "ckb"}
_SCRIPTS_FROM_THE_RIGHT = {"arab", "aran", "hebr", "thaa", "syrc", "nkoo", "adlm"}
_WITHOUT_SPACES = {"zh", "cmn", "yue", "wuu", "lzh", "ja", "th", "lo", "km", "my", "bo", "dz"}
_SCRIPTS = {"ar": ("ARABIC",), "he": ("HEBREW",)}


def runs_from_the_right(language: str) -> bool:
    """The code may have a region, as ar-EG, or a script, as pa-Arab, which then decides."""
    name, script = _name_and_script(language)
    if script:
        return script in _SCRIPTS_FROM_THE_RIGHT
    return name in _FROM_THE_RIGHT


def is_unspaced(language: str) -> bool:
    """Whether it leaves no spaces between words."""
    name, script = _name_and_script(language)
    return name in _WITHOUT_SPACES and script != "latn"


@lru_cache
def _name_and_script(language: str) -> tuple[str, str]:
    name, *subtags = re.split("[-_]", language.lower())
    has_script = bool(subtags) and len(subtags[0]) == 4 and subtags[0].isalpha()
    return name, subtags[0] if has_script else ""


def language_by_script(text: str) -> str | None:
    """Stands in for a language that was not named, where most letters run from the right."""
    letters = [] if text.isascii() else [unicodedata.name(each, "") for each in text if each.isalpha()]
    for language, scripts in _SCRIPTS.items():
        if 2 * sum(name.startswith(scripts) for name in letters) > len(letters):
            return language
    return None
