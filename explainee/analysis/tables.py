"""Opening a table of answers, from a file or from a DataFrame, and reading its labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TypeAlias

import pandas as pd

from explainee.files import Source, Table, column_key, read_table
from explainee.files.cells import BLANKS
from explainee.files.frames import as_source
from explainee.files.marks import MISSING
from explainee.stats.specification import EXCLUSION
from explainee.wording import listed

TableInput: TypeAlias = str | PathLike[str] | Source | pd.DataFrame


@dataclass(frozen=True)
class Categories:
    """What a categorical column of a DataFrame knows beyond its cells."""

    labels: tuple[str, ...]
    ordered: bool


@dataclass(frozen=True)
class AnswerTable(Table):
    categories: Mapping[str, Categories] = field(default_factory=dict)

    def labels(self, column: str, *, allow_blank: bool = False) -> pd.Series:
        return _tidy(super().labels(column, allow_blank=allow_blank))

    def levels(self, column: str) -> pd.Series:
        """Labels, with NaN where one is missing. A DataFrame's category is a label, even if it is "NA"."""
        labels = self.labels(column, allow_blank=True).astype(object)
        return labels.mask(labels.isin([""] if column in self.categories else ("", *MISSING)))

    def is_filled(self, column: str) -> bool:
        return column in self and any(cell.strip().casefold() not in BLANKS for cell in self.frame[column])

    def exclusion_reasons(self) -> pd.Series:
        """Empty for the rows that count."""
        if EXCLUSION not in self:
            return pd.Series("", index=self.frame.index, dtype=object)
        reasons = self.labels(EXCLUSION, allow_blank=True)
        return reasons.mask(reasons.str.casefold().isin(BLANKS), "")


def open_table(given: TableInput, required: Sequence[str]) -> AnswerTable:
    """`required` are the names of columns, in any spelling that `column_key` takes for the same."""
    categories = {}
    if isinstance(given, pd.DataFrame):
        categories = {
            column_key(str(name)): Categories(
                tuple(_tidy(_as_written(dtype.categories))), bool(dtype.ordered)
            )
            for name, dtype in given.dtypes.items()
            if isinstance(dtype, pd.CategoricalDtype)
        }
    table = read_table(as_source(given, "ratings.csv"), required=[column_key(name) for name in required])
    return AnswerTable(table.source, table.frame, table.headers, categories)


def unused_notes(headers: Sequence[str]) -> list[str]:
    return [f"Columns that were not used: {listed(headers)}."] if headers else []


def _as_written(values: pd.Index) -> pd.Series:
    return pd.Series([str(value).strip() for value in values], dtype=object)


def _tidy(labels: pd.Series) -> pd.Series:
    """Labels that look alike are one."""
    return labels.str.normalize("NFC").str.replace("\N{NO-BREAK SPACE}", " ")
