"""Questions. A question's HTML, validation, export column and codebook entry all follow from its data."""

import math
import random
import re
from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from explainee.design import marks, numerals, widgets
from explainee.design.conditions import EVERYONE, Audience
from explainee.design.content import LETTERS, Content
from explainee.design.limits import Between, QuestionText, Wording
from explainee.design.part import Label, Name, Part, require_different
from explainee.errors import InputError
from explainee.wording import folded

MAX_OPTIONS = 100
MAX_CHECKBOXES = 20
MAX_TEXT_ANSWER_CHARACTERS = 1_000
LARGEST_NUMBER = 1e12

TICKS_JOINED_BY = " | "
OTHER_ANSWERS = ("(another answer)", "(a second other answer)")
"""What stands for a typed answer that is neither the truth nor the prediction."""

Value = int | float | str | list[str]
Answer = dict[str, Value | None]
"""A trial's values, by the name of their question. None where an optional one was skipped."""
Family = Literal["binary", "ordinal", "continuous"]
Bound = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]


AsksFor = Literal["truth", "prediction"]
Cells = dict[str, Value | None]


class Marking(NamedTuple):
    """What it takes, beside an answer itself, to fill its columns."""

    case: Content | None = None
    first_answer: Value | None = None
    is_own_answer_right: bool | None = None
    """Of the question on the same screen that has a right answer."""
    word_scores: Mapping[str, Sequence[float]] = {}
    """For highlighting, the size of each word's score in each of the item's attributions, by its name."""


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
    shown_to: Audience = Field(default=EVERYONE, exclude_if=lambda audience: audience == EVERYONE)
    """In a stage of trials, the conditions in which it is asked."""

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

    @property
    def columns(self) -> dict[str, str]:
        """Its columns in the exports, each with its entry in the codebook."""
        return {self.column: self.codebook_entry}

    @property
    def typed_column(self) -> str | None:
        """The column that holds the participant's own words, which may name somebody."""
        return None

    def exported(self, value: Value) -> Value:
        return value

    def cells(self, value: Value, marking: Marking) -> Cells:
        """Return what an answer puts into `columns`."""
        return {self.column: self.exported(value)}

    def for_item(self, case: Content | None) -> Self:
        """Return the question as it is asked about one item."""
        return self

    @property
    def needs(self) -> set[str]:
        """What each item must have for it: of truth, prediction and text."""
        return {target} if (target := asks_for(self)) else set()

    def right_answer_in(self, case: Content | None) -> Value | None:
        """Return the item's truth or prediction as an answer to this question, if it asks for one."""
        return getattr(case, target) if case and (target := asks_for(self)) else None

    def credit(self, value: Value, case: Content | None) -> float:
        """Return how right an answer is, from 0 to 1."""
        return float(value == self.right_answer_in(case))

    def in_words(self, value: Value) -> str:
        """Return an answer as a participant would know it again."""
        return str(value)

    def button_of(self, value: Value) -> Hashable:
        """Return what somebody who always presses the same button would repeat."""
        return str(value) if isinstance(value, list) else value

    def draw_trap_answer(self, rng: random.Random) -> Value:
        """Return an answer that a trap can ask for."""
        raise NotImplementedError

    def in_a_trap(self, value: Value) -> str:
        """Return how a trap names the answer that it asks for."""
        return self.in_words(value)

    def clean(self, given: object) -> Value | None:
        """The value to store. A browser sends every value as text."""
        if isinstance(given, list):
            raise InputError(f"{self.name} takes one answer, and not a list.")
        text = "" if given is None else str(given)
        return None if self.optional and not text.strip() else self._value_of(text)

    def html(self, placeholders: Mapping[str, str], text: str | None = None, widget: str = "") -> str:
        """`text` and `widget` take the place of its own."""
        text = self.text if text is None else text
        widget = widget or self._widget()
        return widgets.group(self.type, self.name, text, placeholders, widget, optional=self.optional)

    def _right_column(self) -> dict[str, str]:
        target = asks_for(self)
        return (
            {f"{self.column}_right": f"1 if {self.column} is the item's {target}, else 0."} if target else {}
        )


def asks_for(question: BaseQuestion) -> AsksFor | None:
    """Return what of an item is the right answer to a question, if anything is."""
    return getattr(question, "asks_for", None)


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

    def draw_trap_answer(self, rng: random.Random) -> Value:
        return self.values[int(rng.random() * len(self.values))]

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
            self.name, tuple((str(value), str(value), label) for value, label in self.captions.items())
        )


class Option(Part):
    value: Label
    """Stands in a stored answer."""
    label: Wording
    code: Annotated[int, Between(-(10**9), 10**9)] | None = None
    """Stands in the exports, in place of the value."""


def placeholder_options() -> list[Option]:
    """Return the options of a question that asks for an item's answer, while no classes take their place."""
    return [Option(value=letter, label=letter) for letter in "AB"]


class Choice(ClosedQuestion):
    """One of several options."""

    type: Literal["choice"] = "choice"
    options: list[Option] = Field(min_length=2, max_length=MAX_OPTIONS)
    asks_for: AsksFor | None = None
    """In a trial, what of the item is the right answer. It then offers the item's options, or the classes."""
    right_answer: Label | None = None
    """In a comprehension check, the value of the right option."""

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        require_different((option.value for option in self.options), "options")
        require_different((str(self.exported(option.value)) for option in self.options), "options' codes")
        if self.asks_for and any(option.code is not None for option in self.options):
            raise ValueError("classes are exported under their own names, so their options take no codes")
        if self.right_answer not in (None, *self.captions):
            raise ValueError(f"the right answer {self.right_answer!r} is not one of the options")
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

    @property
    def columns(self) -> dict[str, str]:
        return super().columns | self._right_column()

    def cells(self, value: Value, marking: Marking) -> Cells:
        is_right = dict.fromkeys(self._right_column(), int(self.credit(value, marking.case)))
        return super().cells(value, marking) | is_right

    def for_item(self, case: Content | None) -> "Choice":
        if not (self.asks_for and case and case.options):
            return self
        options = [
            Option.model_construct(value=value, label=each if isinstance(each, str) else "", code=None)
            for value, each in zip(case.option_values, case.options, strict=True)
        ]
        fields: dict[str, Any] = dict(self) | {"options": options}
        return ItemChoice.model_construct(**fields)

    def in_words(self, value: Value) -> str:
        return self.captions.get(value, str(value))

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


class ItemChoice(Choice):
    """A choice among one item's own options, which letters name. An option without a label is a picture."""

    @property
    def answers_described(self) -> str:
        return "The option that was chosen, of the item's own."

    def button_of(self, value: Value) -> str:
        return LETTERS[self.values.index(value)]

    def in_words(self, value: Value) -> str:
        return ". ".join(filter(None, [self.button_of(value), self.captions[value]]))

    def in_a_trap(self, value: Value) -> str:
        return self.button_of(value)

    def in_browser(self, value: Value) -> str:
        """Return the value of an option's button. A picture's name might give the answer away."""
        return self.captions[value] or f"picture-{self.button_of(value)}"

    def _value_of(self, given: str) -> Value:
        for value in self.values:
            if given in (self.in_browser(value), value):
                return value
        raise InputError(f"{self.name} must be one of this item's options.")


class Checkboxes(BaseQuestion):
    """Any number of several options. Unless it is optional, at least one must be ticked."""

    type: Literal["checkboxes"] = "checkboxes"
    options: list[Option] = Field(min_length=2, max_length=MAX_CHECKBOXES)

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        require_different((option.value for option in self.options), "options")
        if any("|" in option.value or option.code is not None for option in self.options):
            raise ValueError("the ticked options are exported with | between them, so they take no | or code")
        return self

    @property
    def family(self) -> None:
        return None

    @property
    def values(self) -> list[str]:
        return [option.value for option in self.options]

    @property
    def option_columns(self) -> dict[str, Option]:
        return {f"{self.column}_{number}": each for number, each in enumerate(self.options, start=1)}

    @property
    def answers_described(self) -> str:
        return "The options that were ticked, with | between them."

    @property
    def columns(self) -> dict[str, str]:
        ticks = self.option_columns.items()
        return super().columns | {name: f"1 if “{each.label}” was ticked, else 0." for name, each in ticks}

    def exported(self, value: Value) -> Value:
        return TICKS_JOINED_BY.join(value) if isinstance(value, list) else value

    def cells(self, value: Value, marking: Marking) -> Cells:
        assert isinstance(value, list)
        ticks: Cells = {name: int(each.value in value) for name, each in self.option_columns.items()}
        return super().cells(value, marking) | ticks

    def in_words(self, value: Value) -> str:
        assert isinstance(value, list)
        return ", ".join(option.label for option in self.options if option.value in value)

    def clean(self, given: object) -> Value | None:
        """Return the ticked options in the question's own order."""
        ticked = given if isinstance(given, list) else [given] if given else []
        if self.optional and not ticked:
            return None
        if not ticked or any(each not in self.values for each in ticked):
            raise InputError(f"{self.name} must be a list of one or more of {', '.join(self.values)}.")
        return [each for each in self.values if each in ticked]

    def _value_of(self, given: str) -> Value:
        return [given]

    def _widget(self) -> str:
        boxes = tuple(("", each.value, each.label) for each in self.options)
        return widgets.buttons(self.name, boxes, "checkbox")


class NumericQuestion(BaseQuestion):
    minimum: Bound = 0
    maximum: Bound = 100
    asks_for: Literal["truth"] | None = None
    """In a trial, whether it asks for the item's true value."""
    tolerance: float | None = Field(default=None, gt=0, le=LARGEST_NUMBER, title="Error that earns nothing")
    """A bonus for closeness falls in a straight line to 0 at this error. Empty takes a tenth of the range."""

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

    @property
    def error_without_credit(self) -> float:
        return self.tolerance or (self.maximum - self.minimum) / 10

    @property
    def bonus_rule(self) -> str:
        return f"which fell in a straight line to nothing at an error of {self.error_without_credit:,.12g}"

    def as_answer(self, text: str) -> float:
        """Return the answer that equals an item's truth or prediction."""
        return float(text)

    def right_answer_in(self, case: Content | None) -> Value | None:
        return self.as_answer(case.truth) if self.asks_for and case and case.truth else None

    def credit(self, value: Value, case: Content | None) -> float:
        right = self.right_answer_in(case)
        if not (isinstance(right, float) and isinstance(value, int | float)):
            return 0
        return self._credit_at(abs(value - right))

    def _credit_at(self, error: float) -> float:
        return max(0, 1 - error / self.error_without_credit)

    def in_words(self, value: Value) -> str:
        """Thousands are parted by a thin space, which no language takes for a decimal mark."""
        assert isinstance(value, int | float)
        if abs(value) < 1_000:
            return f"{value:z.6g}"
        return f"{value:,.0f}".replace(",", "\u202f" if abs(value) >= 10_000 else "")

    def _number_in_range(self, number: float) -> int | float:
        if not self.minimum <= number <= self.maximum:
            raise InputError(f"{self.name} must be a number {self.span}.")
        return int(number) if number == int(number) else number


class SlidingQuestion(NumericQuestion):
    step: float = Field(default=1, gt=0)
    lowest: Wording = Field(title="Label of the minimum")
    highest: Wording = Field(title="Label of the maximum")

    @property
    def answers_described(self) -> str:
        return f"From {self.minimum:.12g} ({self.lowest}) to {self.maximum:.12g} ({self.highest})."

    def draw_trap_answer(self, rng: random.Random) -> Value:
        """Only the ends are easy to hit with a finger."""
        reaches_the_end = math.isclose(math.remainder((self.maximum - self.minimum) / self.step, 1) + 1, 1)
        return self._number_in_range(self.maximum if reaches_the_end and rng.random() < 0.5 else self.minimum)

    def _value_of(self, given: str) -> Value:
        try:
            number = float(given)
        except ValueError:
            number = math.nan
        return self._number_in_range(number)

    def _widget(self) -> str:
        return widgets.slider(self.name, self.minimum, self.maximum, self.step, self.lowest, self.highest)


class Slider(SlidingQuestion):
    """A position between two labels. It has no value until it is moved, so none is suggested."""

    type: Literal["slider"] = "slider"


class Probability(SlidingQuestion):
    """How likely something about the item is, from 0% to 100%. It is exported from 0 to 1, and scored."""

    type: Literal["probability"] = "probability"
    lowest: Wording = Field(default="0%", title="Label of 0%")
    highest: Wording = Field(default="100%", title="Label of 100%")
    event: Literal["the model is right", "the own answer is right", "the truth is a class"] = Field(
        default="the model is right", title="The probability that"
    )
    """The own answer is that to the question on the same screen which asks for the truth or prediction."""
    true_class: Label | None = Field(default=None, title="That class")
    """As the items spell it. Only for the probability that the truth is a class."""

    @model_validator(mode="after")
    def _is_a_percentage(self) -> Self:
        if (self.minimum, self.maximum) != (0, 100):
            raise ValueError("a probability runs from 0 to 100")
        if (self.event == "the truth is a class") != (self.true_class is not None):
            raise ValueError(
                "name a class if this is the probability that the truth is a class, and otherwise leave it "
                "empty"
            )
        if self.asks_for and self.true_class != "1":
            raise ValueError("it can ask for the truth only as the probability that this is 1")
        return self

    @property
    def answers_described(self) -> str:
        event = f"the truth is {self.true_class}" if self.true_class else self.event
        return f"The probability that {event}, from 0 to 1."

    @property
    def event_column(self) -> str:
        return f"{self.column}_happened"

    @property
    def columns(self) -> dict[str, str]:
        return super().columns | {self.event_column: f"1 if the event of {self.column} holds, else 0."}

    @property
    def needs(self) -> set[str]:
        return {"the model is right": {"truth", "prediction"}, "the truth is a class": {"truth"}}.get(
            self.event, set()
        )

    def has_happened(self, marking: Marking) -> bool | None:
        case = marking.case
        if self.event == "the own answer is right" or case is None:
            return marking.is_own_answer_right
        if self.true_class:
            return case.truth == self.true_class
        return (case.prediction if case.options else case.meant_by(case.prediction)) == case.truth

    def exported(self, value: Value) -> Value:
        assert isinstance(value, int | float)
        return round(value / 100, 12)

    def cells(self, value: Value, marking: Marking) -> Cells:
        happened = self.has_happened(marking)
        return super().cells(value, marking) | {
            self.event_column: None if happened is None else int(happened)
        }

    @property
    def bonus_rule(self) -> str:
        return "less a share equal to its Brier score"

    def as_answer(self, text: str) -> float:
        return 100 * float(text)

    def _credit_at(self, error: float) -> float:
        """One minus the Brier score, under which an honest probability earns most."""
        return 1 - (error / 100) ** 2

    def in_words(self, value: Value) -> str:
        return f"{value:.0f}%"


class Number(NumericQuestion):
    """A number that is typed in."""

    type: Literal["number"] = "number"
    whole: bool = Field(default=True, title="Whole numbers only")
    unit: Wording = ""
    """Such as € or kg. It stands beside the box, and beside the model's prediction."""

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if self.whole and math.ceil(self.minimum) > self.maximum:
            raise ValueError("no whole number lies between the minimum and the maximum")
        return self

    @property
    def answers_described(self) -> str:
        return f"A {'whole ' if self.whole else ''}number {self.span}."

    def in_words(self, value: Value) -> str:
        return f"{super().in_words(value)} {self.unit}".strip()

    def draw_trap_answer(self, rng: random.Random) -> Value:
        """Return a whole number, as short as the range allows."""
        least, most = math.ceil(self.minimum), math.floor(self.maximum)
        first = max(least, min(11, most - 5))
        short = range(first, min(most, first + 88) + 1)
        return short[int(rng.random() * len(short))] if short else self.minimum

    def in_a_trap(self, value: Value) -> str:
        return str(value)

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
        return widgets.number(self.name, self.minimum, self.maximum, whole=self.whole, unit=self.unit)


class FreeText(BaseQuestion):
    """The participant's own words, up to 1,000 characters."""

    type: Literal["text"] = "text"
    asks_for: AsksFor | None = None
    """In a trial, what of the item is the right answer. Letter case, spaces and a full stop do not count."""

    @property
    def family(self) -> None:
        return None

    @property
    def answers_described(self) -> str:
        if self.asks_for:
            return f"The item's truth or prediction if that was typed, and otherwise {OTHER_ANSWERS[0]}."
        return "Free text."

    @property
    def typed_column(self) -> str:
        return f"{self.column}_typed" if self.asks_for else self.column

    @property
    def columns(self) -> dict[str, str]:
        typed = {self.typed_column: f"What was typed for {self.column}."} if self.asks_for else {}
        return super().columns | self._right_column() | typed

    def cells(self, value: Value, marking: Marking) -> Cells:
        """An open answer is analysed by what it means, so that its words can stay private."""
        case, first = marking.case, marking.first_answer
        if not (self.asks_for and case):
            return super().cells(value, marking)
        follows_another = isinstance(first, str) and not case.meant_by(first)
        other = OTHER_ANSWERS[follows_another and folded(str(first)) != folded(str(value))]
        return {
            self.column: case.meant_by(str(value)) or other,
            f"{self.column}_right": int(self.credit(value, case)),
            self.typed_column: value,
        }

    def credit(self, value: Value, case: Content | None) -> float:
        if not (case and (right := self.right_answer_in(case))):
            return 0
        return float(case.meant_by(str(value)) == case.meant_by(str(right)))

    def draw_trap_answer(self, rng: random.Random) -> Value:
        return str(11 + int(rng.random() * 89))

    def _value_of(self, given: str) -> Value:
        # PostgreSQL cannot hold the null character, which nobody can see.
        text = given.replace("\0", "").strip()
        if not 0 < len(text) <= MAX_TEXT_ANSWER_CHARACTERS:
            raise InputError(f"{self.name} must have 1 to {MAX_TEXT_ANSWER_CHARACTERS:,} characters.")
        return text

    def _widget(self) -> str:
        return widgets.text(self.name, MAX_TEXT_ANSWER_CHARACTERS, one_line=bool(self.asks_for))


class Highlight(BaseQuestion):
    """Any number of the words of the item's text. Unless it is optional, at least one must be marked."""

    type: Literal["highlight"] = "highlight"
    compared_with: list[Label] = Field(default=[], max_length=MAX_CHECKBOXES, title="Attributions to compare")
    """The names of the items' token scores that the marks are compared with. Nobody has to see them."""

    @property
    def family(self) -> None:
        return None

    @property
    def needs(self) -> set[str]:
        return {"text"}

    @property
    def answers_described(self) -> str:
        return f"The item's text, with each marked word between {marks.OPENS} and {marks.CLOSES}."

    @property
    def share_column(self) -> str:
        return f"{self.column}_share"

    @property
    def attribution_columns(self) -> dict[str, str]:
        """The column of the agreement with each attribution, by its name."""
        endings = ["_".join(re.findall("[a-z0-9]+", name.lower())) for name in self.compared_with]
        if not all(endings) or len(set(endings)) < len(endings):
            endings = [str(number) for number in range(1, len(endings) + 1)]
        return {
            name: f"{self.column}_auc_{end}" for name, end in zip(self.compared_with, endings, strict=True)
        }

    @property
    def columns(self) -> dict[str, str]:
        agreement = {
            column: f"The chance that a marked word has a larger score in “{name}” than an unmarked one "
            "(AUC). Empty if every word was marked."
            for name, column in self.attribution_columns.items()
        }
        return super().columns | {self.share_column: "The share of the words that were marked."} | agreement

    def for_item(self, case: Content | None) -> "Highlight":
        fields: dict[str, Any] = dict(self) | {"item_text": (case and case.text) or ""}
        return ItemHighlight.model_construct(**fields)

    def _value_of(self, given: str) -> Value:
        return [given]

    def _widget(self) -> str:
        return ""


class ItemHighlight(Highlight):
    """The question about one item. An answer lists each marked word by its place, such as "4-8"."""

    item_text: str

    @property
    def words(self) -> dict[str, marks.Span]:
        return {f"{start}-{end}": (start, end) for start, end in marks.words_in(self.item_text)}

    def clean(self, given: object) -> Value | None:
        chosen, words = set(given) if isinstance(given, list) else {given} if given else set(), self.words
        if self.optional and not chosen:
            return None
        if not chosen or not chosen <= words.keys():
            raise InputError(
                f"{self.name} must be a list of one or more of the text's words, by their places."
            )
        return [place for place in words if place in chosen]

    def exported(self, value: Value) -> Value:
        return marks.with_marks(self.item_text, _spans(value))

    def cells(self, value: Value, marking: Marking) -> Cells:
        _, is_marked = marks.read_marks(str(self.exported(value)))
        cells = super().cells(value, marking) | {self.share_column: round(sum(is_marked) / len(is_marked), 6)}
        for name, column in self.attribution_columns.items():
            area = (
                marks.area_under_curve(scores, is_marked)
                if (scores := marking.word_scores.get(name))
                else None
            )
            cells[column] = None if area is None else round(area, 6)
        return cells

    def in_words(self, value: Value) -> str:
        return " · ".join(self.item_text[start:end] for start, end in _spans(value))


def _spans(value: Value) -> list[marks.Span]:
    assert isinstance(value, list)
    return [(int(start), int(end)) for start, end in (place.split("-") for place in value)]


Question = Annotated[
    Scale | Choice | Checkboxes | Slider | Probability | Number | FreeText | Highlight,
    Field(discriminator="type"),
]


def marking_of(
    questions: list[Question], answer: Answer, case: Content | None, first: Value | None
) -> Marking:
    """Return what the answers of one screen are marked by. `first` is the answer before the advice."""
    credits = (
        each.credit(value, case) == 1
        for each in questions
        if isinstance(each, Choice | FreeText) and each.asks_for
        if (value := answer.get(each.name)) is not None
    )
    return Marking(case, first, next(credits, None))


def scale_scores(questions: list[Question]) -> dict[str, list[Scale]]:
    """The questions of each scale score, by its name."""
    scores: dict[str, list[Scale]] = {}
    for question in questions:
        if isinstance(question, Scale) and question.score:
            scores.setdefault(question.score, []).append(question)
    return scores
