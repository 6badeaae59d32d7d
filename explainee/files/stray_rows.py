"""Rows below the header that are no data: further headers, and totals."""

import pandas as pd

from explainee.files import cells
from explainee.files.header import Cells, Row
from explainee.files.source import Source
from explainee.wording import column_key

MEANS = ("mean", "average", "mittelwert", "durchschnitt")
SUMS = ("total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "insgesamt", "gesamtergebnis")
LAST_ROWS_SUSPECTED = 3
_COLUMNS_ADDED_UP = 20


def without_qualtrics_headers(source: Source, body: list[Row]) -> list[Row]:
    """Qualtrics writes each question's text below the header, and in a CSV file its ids below that."""
    if len(body) > 1 and any(cell.startswith('{"ImportId":') for cell in body[1][1][:2]):
        source.note(f"Rows {body[0][0]} and {body[1][0]} are left out: they are Qualtrics' further headers.")
        return body[2:]
    first = set(body[0][1]) if body else set()
    has_its_words = "Response ID" in first or {"Start Date", "End Date"} <= first
    if has_its_words and not any(map(str.isdecimal, first)):
        source.note(f"Row {body[0][0]} is left out: it is Qualtrics' second header.")
        return body[1:]
    return body


def refuse_repeated_header(source: Source, header: Cells, body: list[Row]) -> None:
    """Two tables that were pasted together would make a row of the second header."""
    keys = list(map(column_key, header))
    position = max(at for at, key in enumerate(keys) if key)
    column = {row[position] for _, row in body if len(row) > position}
    # A quick first test, since working out a key is slow.
    start = keys[position].partition("_")[0]
    suspects = {cell for cell in column if start in cell.casefold() and column_key(cell) == keys[position]}
    for number, row in body if suspects else ():
        is_suspect = len(row) > position and row[position] in suspects
        if is_suspect and list(map(column_key, row[: position + 1])) == keys[: position + 1]:
            raise source.error("this row repeats the header. Delete it.", number)


def may_label_a_total(cell: str) -> bool:
    return _label(cell) in ("", *SUMS, *MEANS)


def refuse_totals(source: Source, frame: pd.DataFrame) -> None:
    """A word alone proves nothing, since "total" is also a token and "average" a rating."""
    first = frame.iloc[:, 0]
    for position, label in first.reset_index(drop=True).drop_duplicates().iloc[1:].items():
        is_last = position >= len(frame) - LAST_ROWS_SUSPECTED
        if may_label_a_total(label) and _is_total(frame.iloc[position], frame.iloc[:position], is_last):
            raise source.error(
                "this row is either a total of those above or a case of its own. Delete it if it is a "
                "total, and otherwise give it another value in the first column.",
                int(frame.index[position]),
            )


def _label(cell: str) -> str:
    return cell.strip(' \t":').casefold()


def _is_total(row: pd.Series, above: pd.DataFrame, is_last: bool) -> bool:
    label = _label(row.iloc[0])
    if len(row) == 1 or (numbers := _numbers(row.iloc[1:]).dropna().head(_COLUMNS_ADDED_UP)).empty:
        return False
    matches = 0
    for column, number in numbers.items():
        values = _numbers(above[column]).dropna()
        result = values.mean() if label in MEANS else values.sum()
        matches += values.nunique() > 1 and abs(result - number) <= abs(number) / 1000
    if not (label and is_last):
        return matches == len(numbers) > 1
    is_blank_here_alone = (row == "") & (above != "").all()
    return matches > 0 or bool(is_blank_here_alone.any())


def _numbers(values: pd.Series) -> pd.Series:
    bare = values.str.replace(cells.CURRENCY, "", regex=True)
    return cells.to_numbers(bare, cells.decimal_mark(bare, bare.to_frame()) or ".")
