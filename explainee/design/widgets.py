"""The HTML of questions. participant.js reads its classes and data attributes."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape


def filled(text: str, placeholders: Mapping[str, str]) -> str:
    """A researcher's text as safe HTML. What fills a {placeholder} is kept from a browser's translation."""

    def filling(match: re.Match[str]) -> str:
        if match[1] not in placeholders:
            return match[0]
        return f'<bdi class="quoted notranslate" translate="no">{escape(placeholders[match[1]])}</bdi>'

    return re.sub(r"\{(\w+)\}", filling, escape(text))


def group(kind: str, name: str, legend: str, widget: str, *, optional: bool) -> str:
    return (
        f'<fieldset class="question question-{kind}"{" data-optional" if optional else ""}>'
        f'<legend id="ask-{name}" dir="auto">{legend}</legend>{widget}</fieldset>'
    )


@lru_cache(maxsize=256)
def buttons(name: str, options: tuple[tuple[object, object, str], ...]) -> str:
    """Each option has the number on its button, its value and its caption. A digit's key chooses it."""
    labels = "".join(
        f'<label class="choice"><input type="radio" name="{name}" value="{escape(str(value))}">'
        f'<span class="key">{key}</span><span class="caption" dir="auto">{escape(caption)}</span></label>'
        for key, value, caption in options
    )
    return f'<div class="choices">{labels}</div>'


def slider(name: str, minimum: float, maximum: float, step: float, lowest: str, highest: str) -> str:
    return (
        f'<input type="range" name="{name}" min="{minimum:.12g}" max="{maximum:.12g}" step="{step:.12g}"'
        f' aria-labelledby="ask-{name}" data-untouched>'
        f'<div class="ends"><span dir="auto">{escape(lowest)}</span><output></output>'
        f'<span dir="auto">{escape(highest)}</span></div>'
    )


def number(name: str, minimum: float, maximum: float, *, whole: bool) -> str:
    lowest = -(-minimum // 1) if whole else minimum
    return (
        f'<input type="number" name="{name}" min="{lowest:z.12g}" max="{maximum:.12g}"'
        f' step="{1 if whole else "any"}" aria-labelledby="ask-{name}">'
        f' <bdi class="hint" dir="ltr">{lowest:z.12g} … {maximum:.12g}</bdi>'
    )


def text(name: str, most_characters: int) -> str:
    return (
        f'<textarea name="{name}" rows="3" maxlength="{most_characters}" dir="auto"'
        f' aria-labelledby="ask-{name}"></textarea>'
    )
