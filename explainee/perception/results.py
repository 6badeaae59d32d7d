"""What a fit found, in numbers and tables."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explainee.outcomes.model_results import ModelResults
from explainee.perception.columns import SENTENCE, WORKER
from explainee.perception.exclusions import Exclusion
from explainee.perception.ratings import Ratings
from explainee.perception.settings import Settings
from explainee.stats.checks import Checks
from explainee.stats.conditions import ConditionMeans
from explainee.stats.diagnostics import Diagnostics, cautions, diagnose
from explainee.stats.differences import Comparison, compare_curves
from explainee.stats.effects import Effects
from explainee.stats.tracking import Tracking

SIMULATED_NOTE = "These ratings are simulated. They show how the analysis works, and nothing about people."


@dataclass(frozen=True, eq=False, repr=False)
class Results(ModelResults):
    ratings: Ratings
    settings: Settings
    exclusions: tuple[Exclusion, ...]
    checks: Checks

    @property
    def n_participants(self) -> int:
        return self._distinct(WORKER)

    @property
    def n_sentences(self) -> int:
        """0 if the ratings do not name their sentences."""
        return self._distinct(SENTENCE)

    @property
    def cut_points(self) -> list[float]:
        return self.estimate.cut_points.tolist()

    @property
    def notes(self) -> list[str]:
        return [
            *([SIMULATED_NOTE] if self.ratings.simulated else []),
            *self.remarks,
            *self.ratings.notes,
            *self.frame.notes,
            *self.estimate.notes,
            *cautions(self.frame, self.estimate),
            *self.checks.notes,
        ]

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.frame, self.estimate)

    @property
    def verdicts(self) -> pd.DataFrame:
        """Whether each covariate moves the ratings, with participants and sentences as the sample."""
        return self.tests.table if self.frame.conditions else self.tests.table.drop(columns="condition")

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return compare_curves(self.tests, self.findings)

    @cached_property
    def means(self) -> ConditionMeans:
        return ConditionMeans(self.frame)

    @cached_property
    def tracking(self) -> Tracking:
        return Tracking.of(self.frame)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return diagnose(self.frame, self.estimate, self.settings.seed)

    def _distinct(self, column: str) -> int:
        used = self.ratings.table.loc[self.frame.rows.index]
        return int(used[column].nunique()) if column in used else 0
