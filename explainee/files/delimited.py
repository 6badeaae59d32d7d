"""The rows of a CSV or TSV file: its separator, and what its quotation marks mean."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from explainee.files import counting, header
from explainee.files.header import HEADER_SEARCH_ROWS, Cells, Row, is_filled
from explainee.files.marks import MARKS, Quoted
from explainee.files.source import Source
from explainee.files.wanted import MAX_ROWS, Wanted

SEPARATORS = ",;\t|"
# Also within the longest cell that Python's reader takes.
_START_CHARACTERS = 100_000
_QUOTED_MARK = f'"({"|".join(map(re.escape, sorted(MARKS)))})"'


def delimited_rows(source: Source, wanted: Wanted) -> tuple[list[Row], Collection[str]]:
    """The filled rows, and the keys by which their header is known."""
    if max(source.data.count(b"\n"), source.data.count(b"\r")) > MAX_ROWS:
        raise source.error(f"has more than the limit of {MAX_ROWS:,} lines.")
    start = source.text()[:_START_CHARACTERS]
    readings = {separator: _first_rows(start, separator) for separator in SEPARATORS}
    keys = wanted.required or _likely_header(readings.values(), wanted.usual)
    separator = max(SEPARATORS, key=lambda each: _likeness(readings[each], keys))
    text = _Text(source, separator, wanted)
    counting.refuse_many_cells(source, text.lines(), separator)
    if groups := wanted.limits.groups:
        counting.refuse_large_groups(source, text.lines(), separator, keys, groups)
    return text.rows(), keys


def _first_rows(start: str, separator: str) -> list[Cells]:
    reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
    rows = list(islice(filter(is_filled, reader), HEADER_SEARCH_ROWS))
    if len(start) == _START_CHARACTERS and len(rows) > 1:
        rows.pop()  # It may be cut off.
    return rows


def _likely_header(readings: Collection[list[Cells]], usual: Collection[str]) -> list[str]:
    if not usual:
        return []
    named = [header.header_by_names(rows, usual) for rows in readings]
    best = max(named, key=lambda keys: header.count_usual(keys, usual))
    # By its cells alone, a sentence with many commas looks more like a header than a short header does.
    return best or max(map(header.header_by_shape, readings), key=len)


def _likeness(rows: list[Cells], keys: Collection[str]) -> tuple[int, int]:
    # Only rows of names count: decimal commas would make a row of numbers look well split.
    fits = [header.fit([cell for cell in row if re.search(r"[^\W\d]", cell)], keys) for row in rows]
    if not fits:
        return 0, 0
    # A header of one column fits every separator: take one that splits no row into more cells.
    width = len(rows[fits.index(max(fits))])
    return max(fits), -sum(len(row) > width for row in rows)


class _Misquoted(Exception):
    def __init__(self, row: int, cause: csv.Error) -> None:
        self.row = row
        self.cause = cause


class _Text:
    """CSV puts quotation marks around a cell. A script that only joins its cells leaves them as text."""

    def __init__(self, source: Source, separator: str, wanted: Wanted) -> None:
        self.source = source
        self.separator = separator
        self.limits = wanted.limits
        self.last_lines: dict[int, int] = {}
        """Of the rows that go on over several lines, by their first."""

    def rows(self) -> list[Row]:
        try:
            rows = self._quoted(self.lines())
        except _Misquoted as fault:
            return self._despite(fault)
        if not self.last_lines:
            return rows
        checked = self._unless_swallowed(rows)
        return list(self._numbered_as_in_a_spreadsheet(rows)) if checked is rows else checked

    def _numbered_as_in_a_spreadsheet(self, rows: list[Row]) -> Iterator[Row]:
        """A row counts once, however many lines its cells have."""
        further_lines = 0
        for line, cells in rows:
            yield line - further_lines, cells
            further_lines += self.last_lines.get(line, line) - line

    def lines(self) -> Iterator[str]:
        most = self.limits.columns
        for number, line in enumerate(self.source.lines(newline=""), start=1):
            # Counted first, since splitting such a line would fill the memory.
            if len(line) > _START_CHARACTERS and line.count(self.separator) > max(most, _START_CHARACTERS):
                raise self.source.error(f"has more than the limit of {most:,} columns.", number)
            yield line

    def _quoted(self, lines: Iterable[str]) -> list[Row]:
        has_marks = re.search(_QUOTED_MARK, self.source.text())
        if has_marks:
            # Python's reader does not tell which cells were quoted. No text file has a null character.
            inside = f"[^{self.separator}\\r\\n]"
            whole_cell = re.compile(f"(?<!{inside}){_QUOTED_MARK}(?!{inside})")
            lines = (whole_cell.sub("\0\\1", line) for line in lines)
        rows = list(islice(self._parsed(lines), self.limits.rows_to_read))
        for _, cells in rows if has_marks else ():
            cells[:] = [Quoted(cell[1:]) if cell.startswith("\0") else cell for cell in cells]
        return rows

    def _parsed(self, lines: Iterable[str]) -> Iterator[Row]:
        reader = csv.reader(lines, delimiter=self.separator, strict=True)
        number = 1
        try:
            for cells in reader:
                if reader.line_num > number:
                    self.last_lines[number] = reader.line_num
                if is_filled(cells):
                    yield number, cells
                number = reader.line_num + 1
        except csv.Error as error:
            raise _Misquoted(number, error) from error

    def _literal(self) -> Iterator[Row]:
        for number, line in enumerate(self.lines(), start=1):
            if is_filled(cells := line.rstrip("\r\n").split(self.separator)):
                yield number, cells

    def _despite(self, fault: _Misquoted) -> list[Row]:
        if "field limit" in str(fault.cause):
            raise self.source.error(
                f"a cell is longer than the limit of {csv.field_size_limit():,} characters, or a quotation "
                "mark is never closed.",
                fault.row,
            )
        if '\\"' in self.source.text():
            try:
                # As R's write.table has a quotation mark within a cell.
                return self._quoted(line.replace('\\"', '""') for line in self.lines())
            except _Misquoted:
                pass
        if rows := self._with_marks_as_text(fault.row):
            return rows
        raise self.source.error(
            "a quotation mark is misplaced or never closed. If it belongs to the text, write it twice and "
            "put the cell in quotation marks, or save the table as .xlsx.",
            fault.row,
        )

    def _with_marks_as_text(self, first_row: int) -> list[Row]:
        """Empty if any cell looks as though its quotation marks were meant as CSV's."""
        rows = list(islice(self._literal(), self.limits.rows_to_read))
        if any(_looks_quoted(cell) for _, cells in rows for cell in cells):
            return []
        self.source.note(f"Quotation marks are read as part of the text, as in row {first_row}.")
        return rows

    def _unless_swallowed(self, rows: list[Row]) -> list[Row]:
        """Two stray quotation marks make one cell of all the rows between them."""
        first, last = next(iter(self.last_lines.items()))
        above = [cells for number, cells in rows if number < first]
        width = len(above[-1]) if above else 0
        if width == 1 == len(rows[-1][1]):
            self.source.note(f"Rows {first} to {last} are read as one, since quotation marks enclose them.")
            return rows
        if self._shows_quoting(rows):
            return rows
        spanned = [cells for number, cells in islice(self._literal(), last) if first <= number <= last]
        whole = [cells for cells in spanned if len(cells) == width]
        are_alike = len(whole) == len(spanned) > 1 and _are_alike(whole)
        # No text has tabs in just the places where two rows would.
        if not (are_alike or (self.separator == "\t" and len(whole) > 1)):
            return rows
        if are_alike and '"' in spanned[0] and (literal := self._with_marks_as_text(first)):
            return literal
        raise self.source.error(
            f"either the quotation marks belong to the text and this begins {len(spanned)} rows, or they "
            f"enclose one cell that goes on to row {last}. Save the table as .xlsx, or with every text in "
            "quotation marks.",
            first,
        )

    def _shows_quoting(self, rows: list[Row]) -> bool:
        """Whether its writer quotes cells: the header's, or one with a separator in a row of one line."""
        plain_rows = (cells for number, cells in rows if number not in self.last_lines)
        has_quoted_header = next(self.lines()).startswith('"')
        return has_quoted_header or any(self.separator in cell for cells in plain_rows for cell in cells)


def _looks_quoted(cell: str) -> bool:
    """'"Amazing" is the word' does not, nor does a quotation mark by itself."""
    cell = cell.strip()
    return len(cell) > 1 and cell[0] == '"' and (cell[-1] == '"' or cell.count('"') % 2 == 1)


def _are_alike(rows: list[Cells]) -> bool:
    """Whether some column without quotation marks holds one kind of value, as in real rows."""
    plain_columns = (column for column in zip(*rows, strict=True) if '"' not in "".join(column))
    kinds = (set(map(_kind, column)) for column in plain_columns)
    return any(len(found) == 1 and found != {"empty"} for found in kinds)


def _kind(cell: str) -> str:
    if not (words := cell.split()):
        return "empty"
    if len(words) > 1:
        return "words"
    return "code" if re.search(r"\d", cell) else "word"
