"""Reading a questionnaire from a table with a row for each question."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from pydantic import TypeAdapter, ValidationError

from explainee.design.questions import Question
from explainee.design.stages import MAX_QUESTIONS, Page
from explainee.files import Source, Table, cells
from explainee.files.documents import first_problem
from explainee.items.question_rows import QuestionRow
from explainee.items.tables import open_table
from explainee.items.values import MAX_NAME_CHARACTERS, column_name, quoted, tidy
from explainee.wording import listed

# Each column's standard name, and the other headers that mean the same.
_SYNONYMS = {
    "text": "question_text item_text wording statement prompt",
    "name": "id code variable variable_name item_id item_name question_id",
    "type": "question_type response_type kind",
    "scale": "subscale sub_scale scale_name scale_score construct factor dimension",
    "reverse": "reversed reverse_keyed reverse_coded reverse_scored reverse_key rev",
    "points": "scale_points number_of_points",
    "first": "first_number start",
    "lowest": "low_label lowest_label left_label min_label",
    "highest": "high_label highest_label right_label max_label",
    "labels": "anchors scale_labels",
    "options": "choices answers response_options",
    "minimum": "min",
    "maximum": "max",
    "step": "",
    "optional": "",
    "demographic": "demographics",
    "right_answer": "correct_answer correct",
}
_STANDARD_NAMES = {
    header: standard for standard, others in _SYNONYMS.items() for header in (standard, *others.split())
}
# These hold the text, or the name if another column holds the text.
_TEXT_OR_NAME = ("question", "item")
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "source", "reference")
_FOR_THE_RESEARCHER = (*_REMARKS, "#", "no", "no.", "nr")
_NUMBERS = ("points", "first", "minimum", "maximum", "step")
_FLAGS = ("reverse", "optional", "demographic")
_YES = (*cells.YES, "y", "x", "ja")
_REVERSED = ("r", "(r)", "reverse", "reversed")
_NO = (*cells.NO, "n", "nein", "")
_PAGE: TypeAdapter[list[Question]] = TypeAdapter(Page)


def read_questionnaire(source: Source, taken: Collection[str] = ()) -> list[Question]:
    """Return the questions of one page, in the table's order, or raise an `InputError`.

    A question without a name gets one that is not among those `taken`.
    """
    table = open_table(
        source, {*_STANDARD_NAMES, *_TEXT_OR_NAME}, MAX_QUESTIONS, "question", typed_by_hand=True
    )
    columns = _columns(table)
    questions: list[Question] = []
    names = _Names(taken)
    for number, row in _rows(table, columns).items():
        try:
            questions.append(row.question(names.take(row, number)))
            # Checked as the page grows, so that a refusal can name its row.
            _PAGE.validate_python(questions)
        except ValidationError as error:
            raise source.error(first_problem(error), number) from error
        except ValueError as error:
            raise source.error(f"{error}.", number) from error
    return questions


class _Names:
    """Gives each question a name that no other question and no scale score has."""

    def __init__(self, taken: Collection[str]) -> None:
        self._taken = {name.casefold() for name in taken}
        self._rows_of_questions: dict[str, int] = {}
        self._scores: set[str] = set()
        self._counts: Counter[str] = Counter()

    def take(self, row: QuestionRow, number: int) -> str:
        name = self._name_of(row)
        if row.score:
            self._scores.add(row.score)
        if name in self._rows_of_questions:
            raise ValueError(f"the name {name} is also that of row {self._rows_of_questions[name]}")
        self._rows_of_questions[name] = number
        if shared := self._scores.intersection(self._rows_of_questions):
            raise ValueError(
                f"{shared.pop()} names both a question and a scale score, which each need a column"
            )
        return name

    def _name_of(self, row: QuestionRow) -> str:
        stem = (row.score or "question")[: MAX_NAME_CHARACTERS - len("_100")].rstrip("_")
        self._counts[stem] += 1
        if "name" not in row.cells:
            while f"{stem}_{self._counts[stem]}".casefold() in self._taken:
                self._counts[stem] += 1
            return f"{stem}_{self._counts[stem]}"
        name = column_name(row.cells["name"])
        # Published scales number their items, and a bare number is a poor column.
        return column_name(f"{stem}_{name}") if name.isdigit() else name


def _columns(table: Table) -> dict[str, str]:
    """The key of each column that is used, by its standard name."""
    filled = [key for key in table.headers if table.peek(key).any()]
    columns: dict[str, str] = {}
    unknown = []
    # Those whose meaning depends on the others come last.
    for key in sorted(filled, key=lambda key: (key in _TEXT_OR_NAME, key == "item")):
        standard = _standard_name(key, has_text="text" in columns)
        if standard in columns:
            both = f"{quoted(table.headers[columns[standard]])} and {quoted(table.headers[key])}"
            raise table.source.error(f"the columns {both} both give a question's {standard}. Keep one.")
        if standard:
            columns[standard] = key
        elif key not in _FOR_THE_RESEARCHER:
            unknown.append(quoted(table.headers[key]))
    if "text" not in columns:
        present = ", ".join(table.headers.values())
        raise table.source.error(f"no column named text holds questions. The header has: {present[:300]}.")
    if unknown:
        # A misspelt "reverse" that was passed over would spoil the scale score.
        known = listed([*_SYNONYMS, "notes"], "or")
        raise table.source.error(f"the column {unknown[0]} is unknown. Delete it, or call it {known}.")
    return columns


def _standard_name(key: str, *, has_text: bool) -> str | None:
    if key in _TEXT_OR_NAME:
        return "name" if has_text else "text"
    return _STANDARD_NAMES.get(key.rstrip("?:"))


def _rows(table: Table, columns: dict[str, str]) -> dict[int, QuestionRow]:
    texts = table.text(columns["text"])
    rows = {int(number): QuestionRow({"text": tidy(text)}) for number, text in texts.items()}
    for standard, key in columns.items():
        if standard != "text":
            for number, value in _filled_cells(table, key, standard).items():
                rows[number].cells[standard] = value
    return rows


def _filled_cells(table: Table, key: str, standard: str) -> dict[int, Any]:
    if standard in _NUMBERS:
        return table.numbers(key, allow_blank=True).dropna().to_dict()
    # "N/A" is a usual label of an answer.
    texts = table.labels(key, allow_blank=True).mask(table.peek(key) == "N/A", "N/A")
    if standard in _FLAGS:
        yes = (*_YES, *_REVERSED) if standard == "reverse" else _YES
        words = texts.str.casefold()
        table.require(key, words.isin([*yes, *_NO]), "must be yes or no")
        return dict.fromkeys(words.index[words.isin(yes)], True)
    return texts[texts != ""].map(tidy).to_dict()
