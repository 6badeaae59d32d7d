"""What every task kind's trials are built from."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import Any

from explainee.errors import InputError


def fill(wording: str, **values: object) -> str:
    """A researcher's wording as safe HTML, with each {placeholder} filled in and kept from translation."""

    def value(match: re.Match[str]) -> str:
        if match[1] not in values:
            return match[0]
        return f'<bdi class="quoted notranslate" translate="no">{escape(str(values[match[1]]))}</bdi>'

    return re.sub(r"\{(\w+)\}", value, escape(wording))


def choice_group(name: str, question_html: str, options: Sequence[tuple[object, str]]) -> str:
    """A question with a row of (value, caption) options. The keys 1, 2, … choose them in order."""
    return (
        f'<fieldset class="question"><legend>{question_html}</legend>'
        f'<div class="choices">{_buttons(name, tuple(options))}</div></fieldset>'
    )


@lru_cache(maxsize=256)
def _buttons(name: str, options: tuple[tuple[object, str], ...]) -> str:
    return "".join(
        f'<label class="choice"><input type="radio" name="{escape(name)}" value="{escape(str(value))}"'
        f' required><span class="key">{number}</span><span class="caption">{escape(caption)}</span></label>'
        for number, (value, caption) in enumerate(options, start=1)
    )


def chosen(answer: Mapping[str, Any], name: str, values: Sequence[Any]) -> Any:
    """The one of `values` that the answer gives for a question."""
    for value in values:
        if str(value) == str(answer.get(name)):
            return value
    raise InputError(f"{name} must be one of {', '.join(map(str, values))}.")
