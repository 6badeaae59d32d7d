"""Numbers and dates in the spellings that spreadsheets write."""

import numpy as np
import pandas as pd

BLANKS = ("", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-")
CURRENCY = "[$€£¥₹]"
YES, NO = ("true", "1", "1.0", "yes", "wahr"), ("false", "0", "0.0", "no", "falsch")

# The typographic minus, the full-width signs of Chinese and Japanese keyboards, and Arabic's decimal mark.
_OTHER_SIGNS = str.maketrans("−－＋％．\N{ARABIC DECIMAL SEPARATOR}", "--+%..")
# Reads as a decimal in one country and as thousands in another.
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_DECIMAL = {
    ",": r"[+-]?(?:\d*|\d{1,3}(?:\.\d{3})+),\d+(?:[eE][+-]?\d+)?%?|[+-]?\d{1,3}(?:\.\d{3}){2,}",
    ".": r"[+-]?(?:\d*|\d{1,3}(?:,\d{3})+)\.\d+(?:[eE][+-]?\d+)?%?|[+-]?\d{1,3}(?:,\d{3}){2,}",
}


def _tidy(values: pd.Series) -> pd.Series:
    return (
        values.str.strip()
        .str.translate(_OTHER_SIGNS)
        .str.replace(r"(?<=\d)[\s'’](?=\d{3}|%)", "", regex=True)
    )


def _evident_mark(values: pd.Series) -> str | None:
    telling = _tidy(values.drop_duplicates())
    telling = telling[~telling.str.fullmatch(_EITHER_WAY) & telling.str.contains(r"[.,]")].head(500)
    counts = {mark: telling.str.fullmatch(pattern).sum() for mark, pattern in _DECIMAL.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def decimal_mark(values: pd.Series, table: pd.DataFrame) -> str | None:
    """The mark that the column shows, else the one its table shows; None if nothing tells."""
    if not values.str.contains(r"[.,]").any():
        return "."
    return _evident_mark(values) or _evident_mark(pd.Series(table.head(500).to_numpy().ravel()))


def to_numbers(values: pd.Series, mark: str) -> pd.Series:
    """Finite floats, with NaN for anything else."""
    codes, distinct = pd.factorize(values)
    text = _tidy(pd.Series(distinct, dtype=object))
    group = "," if mark == "." else r"\."
    grouped = text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:[{mark}]\d*)?")
    text = text.mask(grouped, text.str.replace(group, "", regex=True)).str.replace(mark, ".")
    plain = text.str.removesuffix("%")
    valid = plain.str.fullmatch(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
    # Python's float reads back exactly what was written; pandas' fast parser can be an ulp off.
    numbers = plain.where(valid, "nan").map(float) / np.where(text.str.endswith("%"), 100, 1)
    return pd.Series(numbers.where(np.isfinite(numbers)).to_numpy(dtype=float)[codes], index=values.index)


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
