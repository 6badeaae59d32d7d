"""The choices that a researcher makes for an analysis, and the model that follows from them."""

from dataclasses import dataclass, replace

import pandas as pd

from explainee.errors import InputError
from explainee.perception.columns import EDGE, NEIGHBOURS, PAPER
from explainee.perception.exclusions import MAX_SECONDS, Selection, select_rows
from explainee.stats.frame import ModelFrame
from explainee.stats.models import Model, model_frame
from explainee.stats.specification import Specification
from explainee.text.covariates import sentence_edge


@dataclass(frozen=True)
class Settings:
    model: Model
    max_word_length: int
    max_seconds: float = MAX_SECONDS
    neighbours: bool = False

    def prepare(
        self, table: pd.DataFrame, specification: Specification = PAPER
    ) -> tuple[Selection, ModelFrame]:
        selection = select_rows(table, max_word_length=self.max_word_length, max_seconds=self.max_seconds)
        return selection, specify(
            selection.rows, self.model, neighbours=self.neighbours, specification=specification
        )


def specify(
    rows: pd.DataFrame,
    model: Model = "main",
    *,
    neighbours: bool = False,
    specification: Specification = PAPER,
) -> ModelFrame:
    """The paper's model for these rows. With `neighbours`, it has the saliency of the adjacent words too."""
    if neighbours and not all(name in rows for name in NEIGHBOURS):
        raise InputError("The neighbour terms need the columns left_saliency and right_saliency.")
    left_out = () if neighbours else (*NEIGHBOURS, EDGE)
    covariates = tuple(each for each in specification.covariates if each.column not in left_out)
    expendable = tuple(name for name in specification.expendable if name not in left_out)
    specification = replace(specification, covariates=covariates, expendable=expendable)
    return model_frame(specification, with_edges(rows) if neighbours else rows, model)


def with_edges(rows: pd.DataFrame) -> pd.DataFrame:
    """A neighbour is missing where its cell is blank, or where the word's place says so."""
    left, right = (rows[name] for name in NEIGHBOURS)
    if {"word_position", "sentence_length"} <= set(rows):
        is_first, is_last = rows["word_position"] == 1, rows["word_position"] == rows["sentence_length"]
    else:
        is_first, is_last = left == 0, right == 0
    lacks = zip(is_first | left.isna(), is_last | right.isna(), strict=True)
    edges = [sentence_edge(lacks_left=one, lacks_right=other) for one, other in lacks]
    return rows.fillna(dict.fromkeys(NEIGHBOURS, 0)).assign(**{EDGE: edges})
