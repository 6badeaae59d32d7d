"""The choices that a researcher makes for an analysis, and the model that follows from them."""

from dataclasses import dataclass, replace

import pandas as pd

from explainee.errors import InputError
from explainee.perception.columns import NEIGHBOURS, PAPER
from explainee.perception.exclusions import Selection, select_rows
from explainee.stats.frame import ModelFrame
from explainee.stats.models import Model, model_frame
from explainee.stats.specification import Specification


@dataclass(frozen=True)
class Settings:
    model: Model
    max_word_length: int
    max_seconds: float
    neighbours: bool
    seed: int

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
    covariates = tuple(
        each for each in specification.covariates if neighbours or each.column not in NEIGHBOURS
    )
    expendable = tuple(name for name in specification.expendable if neighbours or name not in NEIGHBOURS)
    return model_frame(replace(specification, covariates=covariates, expendable=expendable), rows, model)
