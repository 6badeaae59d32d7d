"""Reading a ratings table: one of our exports, a published file, or a researcher's own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from explainee.analysis import scales
from explainee.analysis.design import DESIGN_COLUMN, FAILED_DISPLAY_COLUMN, FLAGS_COLUMN
from explainee.analysis.tables import AnswerTable, TableInput, open_table, unused_notes
from explainee.files.cells import BLANKS
from explainee.perception.columns import (
    COVARIATES,
    DISPLAY,
    NEIGHBOURS,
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
from explainee.wording import counted

# What our exports hold to describe a rating, and not to explain it.
DESCRIPTIVE = (
    *("token", "sentence", "shown_saliency", "signed_saliency", "stage", "comment"),
    *("language", "covariate_recipe", "simulated", DESIGN_COLUMN),
    *("time_away_ms", "timed_out", FLAGS_COLUMN, FAILED_DISPLAY_COLUMN),
)
SHORT_SCALE_TOP = 5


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
    unused: tuple[str, ...] = ()
    """The headers of the other columns that the file fills."""

    @property
    def notes(self) -> list[str]:
        return [*self.remarks, *self._repeats(), *unused_notes(self.unused)]

    def _repeats(self) -> list[str]:
        trial = [WORKER, SENTENCE, "display_index"]
        if not set(trial) <= set(self.table) or not (repeats := self.table.duplicated(trial)).any():
            return []
        subject = "1 rating repeats" if repeats.sum() == 1 else f"{repeats.sum():,} ratings repeat"
        return [
            f"{subject} an earlier one's participant, sentence and display_index, the first in row "
            f"{repeats.idxmax()}. If they are copies, remove them: they make p-values too small."
        ]


def read_ratings(ratings: TableInput) -> Ratings:
    return ratings_in(open_ratings(ratings))


def open_ratings(ratings: TableInput) -> AnswerTable:
    return open_table(ratings, required=(SALIENCY, RATING, WORKER))


def ratings_in(table: AnswerTable) -> Ratings:
    remarks: tuple[str, ...] = ()
    if (
        "timed_out" in table
        and (is_blank := table.peek(RATING).isin(BLANKS) & (table.peek("timed_out") == "1")).any()
    ):
        table = replace(table, frame=table.frame[~is_blank])
        remarks = (f"Left out: {counted(is_blank.sum(), 'trial')} whose time ran out before a rating.",)
    ratings_given = scales.read_numbers(table, RATING)
    outcome = replace(PAPER.outcome, scale=_scale(table, ratings_given))
    frame = pd.DataFrame({RATING: ratings_given.astype(int), WORKER: table.labels(WORKER)})
    for covariate in COVARIATES:
        if covariate.column == SALIENCY or table.is_filled(covariate.column):
            frame[covariate.column] = read_covariate(table, covariate)
    for name in (SENTENCE, DISPLAY, ORDER):
        if table.is_filled(name):
            frame[name] = _labels(table, name, known=PAPER.conditions if name == DISPLAY else ())
    if table.is_filled(TIME):
        frame[TIME] = table.numbers(TIME, allow_blank=True)
    if table.is_filled(EXCLUSION):
        frame[EXCLUSION] = table.exclusion_reasons()
    others = [key for key in table.headers if key not in (*frame, *DESCRIPTIVE)]
    return Ratings(
        name=table.source.name,
        sha256=table.source.sha256,
        table=frame,
        simulated=table.is_simulated(),
        language=_single_value(table, "language"),
        covariate_recipe=_single_value(table, "covariate_recipe"),
        specification=replace(PAPER, outcome=outcome),
        remarks=remarks,
        unused=tuple(table.headers[key] for key in others if table.is_filled(key)),
    )


def _scale(table: AnswerTable, ratings: pd.Series) -> tuple[int, ...]:
    """The paper's, unless the ratings show another."""
    used = scales.scale_of(table, RATING, ratings)
    if points := scales.ordered_points(table, RATING):
        return tuple(points.values())
    within = ratings.isin(SCALE)
    if within.all():
        # Ratings that stop at 5 are taken for a shorter scale, but our own exports' is known.
        return SCALE if ratings.max() > SHORT_SCALE_TOP or "covariate_recipe" in table else used
    if (~within).sum() == 1:
        table.require(RATING, within, "must be a whole number from 1 to 7, as all the other ratings are")
    table.require(
        RATING, ~scales.strays(ratings), "lies far from the other ratings. Correct or remove the row"
    )
    return used


def read_covariate(table: AnswerTable, covariate: Covariate) -> pd.Series:
    if covariate.categorical:
        return _labels(table, covariate.column, known=covariate.levels)
    values = table.numbers(covariate.column, allow_blank=covariate.column in NEIGHBOURS)
    low, high = covariate.bounds
    is_possible = values.between(low, high) | values.isna()
    table.require(covariate.column, is_possible, f"must be between {low} and {high:,}")
    return values


def _labels(table: AnswerTable, column: str, *, known: Iterable[str]) -> pd.Series:
    """A capitalized "saliency" is not another display."""
    labels = table.labels(column)
    return labels.mask(labels.str.lower().isin(list(known)), labels.str.lower())


def _single_value(table: AnswerTable, column: str) -> str | None:
    if not table.is_filled(column):
        return None
    values = table.labels(column)
    table.require(column, values == values.iloc[0], "differs from the first row. Analyse each part by itself")
    return str(values.iloc[0])
