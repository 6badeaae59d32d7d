"""CSV, TSV and .xlsx files as people save them."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike

import pandas as pd

from explainee.errors import InputError
from explainee.files import cells
from explainee.files.output import FORMULA_START
from explainee.files.source import MAX_FILE_BYTES, Source
from explainee.wording import column_key

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50
_ESCAPED = re.compile("'" + FORMULA_START)

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    """Every cell as text. Columns go by their `column_key`; the index is the row in the file."""

    source: Source
    frame: pd.DataFrame
    headers: dict[str, str]
    """Each column's header as the file spells it."""

    def __contains__(self, column: str) -> bool:
        return column in self.frame.columns

    def __len__(self) -> int:
        return len(self.frame)

    def text(self, column: str, *, allow_blank: bool = False) -> pd.Series:
        values = self.frame[column].str.strip()
        if not allow_blank:
            self.require(column, values != "", "must not be empty")
        return values

    def numbers(self, column: str, *, allow_blank: bool = False) -> pd.Series:
        """Floats, whichever decimal mark the file uses. Blanks and NA become NaN where allowed."""
        values = self.text(column, allow_blank=allow_blank)
        mark = cells.decimal_mark(values, self.frame)
        if mark is None:
            self.require(
                column,
                ~values.str.contains(","),
                "could have a decimal comma or a thousands separator. Save it without separators",
            )
        numbers = cells.to_numbers(values, mark or ".")
        blank = values.str.casefold().isin(cells.BLANKS) & allow_blank
        self.require(column, numbers.notna() | blank, "must be a number")
        return numbers

    def amounts(self, column: str, *, allow_blank: bool = False) -> tuple[pd.Series, str]:
        """Numbers that may carry one currency's sign, and that sign."""
        values = self.frame[column]
        found = re.search(cells.CURRENCY, "".join(values))
        if not found:
            return self.numbers(column, allow_blank=allow_blank), ""
        sign, bare = found[0], values.str.replace(found[0], "")
        self.require(column, ~bare.str.contains(cells.CURRENCY), f"is in another currency than {sign}")
        if sign != "€":
            # These are written with a decimal point, so $1,119 needs no other cell to tell.
            bare = bare.str.replace(r"(?<=\d),(?=\d{3}(?!\d))", "", regex=True)
        plain = replace(self, frame=self.frame.assign(**{column: bare}))
        return plain.numbers(column, allow_blank=allow_blank), sign

    def flags(self, column: str) -> pd.Series:
        """1 for yes, 0 for no, and NaN for an empty cell."""
        words = self.text(column, allow_blank=True).str.casefold()
        self.require(column, words.isin([*cells.YES, *cells.NO, ""]), "must be True or False")
        return words.isin(cells.YES).astype(float).mask(words == "")

    def is_simulated(self) -> bool:
        if "simulated" not in self:
            return False
        simulated = self.flags("simulated") == 1
        rule = "differs from the first row. Simulated and real ratings are never analysed together"
        self.require("simulated", simulated == simulated.iloc[0], rule)
        return bool(simulated.iloc[0])

    def dates(self, column: str, *, allow_blank: bool = False) -> pd.Series:
        values = self.text(column, allow_blank=allow_blank)
        if allow_blank:
            values = values[~values.str.casefold().isin(cells.BLANKS)]
        if values.empty:
            return pd.Series(pd.NaT, index=self.frame.index, dtype="datetime64[s]")
        day_first, month_first = (
            cells.to_dates(values, day_first=True),
            cells.to_dates(values, day_first=False),
        )
        if day_first.notna().all() and month_first.notna().all():
            self.require(
                column, day_first == month_first, "could be day or month first. Write it as 2016-07-21"
            )
        dates = max(day_first, month_first, key=lambda reading: reading.notna().sum())
        self.require(column, dates.notna(), "must be a date such as 2016-07-21")
        return dates.reindex(self.frame.index)

    def require(self, column: str, holds: pd.Series, rule: str) -> None:
        """Refuse the file at the first row where `holds` is false."""
        if not holds.all():
            row = int(holds.index[~holds.to_numpy(dtype=bool)][0])
            value = self.frame.at[row, column]
            raise self.source.error(f"{self.headers[column]} ({value[:40]!r}) {rule}.", row)


def read_table(path: str | PathLike[str] | Source, required: Sequence[str] = ()) -> Table:
    """Read the table whose header holds the `required` columns, skipping titles and empty rows."""
    source = Source.open(path)
    rows = (
        _sheet_rows(source, required)
        if source.data.startswith(b"PK\x03\x04")
        else _text_rows(source, required)
    )
    filled = [
        (number, list(map(_unescaped, row))) for number, row in rows if any(cell.strip() for cell in row)
    ]
    if not filled:
        raise source.error("the file is empty.")
    start = _header_position([row for _, row in filled[:HEADER_SEARCH_ROWS]], required)
    (header_number, header), body = filled[start], filled[start + 1 :]
    keys = [column_key(cell) for cell in header]
    if missing := [name for name in required if name not in keys]:
        raise source.error(
            f"no column named {', '.join(missing)}. The header has: {', '.join(header)[:300]}."
        )
    if repeated := [key for key, count in Counter(keys).items() if key and count > 1]:
        raise source.error(f"two columns are named {repeated[0]}.", header_number)
    if not body:
        raise source.error("there are no rows below the header.")
    width = len(header)
    for number, row in body:
        if any(cell.strip() for cell in row[width:]):
            raise source.error("more cells than the header has. Put text with separators in quotes.", number)
    frame = pd.DataFrame(
        [row[:width] + [""] * (width - len(row)) for _, row in body],
        index=[number for number, _ in body],
        columns=keys,
        dtype=object,
    ).drop(columns="", errors="ignore")
    return Table(source, frame, {key: name.strip() for key, name in zip(keys, header, strict=True) if key})


def _unescaped(cell: str) -> str:
    """Without the apostrophe that our own files put before what a spreadsheet would take for a formula."""
    return cell[1:] if _ESCAPED.match(cell) else cell


def _fit(row: list[str], required: Sequence[str]) -> int:
    """How much a row looks like the header."""
    keys = {column_key(cell) for cell in row} - {""}
    return len(keys & set(required)) if required else len(keys)


def _header_position(rows: list[list[str]], required: Sequence[str]) -> int:
    fits = [_fit(row, required) for row in rows]
    if required:
        return fits.index(max(fits))
    # Without known names, the header is the first row about as full as the data; titles are short.
    return next(position for position, fit in enumerate(fits) if fit > max(fits) / 2)


def _text_rows(source: Source, required: Sequence[str]) -> Rows:
    text = source.text()

    def likeness(separator: str) -> tuple[int, int]:
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)
        rows = list(islice(reader, HEADER_SEARCH_ROWS))
        # Only rows of names count: decimal commas would make a row of numbers look well split.
        fits = [_fit([cell for cell in row if re.search(r"[^\W\d]", cell)], required) for row in rows]
        if not fits:
            return 0, 0
        # A header of one column fits every separator: take one that splits no row into more cells.
        header = rows[fits.index(max(fits))]
        return max(fits), -sum(len(row) > len(header) for row in rows)

    reader = csv.reader(io.StringIO(text, newline=""), delimiter=max(SEPARATORS, key=likeness), strict=True)
    number = 1
    try:
        for row in reader:
            yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise source.error(f"a quotation mark is misplaced or never closed ({error}).", number) from error


def _sheet_rows(source: Source, required: Sequence[str]) -> Rows:
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_FILE_BYTES:
            raise source.error(f"unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB.")
        sheets = pd.read_excel(
            io.BytesIO(source.data),
            sheet_name=None,
            header=None,
            dtype=str,
            na_filter=False,
            engine="openpyxl",
        )
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise source.error("this is not a readable .xlsx workbook. Save it as .xlsx or CSV.") from error
    best = max(
        (sheet.to_numpy().tolist() for sheet in sheets.values()),
        key=lambda rows: max((_fit(row, required) for row in rows[:HEADER_SEARCH_ROWS]), default=0),
    )
    return enumerate(best, start=1)
