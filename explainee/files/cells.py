"""Numbers and dates in the spellings that spreadsheets write."""

import re
from itertools import filterfalse, islice

import numpy as np
import pandas as pd

BLANKS = ("", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-")
CURRENCY = "[$€£¥₹]"
YES, NO = ("true", "1", "1.0", "yes", "wahr"), ("false", "0", "0.0", "no", "falsch")

# The typographic minus, the full-width signs of Chinese and Japanese keyboards, and Arabic's decimal mark.
_OTHER_SIGNS = str.maketrans("−－＋％．\N{ARABIC DECIMAL SEPARATOR}", "--+%..")
# Reads as a decimal in one country and as thousands in another.
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL = {
    ",": re.compile(r"[+-]?(?:\d*|\d{1,3}(?:\.\d{3})+),\d+(?:[eE][+-]?\d+)?%?|[+-]?\d{1,3}(?:\.\d{3}){2,}"),
    ".": re.compile(r"[+-]?(?:\d*|\d{1,3}(?:,\d{3})+)\.\d+(?:[eE][+-]?\d+)?%?|[+-]?\d{1,3}(?:,\d{3}){2,}"),
}
_THOUSANDS_SEPARATOR = {".": ",", ",": "."}
_WITH_THOUSANDS = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{separator}]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, separator in _THOUSANDS_SEPARATOR.items()
}
_GAP = re.compile(r"(?<=\d)[\s'’](?=\d{3}|%)")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")


def _tidy(cell: str) -> str:
    return _GAP.sub("", cell.strip().translate(_OTHER_SIGNS))


def _evident_mark(cells: np.ndarray) -> str | None:
    with_mark = (cell for cell in map(_tidy, pd.unique(cells)) if "." in cell or "," in cell)
    telling = list(islice(filterfalse(_EITHER_WAY.fullmatch, with_mark), 500))
    counts = {mark: len(list(filter(pattern.fullmatch, telling))) for mark, pattern in _DECIMAL.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def decimal_mark(values: pd.Series, table: pd.DataFrame) -> str | None:
    """The mark that the column shows, else the one its table shows; None if nothing tells."""
    cells = values.to_numpy()
    if not any("." in cell or "," in cell for cell in cells):
        return "."
    return _evident_mark(cells) or _evident_mark(table.head(500).to_numpy().ravel())


def to_numbers(values: pd.Series, mark: str) -> pd.Series:
    """Finite floats, with NaN for anything else."""
    codes, distinct = pd.factorize(values.to_numpy())
    numbers = np.array([_number(cell, mark) for cell in distinct], dtype=float)
    return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan)[codes], index=values.index)


def _number(cell: str, mark: str) -> float:
    # Most cells need no tidying.
    if mark == "." and _PLAIN_NUMBER.fullmatch(cell):
        return float(cell)
    text = _tidy(cell)
    if _WITH_THOUSANDS[mark].fullmatch(text):
        text = text.replace(_THOUSANDS_SEPARATOR[mark], "")
    plain = text.replace(mark, ".").removesuffix("%")
    if not _PLAIN_NUMBER.fullmatch(plain):
        return np.nan
    # Python's float reads back exactly what was written; pandas' fast parser can be an ulp off.
    return float(plain) / (100 if text.endswith("%") else 1)


def to_dates(values: pd.Series, *, day_first: bool) -> pd.Series:
    """Dates under one reading of 01/02/2016, with NaT where that reading is impossible."""
    codes, distinct = pd.factorize(values)
    text = pd.Series(distinct, dtype=object)
    parts = text.str.extract(r"^(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d\d)\b")
    # Dotted dates are day first wherever they are written.
    leads_with_day = (parts[1] == ".") | day_first
    year = parts[3].map(lambda digits: digits if len(digits) == 4 else "20" + digits, na_action="ignore")
    month, day = parts[2].where(leads_with_day, parts[0]), parts[0].where(leads_with_day, parts[2])
    spelled = [
        original if pd.isna(y) else f"{y}-{m}-{d}"
        for original, y, m, d in zip(text, year, month, day, strict=True)
    ]
    possible = ~(pd.to_numeric(month) > 12)
    zoneless = pd.Series(spelled).str.replace(r"(?<=:\d\d)(?:Z|[+-]\d\d:?\d\d)$", "", regex=True)
    dates = pd.to_datetime(zoneless.where(possible), format="mixed", errors="coerce").dt.normalize()
    return pd.Series(dates.to_numpy()[codes], index=values.index)
