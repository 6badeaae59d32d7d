"""Questions. A question's HTML, validation, export column and codebook entry all follow from its data."""

import re
from abc import abstractmethod
from collections.abc import Mapping
from functools import lru_cache
from html import escape
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from explainee.design.part import Name, Part, require_different
from explainee.errors import InputError

Value = int | str
Answer = dict[str, Value]
"""A trial's values, by the name of their question."""


class BaseQuestion(Part):
    type: str
    name: Name
    """The key of its value in a stored answer."""
    column: Name
    """Its column in the exports."""
    text: str

    @property
    @abstractmethod
    def captions(self) -> dict[Value, str]:
        """The possible values in their order, each with the words that stand beside it."""

    @property
    @abstractmethod
    def codebook_entry(self) -> str: ...

    @property
    def values(self) -> list[Value]:
        return list(self.captions)

    @property
    def family(self) -> Literal["binary", "ordinal"] | None:
        """How its answers can be analysed. None unless they are exported as numbers."""
        codes = {self.exported(value) for value in self.captions}
        if codes == {0, 1}:
            return "binary"
        return "ordinal" if all(isinstance(code, int) for code in codes) else None

    def exported(self, value: Value) -> Value:
        return value

    def clean(self, given: object) -> Value:
        """The value to store. A browser sends every value as text."""
        for value in self.captions:
            if str(value) == str(given):
                return value
        raise InputError(f"{self.name} must be one of {', '.join(map(str, self.captions))}.")

    def html(self, placeholders: Mapping[str, str], text: str | None = None) -> str:
        """A group of radio buttons, which the keys 1, 2, … choose. `text` takes the place of its own."""
        legend = _filled(self.text if text is None else text, placeholders)
        buttons = _buttons(self.name, tuple(self.captions.items()))
        return (
            f'<fieldset class="question question-{self.type}"><legend>{legend}</legend>'
            f'<div class="choices">{buttons}</div></fieldset>'
        )


class Scale(BaseQuestion):
    """A rating from 1 up, with a label at each end."""

    type: Literal["scale"] = "scale"
    points: int = Field(ge=2, le=9)
    lowest: str
    highest: str

    @property
    def captions(self) -> dict[Value, str]:
        ends = {1: self.lowest, self.points: self.highest}
        return {point: ends.get(point, "") for point in range(1, self.points + 1)}

    @property
    def codebook_entry(self) -> str:
        return f"{self.text} From 1 ({self.lowest}) to {self.points} ({self.highest})."


class Option(Part):
    value: Name
    """Stands in a stored answer."""
    label: str
    code: int | None = None
    """Stands in the exports, in place of the value."""


class Choice(BaseQuestion):
    """One of several options."""

    type: Literal["choice"] = "choice"
    options: list[Option] = Field(min_length=2, max_length=9)

    @model_validator(mode="after")
    def _options_differ(self) -> Self:
        require_different((option.value for option in self.options), "options")
        require_different((str(self.exported(option.value)) for option in self.options), "options' codes")
        return self

    @property
    def captions(self) -> dict[Value, str]:
        return {option.value: option.label for option in self.options}

    @property
    def codebook_entry(self) -> str:
        meanings = (f"{self.exported(option.value)} ({option.label})" for option in self.options)
        return f"{self.text} One of {', '.join(meanings)}."

    def exported(self, value: Value) -> Value:
        code = next(option.code for option in self.options if option.value == value)
        return value if code is None else code


Question = Annotated[Scale | Choice, Field(discriminator="type")]


def _filled(text: str, placeholders: Mapping[str, str]) -> str:
    """A researcher's text as safe HTML. What fills a {placeholder} is kept from a browser's translation."""

    def filling(match: re.Match[str]) -> str:
        if match[1] not in placeholders:
            return match[0]
        return f'<bdi class="quoted notranslate" translate="no">{escape(placeholders[match[1]])}</bdi>'

    return re.sub(r"\{(\w+)\}", filling, escape(text))


@lru_cache(maxsize=256)
def _buttons(name: str, options: tuple[tuple[Value, str], ...]) -> str:
    return "".join(
        f'<label class="choice"><input type="radio" name="{escape(name)}" value="{escape(str(value))}"'
        f' required><span class="key">{number}</span><span class="caption">{escape(caption)}</span></label>'
        for number, (value, caption) in enumerate(options, start=1)
    )
