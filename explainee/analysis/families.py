"""Reading an outcome: whether it is binary, ordinal or continuous, and what its values stand for."""

from dataclasses import dataclass
from typing import get_args

import pandas as pd

from explainee.analysis import cleaning, scales
from explainee.analysis.tables import AnswerTable
from explainee.errors import InputError
from explainee.files import cells
from explainee.stats.specification import Family
from explainee.wording import exact_number, listed

FAMILIES: tuple[Family, ...] = get_args(Family)
# Whole numbers with more different values than -10 to 10 has are taken for measurements.
MAX_ORDINAL_POINTS = 21

_NO = (
    *cells.NO,
    "n",
    "f",
    "nein",
    "non",
    "wrong",
    "incorrect",
    "fail",
    "failure",
    "miss",
    "disagree",
    "reject",
)
# Among words, "none" and "-" can be answers.
_MISSING_WORDS = tuple(word for word in cells.BLANKS if word not in ("none", "-"))


@dataclass(frozen=True, eq=False)
class Reading:
    values: pd.Series
    """Floats, with NaN where there is no answer. A binary outcome's are 0 and 1."""
    family: Family
    meaning: str
    """What the values are, in words that complete "It is ordinal: ..."."""
    scale: tuple[int, ...] = ()
    counted: str = ""
    """The answer that a binary outcome counts as 1."""


def read_outcome(table: AnswerTable, column: str, family: Family | None, *, checks_codes: bool) -> Reading:
    """Return an outcome's values. Without `family` they decide it, and may be suspected of being codes."""
    if family not in (None, *FAMILIES):
        raise InputError(f"The family must be {listed(FAMILIES, 'or')}, not {family!r}.")
    points = scales.ordered_points(table, column)
    if points or _holds_numbers(table, column):
        return _from_numbers(table, column, family, points, checks_codes and not (family or points))
    return _from_words(table, column, family)


def is_scale(values: pd.Series) -> bool:
    """Say whether numbers look like the points of a rating scale."""
    return bool((values.dropna() % 1 == 0).all()) and values.nunique() <= MAX_ORDINAL_POINTS


def _holds_numbers(table: AnswerTable, column: str) -> bool:
    """A few words among numbers are slips, which reading them as numbers reports."""
    return scales.share_of_numbers(scales.without_captions(table, column), column) > 0.5


def _from_numbers(
    table: AnswerTable, column: str, family: Family | None, points: dict[str, int] | None, checks_codes: bool
) -> Reading:
    values = scales.read_numbers(table, column, allow_blank=True)
    _require_variety(table, column, values)
    if checks_codes:
        cleaning.refuse_codes(table, column, values)
    if family == "binary" or (family is None and values.nunique() == 2):
        _require_two(table, column, values, "A binary outcome has two")
        return _binary(table, column, values, values.max())
    if family is None:
        family = "ordinal" if points or is_scale(values) else "continuous"
        if is_scale(values) and checks_codes:
            advice = "If it stands for no answer, give it to --missing, and otherwise give the family"
            table.require(column, ~scales.strays(values), f"lies far from the other answers. {advice}")
    span = f"from {exact_number(values.min())} to {exact_number(values.max())}"
    meaning = f"whole numbers {span}" if family == "ordinal" else f"numbers {span}"
    if points:
        meaning = "ordered categories, counted as " + listed(
            label if label == str(point) else f"{exact_number(point)} for “{label}”"
            for label, point in points.items()
        )
    scale = scales.scale_of(table, column, values) if family == "ordinal" else ()
    return Reading(values, family, meaning, scale)


def _from_words(table: AnswerTable, column: str, family: Family | None) -> Reading:
    words = table.labels(column, allow_blank=True).str.casefold()
    words = words.mask(words.isin(_MISSING_WORDS))
    _require_variety(table, column, words)
    advice = "Number the answers in their order, as in “1 - never”, or pass ordered categories from pandas"
    if family in ("ordinal", "continuous"):
        table.require(column, words.isna(), f"must be a number, for an outcome that is {family}. {advice}")
    _require_two(table, column, words, f"Words can only be a binary outcome, which has two. {advice}")
    given = table.categories.get(column)
    order = [label.casefold() for label in given.labels] if given else sorted(words.dropna().unique())
    # As in R, the later of the two counts, but never a word for no.
    counted = max(words.dropna().unique(), key=lambda word: (word not in _NO, order.index(word)))
    return _binary(table, column, words, counted)


def _binary(table: AnswerTable, column: str, values: pd.Series, counted: object) -> Reading:
    coded = (values == counted).astype(float).mask(values.isna())
    one, zero = (table.labels(column, allow_blank=True)[coded == code].iloc[0] for code in (1, 0))
    return Reading(coded, "binary", f"“{one}” counts as 1 and “{zero}” as 0", counted=one)


def _require_variety(table: AnswerTable, column: str, values: pd.Series) -> None:
    if values.nunique() < 2:
        state = "is the same in every row" if values.notna().any() else "is empty"
        raise table.source.error(f"{table.headers[column]} {state}, so there is nothing to analyse.")


def _require_two(table: AnswerTable, column: str, values: pd.Series, rule: str) -> None:
    commonest = values.value_counts().index[:2]
    rule = f"is one of {values.nunique():,} different answers. {rule}"
    table.require(column, values.isna() | values.isin(commonest), rule)
