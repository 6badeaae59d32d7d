"""Questions. A question's HTML, validation, export column and codebook entry all follow from its data."""

import math
import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from explainee.design import numerals, widgets
from explainee.design.limits import Between, QuestionText, Wording
from explainee.design.part import Label, Name, Part, require_different
from explainee.errors import InputError

MAX_OPTIONS = 100
MAX_TEXT_ANSWER_CHARACTERS = 1_000
LARGEST_NUMBER = 1e12

Value = int | float | str
Answer = dict[str, Value | None]
"""A trial's values, by the name of their question. None where an optional one was skipped."""
Family = Literal["binary", "ordinal", "continuous"]
Bound = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]


class BaseQuestion(Part):
    type: str
    name: Name
    """The key of its value in a stored answer."""
    column: Name
    """Its column in the exports."""
    text: QuestionText
    optional: bool = False
    """Whether it may be skipped."""
    demographic: bool = False
    """Whether its answers describe the sample, in the report's table of demographics and the methods."""

    @property
    @abstractmethod
    def answers_described(self) -> str: ...

    @property
    @abstractmethod
    def family(self) -> Family | None:
        """How its answers can be analysed. None unless they are exported as numbers."""

    @abstractmethod
    def _value_of(self, given: str) -> Value: ...

    @abstractmethod
    def _widget(self) -> str: ...

    @property
    def codebook_entry(self) -> str:
        skipped = " Empty if it was skipped." if self.optional else ""
        return f"{self.text} {self.answers_described}{skipped}"

    def exported(self, value: Value) -> Value:
        return value

    def clean(self, given: object) -> Value | None:
        """The value to store. A browser sends every value as text."""
        text = "" if given is None else str(given)
        return None if self.optional and not text.strip() else self._value_of(text)

    def html(self, placeholders: Mapping[str, str], text: str | None = None) -> str:
        """`text` takes the place of its own."""
        text = self.text if text is None else text
        return widgets.group(self.type, self.name, text, placeholders, self._widget(), optional=self.optional)


class ClosedQuestion(BaseQuestion):
    """One of a few values, each with a button."""

    @property
    @abstractmethod
    def captions(self) -> dict[Value, str]:
        """The possible values in their order, each with the words that stand beside it."""

    @property
    def values(self) -> list[Value]:
        return list(self.captions)

    @property
    def family(self) -> Family | None:
        codes = {self.exported(value) for value in self.captions}
        if codes == {0, 1}:
            return "binary"
        return "ordinal" if all(isinstance(code, int) for code in codes) else None

    def _value_of(self, given: str) -> Value:
        for value in self.captions:
            if str(value) == given:
                return value
        raise InputError(f"{self.name} must be one of {', '.join(map(str, self.captions))}.")


class Scale(ClosedQuestion):
    """A row of whole numbers, with a label at each end or at every point."""

    type: Literal["scale"] = "scale"
    points: int = Field(ge=2, le=MAX_OPTIONS + 1)
    first: int = Field(default=1, ge=-MAX_OPTIONS, le=1, title="First number")
    lowest: Wording = Field(title="Label of the first point")
    highest: Wording = Field(title="Label of the last point")
    between: list[Wording] = Field(default=[], title="Labels between")
    """None, or one for each point between the ends."""
    score: Name | None = Field(default=None, title="Scale score")
    """The questions of one page that share this name are averaged, into a column of that name."""
    reversed: bool = Field(default=False, title="Reverse-keyed")
    """It counts the other way round in its scale score. Its own column holds what was answered."""

    @model_validator(mode="after")
    def _one_label_a_point(self) -> Self:
        if self.between and len(self.between) != self.points - 2:
            raise ValueError(f"{self.points} points need {self.points - 2} labels between the ends, or none")
        return self

    @property
    def last(self) -> int:
        return self.first + self.points - 1

    @property
    def captions(self) -> dict[Value, str]:
        labels = [self.lowest, *(self.between or [""] * (self.points - 2)), self.highest]
        return dict(enumerate(labels, start=self.first))

    @property
    def answers_described(self) -> str:
        return f"From {self.first} ({self.lowest}) to {self.last} ({self.highest})."

    def keyed(self, value: float) -> float:
        """What an answer counts for in its scale score."""
        return self.first + self.last - value if self.reversed else value

    def _widget(self) -> str:
        return widgets.buttons(
            self.name, tuple((value, value, label) for value, label in self.captions.items())
        )


class Option(Part):
    value: Label
    """Stands in a stored answer."""
    label: Wording
    code: Annotated[int, Between(-(10**9), 10**9)] | None = None
    """Stands in the exports, in place of the value."""


class Choice(ClosedQuestion):
    """One of several options."""

    type: Literal["choice"] = "choice"
    options: list[Option] = Field(min_length=2, max_length=MAX_OPTIONS)
    asks_for: Literal["truth", "prediction"] | None = None
    """In a trial, what of the item is the right answer. The options are then the items' classes."""
    right_answer: Label | None = None
    """In a comprehension check, the value of the right option."""

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        require_different((option.value for option in self.options), "options")
        require_different((str(self.exported(option.value)) for option in self.options), "options' codes")
        if self.asks_for and any(option.code is not None for option in self.options):
            raise ValueError("classes are exported under their own names, so their options take no codes")
        if self.right_answer not in (None, *self.captions):
            raise ValueError(f"the right answer {self.right_answer!r} is none of the options")
        return self

    @property
    def captions(self) -> dict[Value, str]:
        return {option.value: option.label for option in self.options}

    @property
    def answers_described(self) -> str:
        meanings = (f"{self.exported(option.value)} ({option.label})" for option in self.options)
        return f"One of {', '.join(meanings)}."

    def exported(self, value: Value) -> Value:
        code = next(option.code for option in self.options if option.value == value)
        return value if code is None else code

    def _keys(self) -> list[str]:
        """Return the key that chooses each option, which cannot be mistaken for a number in a label."""
        numbers = [re.findall(r"(?:(?<!\w)[-\u2212])?\d+", option.label) for option in self.options]
        # Nobody would type 50 to choose "above $50K", but they might type 1 for "Class 1", or 20 for "20".
        has_single_digit = any(len(number.lstrip("-\u2212")) == 1 for found in numbers for number in found)
        if not has_single_digit and not any(re.match(r"[-\u2212]?\d", each.label) for each in self.options):
            return [str(place) for place in range(1, len(numbers) + 1)]
        digits = [str(int(found[0])) if len("".join(found)) == 1 else "" for found in numbers]
        return [digit if digits.count(digit) == 1 else "" for digit in digits]

    def _widget(self) -> str:
        keyed = zip(self._keys(), self.options, strict=True)
        return widgets.buttons(self.name, tuple((key, each.value, each.label) for key, each in keyed))


class NumericQuestion(BaseQuestion):
    minimum: Bound = 0
    maximum: Bound = 100

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.minimum >= self.maximum:
            raise ValueError("the minimum must be below the maximum")
        return self

    @property
    def family(self) -> Family:
        return "continuous"

    @property
    def span(self) -> str:
        return f"from {self.minimum:.12g} to {self.maximum:.12g}"

    def _number_in_range(self, number: float) -> int | float:
        if not self.minimum <= number <= self.maximum:
            raise InputError(f"{self.name} must be a number {self.span}.")
        return int(number) if number == int(number) else number


class Slider(NumericQuestion):
    """A position between two labels. It has no value until it is moved, so none is suggested."""

    type: Literal["slider"] = "slider"
    step: float = Field(default=1, gt=0)
    lowest: Wording = Field(title="Label of the minimum")
    highest: Wording = Field(title="Label of the maximum")

    @property
    def answers_described(self) -> str:
        return f"From {self.minimum:.12g} ({self.lowest}) to {self.maximum:.12g} ({self.highest})."

    def _value_of(self, given: str) -> Value:
        try:
            number = float(given)
        except ValueError:
            number = math.nan
        return self._number_in_range(number)

    def _widget(self) -> str:
        return widgets.slider(self.name, self.minimum, self.maximum, self.step, self.lowest, self.highest)


class Number(NumericQuestion):
    """A number that is typed in."""

    type: Literal["number"] = "number"
    whole: bool = Field(default=True, title="Whole numbers only")

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if self.whole and math.ceil(self.minimum) > self.maximum:
            raise ValueError("no whole number lies between the minimum and the maximum")
        return self

    @property
    def answers_described(self) -> str:
        return f"A {'whole ' if self.whole else ''}number {self.span}."

    def clean(self, given: object) -> Value | None:
        """Return the value to store. A program may send a number, which needs no reading."""
        return self._only([given]) if isinstance(given, int | float) else super().clean(given)

    def _value_of(self, given: str) -> Value:
        return self._only(numerals.readings(given))

    def _only(self, readings: list[float]) -> Value:
        """Return the one reading of an answer. The participant's page asks which is meant if it has two."""
        possible = [number for number in readings if not (self.whole and number % 1)]
        if readings and not possible:
            raise InputError(f"{self.name} must be a whole number.")
        if len(possible) > 1:
            raise InputError(
                f"{self.name} can mean {possible[0]:g} or {possible[1]:g}. Write it without a thousands "
                "separator, or with another number of decimals than three."
            )
        return self._number_in_range(possible[0] if possible else math.nan)

    def _widget(self) -> str:
        return widgets.number(self.name, self.minimum, self.maximum, whole=self.whole)


class FreeText(BaseQuestion):
    """The participant's own words, up to 1,000 characters."""

    type: Literal["text"] = "text"

    @property
    def family(self) -> None:
        return None

    @property
    def answers_described(self) -> str:
        return "Free text."

    def _value_of(self, given: str) -> Value:
        # PostgreSQL cannot hold the null character, which nobody can see.
        text = given.replace("\0", "").strip()
        if not 0 < len(text) <= MAX_TEXT_ANSWER_CHARACTERS:
            raise InputError(f"{self.name} must have 1 to {MAX_TEXT_ANSWER_CHARACTERS:,} characters.")
        return text

    def _widget(self) -> str:
        return widgets.text(self.name, MAX_TEXT_ANSWER_CHARACTERS)


Question = Annotated[Scale | Choice | Slider | Number | FreeText, Field(discriminator="type")]


def scale_scores(questions: list[Question]) -> dict[str, list[Scale]]:
    """The questions of each scale score, by its name."""
    scores: dict[str, list[Scale]] = {}
    for question in questions:
        if isinstance(question, Scale) and question.score:
            scores.setdefault(question.score, []).append(question)
    return scores
