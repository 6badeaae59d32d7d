"""What each column of a training table is taken for, and its cells read as that."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from explainee.errors import InputError
from explainee.files import Table
from explainee.files.cells import CURRENCY
from explainee.narrative.classifiers.instances import is_named_as_id, level_key
from explainee.narrative.classifiers.model_file import MAX_MAGNITUDE
from explainee.narrative.names import is_coded, is_postcode
from explainee.narrative.profiles import EPOCH, Profile, kind_of

Use = Literal["id", "number", "money", "date", "category", "left out"]
USES: tuple[Use, ...] = get_args(Use)

MAX_LEVELS = 30
MAX_LEVEL_CHARACTERS = 80
MIN_ROWS_TO_SPOT_AN_ID = 30
MOSTLY = 0.8
"""A column that is mostly of one kind is of that kind, and a slip in it is reported by its row."""

_NUMBER = r"[+\-−]?[.,]?\d[\d.,'’\s]*(?:[eE][+-]?\d+)?"
_PATTERNS: dict[Use, str] = {
    "date": r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{4}|\d\d)"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4})(?:[ T]\d\d?:\d\d.*)?",
    "money": rf"[+\-−]?{CURRENCY}\s*{_NUMBER}|{_NUMBER}\s*{CURRENCY}",
    "number": rf"{_NUMBER}%?",
}


@dataclass(frozen=True)
class Column:
    header: str
    use: Use
    reason: str = ""
    """Why it is no feature."""
    values: pd.Series | None = None
    """For a feature: text for categories, else numbers. A date is its days since 1970."""
    profile: Profile | None = None
    """Only the kind and the currency."""


def read_column(table: Table, key: str, use: Use | None, training_rows: pd.Series) -> Column:
    """`use` is the researcher's choice. Without one it is guessed."""
    header, text = table.headers[key], table.peek(key)
    if use in ("id", "left out"):
        return Column(header, use, "you chose so")
    if use is None and is_named_as_id(header):
        return Column(header, "id", "it looks like an identifier")
    try:
        column = _read(table, key, use or _guess(header, text))
    except InputError as error:
        if use or _guess(header, text) != "date":
            raise
        return Column(header, "left out", f"its dates cannot be read ({str(error).rstrip('.')})")
    assert column.values is not None
    known = column.values[column.values.notna() & (column.values != "")]
    if known[training_rows[known.index]].nunique() < 2:
        return Column(header, "left out", "it never varies")
    if use is None and _holds_ids(known, column.use):
        return Column(header, "id", "it looks like an identifier")
    if column.use == "category" and (
        known.nunique() > MAX_LEVELS or known.str.len().max() > MAX_LEVEL_CHARACTERS
    ):
        return Column(header, "left out", f"it holds long texts or more than {MAX_LEVELS} different ones")
    return column


def may_hold_ids(values: pd.Series) -> bool:
    """Long whole numbers, all of one length and nearly all different. An income can be that too."""
    known = values.dropna()
    if not pd.api.types.is_numeric_dtype(known) or not _are_serial_numbers(known):
        return False
    return bool(known.min() >= 10_000 and np.floor(np.log10(known)).nunique() == 1)


def one_spelling(text: pd.Series) -> pd.Series:
    keys = level_key(text)
    return text.groupby(keys).transform("first").mask(keys == "", "").astype(object)


def _guess(header: str, text: pd.Series) -> Use:
    levels = level_key(text)
    filled = text[levels != ""]
    is_few_codes = is_coded(header) and filled.str.fullmatch(r"\d+").all() and filled.nunique() <= MAX_LEVELS
    if set(levels) <= {"yes", "no", ""} or is_postcode(header) or is_few_codes:
        return "category"
    return next(
        (use for use, pattern in _PATTERNS.items() if filled.str.fullmatch(pattern).mean() > MOSTLY),
        "category",
    )


def _read(table: Table, key: str, use: Use) -> Column:
    column, text = Column(table.headers[key], use), table.text(key, allow_blank=True)
    if use == "category":
        levels = level_key(text)
        # A 0 or a 1 under 'sex' is a code, not a no or a yes.
        is_code = is_coded(column.header) and not text[levels != ""].str.isalpha().any()
        if set(levels) <= {"yes", "no", ""} and not is_code:
            return replace(column, values=levels.astype(object), profile=Profile(kind="yes/no"))
        return replace(column, values=one_spelling(text), profile=Profile(kind="category"))
    if use == "date":
        days = (table.dates(key, allow_blank=True) - EPOCH).dt.days.astype(float)
        return replace(column, values=days, profile=Profile(kind="date"))
    # A column of money that the researcher calls a number loses only its sign in the texts.
    numbers, currency = table.amounts(key, allow_blank=True)
    table.require(key, ~(numbers.abs() > MAX_MAGNITUDE), "is too large")
    if use == "money":
        profile = Profile(kind="money", currency=currency)
    elif text.str.endswith("%").any():
        profile = Profile(kind="percent")
    else:
        profile = Profile(kind="count" if kind_of(numbers, "") == "count" else "number")
    return replace(column, values=numbers, profile=profile)


def _holds_ids(known: pd.Series, use: Use) -> bool:
    if use == "category":
        return (
            len(known) > MAX_LEVELS
            and known.is_unique
            and known.str.len().max() <= MAX_LEVEL_CHARACTERS
            and not known.str.count(" ").max() > 2
        )
    if use != "number" or not _are_serial_numbers(known):
        return False
    # Row numbers leave no gaps. Record numbers lie close together, far from zero.
    span = known.max() - known.min()
    return bool(span == len(known) - 1 or (may_hold_ids(known) and span < 0.1 * known.min()))


def _are_serial_numbers(known: pd.Series) -> bool:
    return (
        len(known) >= MIN_ROWS_TO_SPOT_AN_ID and (known % 1 == 0).all() and known.nunique() > 0.9 * len(known)
    )
