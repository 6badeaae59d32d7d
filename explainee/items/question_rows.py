"""One row of a questionnaire's table as a question. A row that cannot be used raises ValueError."""

from dataclasses import dataclass
from typing import Any

from explainee.design.questions import Checkboxes, Choice, FreeText, Number, Option, Question, Scale, Slider
from explainee.items.values import column_name, quoted
from explainee.wording import folded, listed

DEFAULT_POINTS = 5
# A wider range without a type is more likely meant as a slider or a number than as so many buttons.
MOST_POINTS_WITHOUT_A_TYPE = 11
MAX_LABEL_CHARACTERS = 200

_WORDS_FOR_TYPES = {
    "scale": ("scale", "likert", "rating"),
    "choice": ("choice", "singlechoice", "radio"),
    "checkboxes": ("checkboxes", "checkbox", "tickall", "multiselect"),
    "slider": ("slider",),
    "number": ("number", "numeric"),
    "text": ("text", "freetext", "open"),
}
# How papers print a reverse-keyed question.
_MARKS_OF_REVERSAL = ("(r)", "[r]", "(reversed)", "(reverse)")
_ALWAYS_APPLY = ("text", "name", "type", "optional", "demographic")
_LABELS = ("labels", "options")
_RANGE = ("minimum", "maximum")
_APPLY_TO = {
    "scale": ("scale", "reverse", "points", "first", "lowest", "highest", *_LABELS, *_RANGE),
    "choice": ("right_answer", *_LABELS),
    "checkboxes": _LABELS,
    "slider": ("lowest", "highest", "step", *_LABELS, *_RANGE),
    "number": ("step", *_RANGE),
    "text": (),
}


@dataclass(frozen=True)
class QuestionRow:
    cells: dict[str, Any]
    """The filled cells, by their column's standard name: numbers as floats, and a yes as True."""

    @property
    def score(self) -> str | None:
        """The name of its scale score."""
        if "scale" not in self.cells:
            return None
        name = column_name(self.cells["scale"])
        if name[0].isdigit():
            raise ValueError(
                f"scale names a scale score, such as trust, and cannot be {quoted(self.cells['scale'])}. "
                "The number of points goes in a column called points"
            )
        return name

    def question(self, name: str) -> Question:
        kind = self._kind()
        for column in self.cells:
            if column not in (*_ALWAYS_APPLY, *_APPLY_TO[kind]):
                raise ValueError(f"a question of the type {kind} has no {column}. Empty that cell")
        if self.cells["text"].casefold().endswith(_MARKS_OF_REVERSAL):
            raise ValueError(
                "participants would see the mark at the end of the text. Delete it, and write yes in a "
                "column called reverse"
            )
        common = {
            "name": name,
            "column": name,
            "text": self.cells["text"],
            "optional": "optional" in self.cells,
            "demographic": "demographic" in self.cells,
        }
        match kind:
            case "scale":
                return self._scale(common)
            case "choice":
                return self._choice(common)
            case "checkboxes":
                return Checkboxes(**common, options=self._choice(common).options)
            case "slider":
                lowest, highest = self._ends_of_a_slider()
                return Slider(**common, **self._given(*_RANGE, "step"), lowest=lowest, highest=highest)
            case "number":
                return self._number(common)
        return FreeText(**common)

    def _given(self, *columns: str) -> dict[str, Any]:
        return {column: self.cells[column] for column in columns if column in self.cells}

    def _kind(self) -> str:
        if "type" not in self.cells:
            is_scale = self._given("scale", "points", "first")
            return "choice" if self._given("options", "right_answer") and not is_scale else "scale"
        written = folded(self.cells["type"]).replace("_", "").replace("-", "")
        for kind, words in _WORDS_FOR_TYPES.items():
            if written in words:
                return kind
        raise ValueError(
            f"the type must be {listed(_WORDS_FOR_TYPES, 'or')}, not {quoted(self.cells['type'])}"
        )

    def _labels(self) -> list[str]:
        given = list(self._given(*_LABELS).values())
        if len(given) > 1:
            raise ValueError("a question has labels or options, not both")
        if not given:
            return []
        labels = [label.strip() for label in given[0].split("|")]
        if len(labels) < 2:
            raise ValueError(
                f"labels and options are separated by |, as in No | Yes, unlike {quoted(given[0])}"
            )
        _require_short(labels)
        return labels

    def _ends(self, labels: list[str]) -> tuple[str, str]:
        ends = []
        for column, position in (("lowest", 0), ("highest", -1)):
            end = self.cells.get(column, labels[position] if labels else "")
            if labels and end != labels[position]:
                raise ValueError(
                    f"{column} is {quoted(end)}, but among the labels {quoted(labels[position])}"
                )
            ends.append(end)
        _require_short(ends)
        return ends[0], ends[1]

    def _ends_of_a_slider(self) -> tuple[str, str]:
        labels = self._labels()
        if len(labels) > 2:
            raise ValueError("a slider has two labels, one at each end")
        return self._ends(labels)

    def _whole(self, column: str) -> int | None:
        if column not in self.cells:
            return None
        if not self.cells[column].is_integer():
            raise ValueError(f"{column} must be a whole number on a scale, not {self.cells[column]:g}")
        return int(self.cells[column])

    def _scale(self, common: dict[str, Any]) -> Scale:
        if "reverse" in self.cells and self.score is None:
            raise ValueError(
                "a reverse-keyed question needs the name of its scale score, in the column scale"
            )
        labels = self._labels()
        lowest, highest = self._ends(labels)
        firsts = {self._whole("first"), self._whole("minimum")} - {None}
        if len(firsts) > 1:
            raise ValueError("first and minimum differ")
        first = next((number for number in firsts if number is not None), 1)
        return Scale(
            **common,
            points=self._points(first, labels),
            first=first,
            lowest=lowest,
            highest=highest,
            between=labels[1:-1],
            score=self.score,
            reversed="reverse" in self.cells,
        )

    def _points(self, first: int, labels: list[str]) -> int:
        points = self._whole("points")
        last = self._whole("maximum")
        if last is not None:
            spanned = last - first + 1
            if points not in (None, spanned):
                raise ValueError(f"from {first} to {last} there are {spanned} points, not {points}")
            if points is None and spanned > MOST_POINTS_WITHOUT_A_TYPE and "type" not in self.cells:
                raise ValueError(f"a question from {first} to {last} needs a type: scale, slider or number")
            return spanned
        if points is not None:
            return points
        if len(labels) == 2:
            raise ValueError("two labels could be the ends of any scale. Give its points")
        return len(labels) or DEFAULT_POINTS

    def _choice(self, common: dict[str, Any]) -> Choice:
        labels = self._labels()
        if not labels or not all(labels):
            raise ValueError("a choice needs options, none of them empty, as in No | Yes")
        right_answer = self.cells.get("right_answer")
        if right_answer is not None and right_answer not in labels:
            alike = (label for label in labels if folded(label) == folded(right_answer))
            right_answer = next(alike, right_answer)
        options = [Option(value=label, label=label) for label in labels]
        return Choice(**common, options=options, right_answer=right_answer)

    def _number(self, common: dict[str, Any]) -> Number:
        step = self.cells.get("step", 1)
        if not 0 < step <= 1:
            raise ValueError("a number's step is 1 for whole numbers, or a fraction to allow decimals")
        bounds = self._given(*_RANGE)
        whole = step == 1 and all(bound.is_integer() for bound in bounds.values())
        return Number(**common, **bounds, whole=whole)


def _require_short(labels: list[str]) -> None:
    if max(map(len, labels)) > MAX_LABEL_CHARACTERS:
        raise ValueError(f"a label or an option can have at most {MAX_LABEL_CHARACTERS} characters")
