"""Opening a table none of whose headers is known beforehand.

`read_table` finds the header, the separator and the sheet by the columns that it is told to require. A look
at the first rows tells which to require.
"""

import csv
import io
import zipfile
import zlib
from collections.abc import Collection, Iterable
from contextlib import closing
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.cell.cell import TYPE_ERROR

from explainee.errors import InputError
from explainee.files import Source, Table, column_key, read_table
from explainee.files.table import HEADER_SEARCH_ROWS, SEPARATORS
from explainee.items.values import quoted
from explainee.wording import listed

MAX_TABLE_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_COLUMNS = 250
# Far more than a study takes. A file past these is refused without being read.
MAX_LINES = 200_000
MAX_CELLS = 500_000

_NAMES_OF_A_SURE_HEADER = 3
_OLD_WORKBOOK_START = b"\xd0\xcf\x11\xe0"

Rows = list[list[str]]


def is_workbook(source: Source) -> bool:
    return source.data.startswith((b"PK\x03\x04", _OLD_WORKBOOK_START))


def open_table(source: Source, usual_headers: Collection[str]) -> tuple[Table, list[str]]:
    """The table, and notes on what of the file it leaves out. `usual_headers` are column keys."""
    if len(source.data) > MAX_TABLE_BYTES:
        raise source.error(f"a table can have at most {MAX_TABLE_BYTES // 10**6} MB.")
    if not source.data:
        raise source.error("the file is empty.")
    if source.data.startswith(_OLD_WORKBOOK_START):
        raise source.error("this is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.")
    notes = []
    if is_workbook(source):
        sheets = _first_rows_of_sheets(source)
        chosen = _sheet_with_the_table(source, sheets, usual_headers)
        header = _header_by_names(sheets[chosen], usual_headers)
        notes += [f"The sheet {quoted(name)} is left out." for name in sheets if name != chosen]
    else:
        header = _header_of_text(source, usual_headers)
    _require_few_columns(source, header)
    table = read_table(source, header)
    _require_few_columns(source, table.headers)
    if table.frame.index[0] > 2:
        notes.append(f"The table starts in row {table.frame.index[0]}. Above it, only the header is read.")
    return table, notes


def refuse_repeated_header(table: Table) -> None:
    """Two tables that were pasted together would make a row of the second header."""
    keys = list(table.frame.columns)
    for row, *cells in table.frame.itertuples(name=None):
        if list(map(column_key, cells)) == keys:
            raise table.source.error("this row repeats the header. Delete it.", row)


def _require_few_columns(source: Source, header: Iterable[str]) -> None:
    if len(_keys(header)) > MAX_COLUMNS:
        raise source.error(f"has more than the limit of {MAX_COLUMNS} columns. Delete those you do not need.")


def _keys(row: Iterable[str]) -> list[str]:
    return [key for key in map(column_key, row) if key]


def _header_by_names(rows: Rows, usual_headers: Collection[str]) -> list[str]:
    """The keys of the first row that has the most usual headers. Empty if no row has any."""
    header: list[str] = []
    widest_above = 0
    for keys in map(_keys, rows):
        count = _count_usual(keys, usual_headers)
        # Below a row as wide as itself, a stray "model" or "text" is a value, as in a column of jobs.
        is_data = len(keys) <= widest_above and count < min(len(keys), _NAMES_OF_A_SURE_HEADER)
        if not is_data and count > _count_usual(header, usual_headers):
            header = keys
        widest_above = max(widest_above, len(keys))
    return header


def _count_usual(keys: list[str], usual_headers: Collection[str]) -> int:
    return len({key for key in keys if key in usual_headers})


def _header_of_text(source: Source, usual_headers: Collection[str]) -> list[str]:
    text = source.text()
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise source.error(f"has more than the limit of {MAX_LINES:,} lines.")
    readings = [_first_rows_of_text(text, separator) for separator in SEPARATORS]
    for rows in readings:
        _require_few_columns(source, rows[0] if rows else [])
    named = [_header_by_names(rows, usual_headers) for rows in readings]
    header = max(named, key=lambda keys: _count_usual(keys, usual_headers))
    # By its cells alone, a sentence with many commas looks more like a header than a short header does.
    return header or max(map(_header_by_shape, readings), key=len)


def _first_rows_of_text(text: str, separator: str) -> Rows:
    # Cut as `read_table` cuts it, which also keeps a cell within the limit of Python's reader.
    start = text[:100_000]
    reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
    rows = [row for row in islice(reader, HEADER_SEARCH_ROWS) if any(map(str.strip, row))]
    if len(start) < len(text) and len(rows) > 1:
        rows.pop()  # It may be cut off.
    return rows


def _header_by_shape(rows: Rows) -> list[str]:
    """The keys of the first row that is mostly filled, if all rows below it are as wide."""
    for position, row in enumerate(rows[:-1]):
        keys = _keys(row)
        if len(keys) > max(1, len(row) / 2):
            return keys if all(len(below) == len(row) for below in rows[position:]) else []
    return []


def _first_rows_of_sheets(source: Source) -> dict[str, Rows]:
    """Of each sheet that is not empty, by its name."""
    sheets = {}
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise source.error(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
        with closing(openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                rows = _first_rows_of_sheet(source, sheet)
                if any(rows):
                    sheets[sheet.title] = rows
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, OSError, SyntaxError) as error:
        raise source.error("this is not a readable .xlsx workbook. Save it as .xlsx or CSV.") from error
    return sheets


def _first_rows_of_sheet(source: Source, sheet: Any) -> Rows:
    """Goes through the whole sheet, to refuse one that is too large or has a formula that failed."""
    name = quoted(sheet.title)
    too_large = source.error(
        f"the sheet {name} spans more than the limit of {MAX_CELLS:,} cells. "
        "Copy the table alone into a new workbook."
    )
    if (sheet.max_row or 0) * (sheet.max_column or 0) > MAX_CELLS:
        raise too_large
    # Some programs state too small a size, or none.
    sheet.reset_dimensions()
    rows = []
    width = 1
    for number, row in enumerate(sheet.iter_rows(), start=1):
        width = max(width, len(row))
        if number * width > MAX_CELLS:
            raise too_large
        for cell in row:
            if cell.data_type == TYPE_ERROR and cell.value is not None:
                raise source.error(
                    f"the cell {cell.coordinate} of the sheet {name} holds the error {cell.value}. "
                    "Mend its formula, or empty it."
                )
        if number <= HEADER_SEARCH_ROWS:
            rows.append([str(cell.value) for cell in row if cell.value is not None])
    return rows


def _sheet_with_the_table(source: Source, sheets: dict[str, Rows], usual_headers: Collection[str]) -> str:
    if not sheets:
        raise source.error("the file is empty.")
    counts = {
        name: _count_usual(_header_by_names(rows, usual_headers), usual_headers)
        for name, rows in sheets.items()
    }
    # A sheet of notes may well hold one usual word, but hardly two in a row.
    enough = min(2, max(counts.values()))
    with_a_table = [name for name, count in counts.items() if count >= enough]
    if len(with_a_table) > 1:
        names = listed(map(quoted, with_a_table))
        raise source.error(f"the sheets {names} each hold a table. Save each as a file of its own.")
    return with_a_table[0]
