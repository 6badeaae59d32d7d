"""What the analysis of an outcome found, in numbers and tables."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explainee.outcomes.answers import Answers
from explainee.outcomes.model_results import ModelResults
from explainee.stats.conditions import ConditionMeans
from explainee.stats.diagnostics import cautions
from explainee.stats.layout import sampled_items

SIMULATED_NOTE = "These answers are simulated. They show how the analysis works, and nothing about people."


@dataclass(frozen=True, eq=False, repr=False)
class OutcomeResults(ModelResults):
    answers: Answers
    seed: int
    exploratory: bool

    @property
    def family(self) -> str:
        return self.frame.family

    @property
    def n_participants(self) -> int:
        return self._distinct(self.specification.participant.column)

    @property
    def n_items(self) -> int:
        """0 if no column names the items."""
        return self._distinct(self.specification.item.column)

    @property
    def cut_points(self) -> list[float]:
        """Empty unless the outcome is ordinal."""
        return self.estimate.cut_points.tolist() if self.family == "ordinal" else []

    @property
    def verdicts(self) -> pd.DataFrame:
        return self.tests.table.drop(columns="condition")

    @property
    def conditions(self) -> pd.DataFrame:
        return self._means.table.copy()

    @property
    def comparisons(self) -> pd.DataFrame:
        return self._means.comparisons.copy()

    @property
    def notes(self) -> list[str]:
        return [
            *([SIMULATED_NOTE] if self.answers.simulated else []),
            *self.remarks,
            *self.answers.notes,
            *self._item_notes(),
            *self.frame.notes,
            *self.estimate.notes,
            *cautions(self.frame, self.estimate),
        ]

    @cached_property
    def _means(self) -> ConditionMeans:
        return ConditionMeans(self.frame)

    def _distinct(self, column: str) -> int:
        return int(self.answers.rows[column].nunique()) if column else 0

    def _item_notes(self) -> list[str]:
        if not self.n_items:
            return [
                "No column is named as the item. If participants answered about the same items, name it: "
                "otherwise the results hold only for these items."
            ]
        if sampled_items(self.frame) is None:
            return ["There are too few items to be a sample, so the results hold only for these items."]
        return []
