"""The HTML of questions. questions.js reads its classes and data attributes."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape


@lru_cache(maxsize=256)
def direction(text: str) -> str:
    """Return the attribute `dir` for a text. One with letters of both directions follows its page."""
    kinds = set(map(unicodedata.bidirectional, set(re.sub(r"\{\w+\}", "", text))))
    if not kinds & {"R", "AL"}:
        return ' dir="ltr"'
    return "" if "L" in kinds else ' dir="rtl"'


def filled(text: str, placeholders: Mapping[str, str]) -> str:
    """A researcher's text as safe HTML. What fills a {placeholder} is kept from a browser's translation."""

    def filling(match: re.Match[str]) -> str:
        if match[1] not in placeholders:
            return match[0]
        return f'<bdi class="quoted notranslate" translate="no">{escape(placeholders[match[1]])}</bdi>'

    return re.sub(r"\{(\w+)\}", filling, escape(text))


def group(
    kind: str, name: str, text: str, placeholders: Mapping[str, str], widget: str, *, optional: bool
) -> str:
    return (
        f'<fieldset class="question question-{kind}"{" data-optional" if optional else ""}>'
        f'<legend id="ask-{name}"{direction(text)}>{filled(text, placeholders)}</legend>{widget}</fieldset>'
    )


@lru_cache(maxsize=256)
def buttons(name: str, options: tuple[tuple[object, object, str], ...], kind: str = "radio") -> str:
    """Each option has the number on its button, its value and its caption. A digit's key chooses it."""
    labels = "".join(
        f'<label class="choice"><input type="{kind}" name="{name}" value="{escape(str(value))}">'
        f'<span class="key" dir="ltr">{key}</span>'
        f'<span class="caption"{direction(caption)}>{escape(caption)}</span></label>'
        for key, value, caption in options
    )
    return f'<div class="choices">{labels}</div>'


def own_options(name: str, options: Sequence[tuple[str, str, str, str]]) -> str:
    """Each option has its letter, its value, its caption as safe HTML, and safe HTML to stand beside it."""
    rows = "".join(
        f'<div><label class="choice"><input type="radio" name="{name}" value="{escape(value)}">'
        f'<span class="key" dir="ltr">{letter}</span>{caption}</label>{beside}</div>'
        for letter, value, caption, beside in options
    )
    return f'<div class="own-options">{rows}</div>'


def markable(name: str, text: str, words: Sequence[tuple[int, int]], start: int, end: int) -> str:
    """Return a stretch of a text, in which each word is the label of a checkbox."""
    html = ""
    for first, last in (word for word in words if start <= word[0] < end):
        box = f'<input type="checkbox" name="{name}" value="{first}-{last}" tabindex="-1">'
        html += f"{escape(text[start:first])}<label>{box}{escape(text[first:last])}</label>"
        start = last
    return html + escape(text[start:end])


def slider(name: str, minimum: float, maximum: float, step: float, lowest: str, highest: str) -> str:
    return (
        f'<input type="range" name="{name}" min="{minimum:.12g}" max="{maximum:.12g}" step="{step:.12g}"'
        f' aria-labelledby="ask-{name}" data-untouched>'
        f'<div class="ends"><span{direction(lowest)}>{escape(lowest)}</span><output></output>'
        f"<span{direction(highest)}>{escape(highest)}</span></div>"
    )


def number(name: str, minimum: float, maximum: float, *, whole: bool, label: str = "", unit: str = "") -> str:
    """Return a text box, because a browser's own number box drops commas and other scripts' digits."""
    if whole:
        minimum, maximum = math.ceil(minimum), math.floor(maximum)
    # A phone's keypad for numbers may have no minus sign.
    keypad = "text" if minimum < 0 else "numeric" if whole else "decimal"
    named = f'aria-label="{escape(label)}"' if label else f'aria-labelledby="ask-{name}"'
    return (
        f'<input type="text" name="{name}" inputmode="{keypad}" enterkeyhint="next" dir="ltr" {named}'
        f' autocomplete="off" data-minimum="{minimum}" data-maximum="{maximum}"{" data-whole" * whole}>'
        f"{f' <bdi>{escape(unit)}</bdi>' if unit else ''}"
        f' <bdi class="hint" dir="ltr">{minimum:z.13g} … {maximum:z.13g}</bdi>'
    )


def text(name: str, most_characters: int, *, one_line: bool = False) -> str:
    if one_line:
        return (
            f'<input type="text" name="{name}" maxlength="{most_characters}" dir="auto" autocomplete="off"'
            f' enterkeyhint="next" aria-labelledby="ask-{name}">'
        )
    return (
        f'<textarea name="{name}" rows="3" maxlength="{most_characters}" dir="auto"'
        f' aria-labelledby="ask-{name}"></textarea>'
    )
