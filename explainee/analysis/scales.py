"""Answers as numbers: 5, "7 - very important", or the place among a DataFrame's ordered categories."""

from dataclasses import replace

import numpy as np
import pandas as pd

from explainee.analysis.tables import AnswerTable
from explainee.files import cells

# A model has a cut point between each two. A slider from 0 to 100 just fits.
MAX_POINTS = 101
# A jump of this many usual steps is no part of a scale.
STRAY_STEPS = 5
# Answers that mostly lie above this and within 0 to 100 come from a slider, whose gaps mean nothing.
LEAST_SLIDER_MEDIAN = 20

_WORDS = r"[^\W\d_].*"
_POINT = r"([+\-−]?\d+)"
_POINT_THEN_WORDS = rf"^{_POINT}(?:\s*[-–—:=.)(]\s*|\s+){_WORDS}$"
_WORDS_THEN_POINT = rf"^{_WORDS}\(\s*{_POINT}\s*\)$"


def without_captions(table: AnswerTable, column: str) -> AnswerTable:
    """The table with 7 in place of "7 - very important" or "very important (7)"."""
    text = table.text(column, allow_blank=True)
    distinct = text.drop_duplicates()
    points = distinct.str.extract(_POINT_THEN_WORDS)[0].combine_first(
        distinct.str.extract(_WORDS_THEN_POINT)[0]
    )
    captioned = points.dropna()
    # "1 hour" and "1 day" are two answers, so here the words are no captions.
    if captioned.empty or distinct[captioned.index].str.casefold().groupby(captioned).nunique().max() > 1:
        return table
    bare = text.replace(dict(zip(distinct[captioned.index], captioned, strict=True)))
    return replace(table, frame=table.frame.assign(**{column: bare}))


def share_of_numbers(table: AnswerTable, column: str) -> float:
    """Among the cells that are not blank."""
    text = table.text(column, allow_blank=True)
    text = text[~text.str.casefold().isin(cells.BLANKS)]
    if text.empty:
        return 0
    return float((cells.to_numbers(text, ".").notna() | cells.to_numbers(text, ",").notna()).mean())


def ordered_points(table: AnswerTable, column: str) -> dict[str, int] | None:
    """The point of each ordered category: its own number if these rise, and otherwise its place from 1."""
    categories = table.categories.get(column)
    if not (categories and categories.ordered):
        return None
    labels = pd.Series(categories.labels, dtype=object)
    as_table = without_captions(replace(table, frame=labels.to_frame(column)), column)
    points = cells.to_numbers(as_table.frame[column], ".")
    if not ((points % 1 == 0).all() and (points.diff().dropna() > 0).all()):
        points = pd.Series(range(1, len(labels) + 1))
    return dict(zip(labels, map(int, points), strict=True))


def read_numbers(table: AnswerTable, column: str, *, allow_blank: bool = False) -> pd.Series:
    if points := ordered_points(table, column):
        return table.labels(column, allow_blank=allow_blank).map(points).astype(float)
    return without_captions(table, column).numbers(column, allow_blank=allow_blank)


def scale_of(table: AnswerTable, column: str, values: pd.Series) -> tuple[int, ...]:
    """The evenly spaced whole numbers from the lowest answer to the highest, which must all be whole."""
    table.require(column, values.isna() | (values % 1 == 0), "must be a whole number")
    table.require(column, values.isna() | (values.abs() < 10**9), "is too large for a point of a scale")
    used = np.unique(values.dropna()).astype(int)
    if len(used) > MAX_POINTS:
        raise table.source.error(
            f"{table.headers[column]} has {len(used):,} different values, and a scale can have {MAX_POINTS}. "
            "Analyse it as a continuous outcome."
        )
    even = range(used[0], used[-1] + 1, np.gcd.reduce(np.diff(used)) or 1)
    return tuple(even) if len(even) <= MAX_POINTS else tuple(used.tolist())


def strays(values: pd.Series) -> pd.Series:
    """Which answers lie far beyond the rest of a scale, as 99 for "no answer" does."""
    used = np.unique(values.dropna())
    steps = np.diff(used)
    is_slider = used[0] >= 0 and used[-1] <= 100 and values.median() > LEAST_SLIDER_MEDIAN
    if is_slider or len(steps) < 3 or steps.max() < STRAY_STEPS * np.median(steps):
        return pd.Series(False, index=values.index)
    above, below = values > used[steps.argmax()], values <= used[steps.argmax()]
    return min(above, below, key=lambda side: values[side].nunique())
