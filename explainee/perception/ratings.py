"""Reading a ratings table: one of our exports, a published file, or a researcher's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TypeAlias

import pandas as pd

from explainee.files import Source, Table, csv_text, read_table
from explainee.files.cells import BLANKS
from explainee.perception.columns import (
    COVARIATES,
    DISPLAY,
    ORDER,
    PAPER,
    RATING,
    SALIENCY,
    SCALE,
    SENTENCE,
    TIME,
    WORKER,
)
from explainee.stats.specification import EXCLUSION, Covariate, Specification

RatingsInput: TypeAlias = str | PathLike[str] | Source | pd.DataFrame


@dataclass(frozen=True)
class Ratings:
    name: str
    sha256: str
    table: pd.DataFrame
    """The columns that the analysis knows and the file fills. The index is the row in the file."""
    simulated: bool
    language: str | None
    covariate_recipe: str | None
    specification: Specification = PAPER
    """What the columns mean."""
    remarks: tuple[str, ...] = ()

    @property
    def notes(self) -> list[str]:
        return [*self.remarks, *self._repeats()]

    def _repeats(self) -> list[str]:
        trial = [WORKER, SENTENCE, "display_index"]
        if not set(trial) <= set(self.table) or not (repeats := self.table.duplicated(trial)).any():
            return []
        subject = "1 rating repeats" if repeats.sum() == 1 else f"{repeats.sum():,} ratings repeat"
        return [
            f"{subject} an earlier one's participant, sentence and display_index, the first in row "
            f"{repeats.idxmax()}. If they are copies, remove them: they make p-values too small."
        ]


def read_ratings(ratings: RatingsInput) -> Ratings:
    return ratings_in(open_ratings(ratings))


def open_ratings(ratings: RatingsInput, also_required: Sequence[str] = ()) -> Table:
    if isinstance(ratings, pd.DataFrame):
        # Through CSV, so that a table and its download are checked, hashed and fitted alike.
        filled = ratings.astype(object).where(ratings.notna(), None)
        ratings = Source("ratings.csv", csv_text(filled).encode())
    return read_table(ratings, required=(SALIENCY, RATING, WORKER, *also_required))


def ratings_in(table: Table) -> Ratings:
    ratings_given = table.numbers(RATING)
    table.require(RATING, ratings_given.isin(SCALE), "must be a whole number from 1 to 7")
    frame = pd.DataFrame({RATING: ratings_given.astype(int), WORKER: _labels(table, WORKER)})
    for covariate in COVARIATES:
        if covariate.column == SALIENCY or _is_filled(table, covariate.column):
            frame[covariate.column] = read_covariate(table, covariate)
    for name in (SENTENCE, DISPLAY, ORDER):
        if _is_filled(table, name):
            frame[name] = _labels(table, name, known=PAPER.conditions if name == DISPLAY else ())
    if _is_filled(table, TIME):
        frame[TIME] = table.numbers(TIME, allow_blank=True)
    if _is_filled(table, EXCLUSION):
        reasons = _labels(table, EXCLUSION, allow_blank=True)
        frame[EXCLUSION] = reasons.mask(reasons.str.casefold().isin(BLANKS), "")
    return Ratings(
        name=table.source.name,
        sha256=table.source.sha256,
        table=frame,
        simulated=table.is_simulated(),
        language=_single_value(table, "language"),
        covariate_recipe=_single_value(table, "covariate_recipe"),
    )


def _is_filled(table: Table, column: str) -> bool:
    return column in table and any(cell.strip().casefold() not in BLANKS for cell in table.frame[column])


def read_covariate(table: Table, covariate: Covariate) -> pd.Series:
    if covariate.categorical:
        return _labels(table, covariate.column, known=covariate.levels)
    values = table.numbers(covariate.column)
    low, high = covariate.bounds
    table.require(covariate.column, values.between(low, high), f"must be between {low} and {high:,}")
    return values


def _labels(table: Table, column: str, *, known: Iterable[str] = (), allow_blank: bool = False) -> pd.Series:
    """Labels that look alike are one level, and a capitalized "saliency" is not another display."""
    labels = table.text(column, allow_blank=allow_blank)
    labels = labels.str.normalize("NFC").str.replace("\N{NO-BREAK SPACE}", " ")
    return labels.mask(labels.str.lower().isin(list(known)), labels.str.lower())


def _single_value(table: Table, column: str) -> str | None:
    if not _is_filled(table, column):
        return None
    values = table.text(column)
    table.require(column, values == values.iloc[0], "differs from the first row. Analyse each part by itself")
    return str(values.iloc[0])
