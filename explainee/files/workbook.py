"""The rows of an .xlsx workbook's one table."""

import io
import zipfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from itertools import islice
from typing import Any

from explainee.errors import InputError
from explainee.files import header
from explainee.files.header import HEADER_SEARCH_ROWS, Cells, Row
from explainee.files.marks import UNCALCULATED
from explainee.files.source import MAX_FILE_BYTES, Source
from explainee.files.wanted import Wanted
from explainee.wording import listed

# A sheet's XML takes about this many times the bytes of the same table as CSV.
UNPACKED_PER_BYTE = 5
MAX_SHEET_CELLS = 25_000_000
# Excel's own.
MAX_SHEET_ROWS = 2**20
_OLD_WORKBOOK_START = b"\xd0\xcf\x11\xe0"


def is_workbook(source: Source) -> bool:
    return source.data.startswith((b"PK\x03\x04", _OLD_WORKBOOK_START))


def workbook_rows(source: Source, wanted: Wanted) -> tuple[list[Row], Collection[str]]:
    """The filled rows, and the keys by which their header is known."""
    if source.data.startswith(_OLD_WORKBOOK_START):
        raise source.error("this is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.")
    try:
        _require_small_enough(source, min(MAX_FILE_BYTES, UNPACKED_PER_BYTE * wanted.limits.bytes))
        with ExitStack() as books:
            return _table(source, _sheets(source, books), wanted)
    except InputError:
        raise
    except Exception as error:
        # For a damaged file, openpyxl raises nearly every kind of exception.
        raise source.error("this is not a readable .xlsx workbook. Save it as .xlsx or CSV.") from error


def _require_small_enough(source: Source, limit: int) -> None:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise source.error(f"unpacks to more than the limit of {limit // 10**6} MB.")


def _sheets(source: Source, books: ExitStack) -> dict[str, Iterator[Row]]:
    import openpyxl

    def opened(*, data_only: bool) -> Any:
        book = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=data_only)
        return books.enter_context(closing(book))

    def formulas(title: str) -> Iterator[tuple[Any, ...]]:
        yield from _all_rows(opened(data_only=False)[title])

    sheets = opened(data_only=True).worksheets
    return {sheet.title: _filled_rows(source, sheet, formulas(sheet.title)) for sheet in sheets}


def _table(
    source: Source, sheets: dict[str, Iterator[Row]], wanted: Wanted
) -> tuple[list[Row], Collection[str]]:
    heads = {title: list(islice(rows, HEADER_SEARCH_ROWS)) for title, rows in sheets.items()}
    filled = {title: [cells for _, cells in rows] for title, rows in heads.items() if rows}
    if not filled:
        return [], ()
    title = _named(source, filled) if source.sheet else _with_the_table(source, filled, wanted)
    rows = heads[title] + list(islice(sheets[title], wanted.limits.rows_to_read))
    return rows, wanted.required or header.header_by_names(filled[title], wanted.usual)


def _named(source: Source, titles: Collection[str]) -> str:
    for title in titles:
        if title.strip().casefold() == source.sheet.strip().casefold():
            return title
    raise source.error(f"no filled sheet has that name. There is {listed(map(repr, titles))}.")


def _with_the_table(source: Source, sheets: dict[str, list[Cells]], wanted: Wanted) -> str:
    def known_names(rows: list[Cells]) -> int:
        if wanted.required:
            return max(header.fit(cells, wanted.required) for cells in rows)
        return header.count_usual(header.header_by_names(rows, wanted.usual), wanted.usual)

    counts = {title: known_names(rows) for title, rows in sheets.items()}
    most = max(counts.values())
    # A sheet of notes may well hold one usual word, but hardly two in a row.
    enough = most if wanted.required else min(2, most)
    chosen, *others = (title for title, count in counts.items() if count >= enough)
    if others and most >= len(set(wanted.required)):
        raise source.error(
            f"the sheets {listed(map(repr, [chosen, *others]))} each hold a table. Name one in the form, or "
            f"after the file's name, as in {source.name}#{others[0]}. To use all, copy them into one."
        )
    for title in sheets:
        if title != chosen:
            source.note(f"The sheet {title!r} is left out.")
    return chosen


def _all_rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    # A sheet's stated size can be far too small, or reach its last cell.
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _filled_rows(source: Source, sheet: Any, formulas: Iterator[tuple[Any, ...]]) -> Iterator[Row]:
    """`formulas` are the same rows without their results. They are read only as far as they are needed."""
    from openpyxl.cell.read_only import EMPTY_CELL

    spanned = formulas_read = 0
    for number, row in enumerate(_all_rows(sheet), start=1):
        spanned += len(row)
        if spanned > MAX_SHEET_CELLS or number > MAX_SHEET_ROWS:
            raise source.error(
                f"the sheet {sheet.title!r} spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
                "Copy the table alone into a new workbook."
            )
        present = [(position, cell) for position, cell in enumerate(row) if cell is not EMPTY_CELL]
        texts = {position: _text(cell.value) for position, cell in present if cell.value is not None}
        # A formula that gave an empty text has another type.
        if doubtful := [at for at, cell in present if cell.value is None and cell.data_type == "n"]:
            written = next(islice(formulas, number - formulas_read - 1, None))
            formulas_read = number
            texts |= {at: UNCALCULATED for at in doubtful if written[at].data_type == "f"}
        if filled := [at for at, text in texts.items() if text.strip() or text is UNCALCULATED]:
            yield number, [texts.get(position, "") for position in range(max(filled) + 1)]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # Excel's way to write a carriage return.
    return str(value).replace("_x000D_", "\r")
