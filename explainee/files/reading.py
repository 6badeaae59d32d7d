"""CSV, TSV and .xlsx files as people save them. What is left out is noted, and what is unclear refused."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from os import PathLike

import pandas as pd

from explainee.files import stray_rows
from explainee.files.delimited import delimited_rows
from explainee.files.header import HEADER_SEARCH_ROWS, Cells, Row, header_position
from explainee.files.marks import BEYOND_THE_ROW
from explainee.files.output import is_escaped, unescaped
from explainee.files.source import Source
from explainee.files.table import Table
from explainee.files.wanted import MAX_CELLS, Limits, Wanted
from explainee.files.workbook import is_workbook, workbook_rows
from explainee.wording import column_key, counted

_BARE_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]|inf))")
USUAL_LIMITS = Limits()


def read_table(
    path: str | PathLike[str] | Source,
    required: Sequence[str] = (),
    *,
    usual: Collection[str] = (),
    limits: Limits = USUAL_LIMITS,
    typed_by_hand: bool = False,
    may_be_ours: bool = True,
) -> Table:
    """Read a file's one table, below any titles and without empty rows.

    Args:
        required: The keys of the columns that it must have. They show the header, separator and sheet.
        usual: Where none is required, the keys that such a table tends to have.
        limits: How large it may be.
        typed_by_hand: Whether it is a list, whose rows may end early and are never totals.
        may_be_ours: Whether Explainee writes such tables too, with an apostrophe before a formula's sign.
    """
    source = Source.open(path, limits.bytes)
    has_sheets = is_workbook(source)
    rows, keys = (workbook_rows if has_sheets else delimited_rows)(source, Wanted(required, usual, limits))
    if not rows:
        raise source.error("the file is empty.")
    if len(rows) > 1 and rows[0][1][0].startswith("```") and rows[-1][1] == ["```"]:
        rows.pop()  # The table was copied from Markdown with its fence.
    if may_be_ours and (has_sheets or b"'" in source.data):
        _unescape(rows)
    start = header_position([cells for _, cells in rows[:HEADER_SEARCH_ROWS]], keys)
    header = rows[start][1]
    _check_header(source, rows[start], required, limits)
    body = stray_rows.without_qualtrics_headers(source, rows[start + 1 :])
    _check_size(source, len(body), len(header), limits)
    if start:
        # Titles are too usual for a warning.
        source.note(f"The table starts in row {body[0][0]}. Above it, only the header is read.", warn=False)
    stray_rows.refuse_repeated_header(source, header, body)
    may_end_early = has_sheets or typed_by_hand
    if not may_end_early:
        _refuse_cut_off(source, len(header), body)
    frame = _frame(source, header, body, "" if may_end_early else BEYOND_THE_ROW)
    if not typed_by_hand:
        stray_rows.refuse_totals(source, frame)
    headers = {column_key(name): name.strip() for name in header if column_key(name)}
    size = f"{counted(len(frame), 'row')} of {counted(len(headers), 'column')}"
    source.understood.show(size, headers.values(), (cells for _, cells in frame.iterrows()))
    return Table(source, frame, headers)


def _unescape(rows: list[Row]) -> None:
    """Drop the apostrophes that `csv_lines` adds. A file that lacks one anywhere is not of its making."""
    escaped = [cells for _, cells in rows if any(map(is_escaped, cells))]
    if escaped and not any(any(map(_BARE_FORMULA.match, cells)) for _, cells in rows):
        for cells in escaped:
            cells[:] = map(unescaped, cells)


def _check_header(source: Source, header: Row, required: Sequence[str], limits: Limits) -> None:
    number, names = header
    keys = Counter(filter(None, map(column_key, names)))
    if len(keys) > limits.columns:
        raise source.error(
            f"has more than the limit of {limits.columns:,} columns. Delete those you do not need."
        )
    if missing := [name for name in required if name not in keys]:
        raise source.error(f"no column named {', '.join(missing)}. The header has: {', '.join(names)[:300]}.")
    if not keys:
        raise source.error("the header has no names.", number)
    if repeated := [key for key, count in keys.items() if count > 1]:
        raise source.error(f"two columns are named {repeated[0]}.", number)


def _check_size(source: Source, rows: int, columns: int, limits: Limits) -> None:
    if not rows:
        raise source.error("there are no rows below the header.")
    if rows > limits.rows:
        raise source.error(f"has more than the limit of {counted(limits.rows, limits.row_noun)}.")
    if rows * columns > MAX_CELLS:
        raise source.error(f"has more than the limit of {MAX_CELLS:,} cells.")


def _refuse_cut_off(source: Source, width: int, body: list[Row]) -> None:
    number, last = body[-1]
    is_alone_short = len(last) < width and all(len(cells) >= width for _, cells in body[:-1])
    if is_alone_short and not source.text().endswith(("\n", "\r")):
        raise source.error(
            f"the file ends after {len(last)} of this row's {width} cells. Either it was cut off, or the "
            "others are meant as empty: then add their separators.",
            number,
        )


def _frame(source: Source, header: Cells, body: list[Row], padding: str) -> pd.DataFrame:
    width = len(header)
    for number, cells in body:
        if len(cells) == width:
            continue
        if any(map(str.strip, cells[width:])):
            raise source.error(
                "more cells than the header has. Give each column a header, and put text with separators "
                "in quotes.",
                number,
            )
        cells[:] = cells[:width] + [padding] * (width - len(cells))
    keys = list(map(column_key, header))
    # R and pandas write their row numbers first, without a header.
    for position in (at for at in range(1, width) if not keys[at]):
        if filled := next((number for number, cells in body if cells[position].strip()), None):
            source.note(f"Column {position + 1} has no header and is left out, though row {filled} fills it.")
    numbers = [number for number, _ in body]
    frame = pd.DataFrame([cells for _, cells in body], index=numbers, columns=keys, dtype=object)
    return frame.drop(columns="", errors="ignore")
