"""Reading a ratings table: one of our exports, a published file, or a researcher's own."""

import hashlib
from dataclasses import dataclass
from os import PathLike
from typing import TypeAlias

import pandas as pd

from explainee.files import Source, Table, csv_text, read_table
from explainee.files.cells import BLANKS
from explainee.gamm import columns
from explainee.gamm.columns import DISPLAY, EXCLUSION, ORDER, RATING, SALIENCY, SENTENCE, TIME, WORKER

RatingsInput: TypeAlias = str | PathLike[str] | Source | pd.DataFrame

_SHARE = (0, 1)
_RANGES = {
    SALIENCY: _SHARE,
    "left_saliency": _SHARE,
    "right_saliency": _SHARE,
    "normalized_saliency_rank": _SHARE,
    "lemma_polarity": (-1, 1),
}
_KEYWORDS = {
    DISPLAY: (columns.HEATMAP, columns.BARS, columns.CORRECTED),
    "capitalization": ("all_upper", "first_upper", "other"),
}
_TRUE, _FALSE = ("true", "1", "yes", "wahr"), ("false", "0", "no", "falsch", "")


@dataclass(frozen=True)
class Ratings:
    name: str
    sha256: str
    table: pd.DataFrame
    """The columns that the analysis knows and the file fills. The index is the row in the file."""
    simulated: bool
    language: str | None
    covariate_recipe: str | None

    @property
    def notes(self) -> list[str]:
        trial = [WORKER, SENTENCE, "display_index"]
        if not set(trial) <= set(self.table) or not (repeats := self.table.duplicated(trial)).any():
            return []
        return [
            f"{repeats.sum():,} ratings repeat an earlier one's participant, sentence and display_index, the "
            f"first in row {repeats.idxmax()}. If they are copies, remove them: they make p-values too small."
        ]


def read_ratings(ratings: RatingsInput) -> Ratings:
    if isinstance(ratings, pd.DataFrame):
        # Through CSV, so that a table and its download are checked, hashed and fitted alike.
        filled = ratings.astype(object).where(ratings.notna(), None)
        ratings = Source("ratings.csv", csv_text(filled).encode())
    table = read_table(ratings, required=(SALIENCY, RATING, WORKER))
    frame = pd.DataFrame({RATING: _ratings(table), WORKER: _labels(table, WORKER)})
    for name in (*columns.NUMERIC, *columns.NEIGHBOURS):
        if name == SALIENCY or _is_filled(table, name):
            frame[name] = _covariate(table, name)
    for name in (*columns.CATEGORICAL, SENTENCE, DISPLAY, ORDER):
        if _is_filled(table, name):
            frame[name] = _labels(table, name)
    if _is_filled(table, TIME):
        frame[TIME] = table.numbers(TIME, allow_blank=True)
    if _is_filled(table, EXCLUSION):
        reasons = _labels(table, EXCLUSION, allow_blank=True)
        frame[EXCLUSION] = reasons.mask(reasons.str.casefold().isin(BLANKS), "")
    return Ratings(
        name=table.source.name,
        sha256=hashlib.sha256(table.source.data).hexdigest(),
        table=frame,
        simulated=_is_simulated(table),
        language=_single_value(table, "language"),
        covariate_recipe=_single_value(table, "covariate_recipe"),
    )


def _is_filled(table: Table, column: str) -> bool:
    return column in table and any(cell.strip().casefold() not in BLANKS for cell in table.frame[column])


def _ratings(table: Table) -> pd.Series:
    values = table.numbers(RATING)
    table.require(RATING, values.isin(columns.SCALE), "must be a whole number from 1 to 7")
    return values.astype(int)


def _covariate(table: Table, column: str) -> pd.Series:
    values = table.numbers(column)
    low, high = _RANGES.get(column, (0, 10**9))
    table.require(column, values.between(low, high), f"must be between {low} and {high:,}")
    return values


def _labels(table: Table, column: str, *, allow_blank: bool = False) -> pd.Series:
    """Labels that look alike are one level, and a capitalized "saliency" is not another display."""
    labels = table.text(column, allow_blank=allow_blank)
    labels = labels.str.normalize("NFC").str.replace("\N{NO-BREAK SPACE}", " ")
    return labels.mask(labels.str.lower().isin(_KEYWORDS.get(column, ())), labels.str.lower())


def _is_simulated(table: Table) -> bool:
    if "simulated" not in table:
        return False
    cells = table.text("simulated", allow_blank=True).str.casefold()
    table.require("simulated", cells.isin(_TRUE + _FALSE), "must be True or False")
    simulated = cells.isin(_TRUE)
    table.require(
        "simulated",
        simulated == simulated.iloc[0],
        "differs from the first row. Simulated and real ratings are never analysed together",
    )
    return bool(simulated.iloc[0])


def _single_value(table: Table, column: str) -> str | None:
    if not _is_filled(table, column):
        return None
    values = table.text(column)
    table.require(column, values == values.iloc[0], "differs from the first row. Analyse each part by itself")
    return str(values.iloc[0])
