"""A table's cells as texts, labels, numbers and dates."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from explainee.errors import InputError
from explainee.files import cells
from explainee.files.marks import FAILED, MISSING, Quoted, Unknown
from explainee.files.source import Source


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

    def peek(self, column: str) -> pd.Series:
        """For guessing what a column holds. Nothing is refused, since it may turn out not to be used."""
        return self.frame[column].str.strip()

    def text(self, column: str, *, allow_blank: bool = False) -> pd.Series:
        """Tokens and other texts, among which NA is a word."""
        values = self.peek(column)
        faults = ("", *FAILED) if allow_blank else ("", "#N/A", *FAILED)
        for row, cell in self.frame[column][values.isin(faults)].items():
            if isinstance(cell, Unknown):
                raise self.source.error(f"{self.headers[column]} {cell.cause}.", row)
            if cell.strip() and not isinstance(cell, Quoted):
                raise self._fault(
                    column, row, "is a spreadsheet's error. Mend the formula, or retype the cell"
                )
            if not (cell.strip() or allow_blank):
                raise self._fault(column, row, "must not be empty")
        return values

    def labels(self, column: str, *, allow_blank: bool = False) -> pd.Series:
        """Ids and categories, among which NA without quotation marks is a blank."""
        values = self.text(column, allow_blank=allow_blank)
        marked = self.frame[column][values.isin(MISSING)]
        missing = [row for row, cell in marked.items() if not isinstance(cell, Quoted)]
        if missing and not allow_blank:
            rule = "marks a missing value, and must not be empty. If it is a name, put it in quotation marks"
            raise self._fault(column, missing[0], rule)
        values[missing] = ""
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
        values = self.text(column, allow_blank=allow_blank)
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
        words = self.labels(column, allow_blank=True).str.casefold()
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
            raise self._fault(column, int(holds.index[~holds.to_numpy(dtype=bool)][0]), rule)

    def _fault(self, column: str, row: int, rule: str) -> InputError:
        value = self.frame.at[row, column]
        return self.source.error(f"{self.headers[column]} ({value[:40]!r}) {rule}.", row)
