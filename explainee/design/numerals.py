"""Reading a number as people type it, in any script. static/annotation/numerals.js follows the same rules."""

import re
import unicodedata

# The Arabic decimal separator stays as it is, because it never groups thousands. An apostrophe only groups.
_STANDS_FOR = {
    "-": "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d\u30fc",
    "+": "\uff0b",
    ".": "\uff0e\u3002",
    ",": "\uff0c\u3001\u060c",
    "'": "\u2019\u066c\uff07 \u00a0\u2009\u202f\u3000",
}
_MARKS = {typed: plain for plain, variants in _STANDS_FOR.items() for typed in variants}
_UNGROUPED = re.compile(r"[+-]?(\d+[.,\u066b]?\d*|[.,\u066b]\d+)")
# In threes, or as in India: 12,34,567. The decimal mark must differ from the one that groups.
_GROUPED = re.compile(
    r"([+-]?(?=[1-9]\d{0,2}([.,']))(?:\d{1,3}(?:\2\d{3})+|\d\d?(?:,\d\d)+,\d{3}))(?:(?!\2)[.,\u066b](\d*))?"
)
MAX_CHARACTERS = 100


def readings(typed: str) -> list[float]:
    """Return each number that the text can mean: none, one, or two, with the decimal fraction first.

    >>> readings("2,5"), readings("1,000"), readings("many")
    ([2.5], [1.0, 1000.0], [])
    """
    if len(typed) > MAX_CHARACTERS:
        return []
    # Keyboards for right-to-left scripts add invisible marks of direction.
    visible = "".join(each for each in typed if unicodedata.category(each) != "Cf").strip()
    text = "".join(str(int(each)) if each.isdecimal() else _MARKS.get(each, each) for each in visible)
    found = []
    if _UNGROUPED.fullmatch(text):
        found.append(float(re.sub("[,\u066b]", ".", text)))
    if grouped := _GROUPED.fullmatch(text):
        found.append(float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"))
    return found
