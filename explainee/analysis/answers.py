"""A table's answers, prepared for analysis."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from explainee.analysis.cells import Axis
from explainee.analysis.design import AnalysisDesign
from explainee.analysis.measure import Measure
from explainee.analysis.tables import AnswerTable
from explainee.stats.specification import Specification


@dataclass(frozen=True, eq=False)
class Answers:
    table: AnswerTable
    """As it was read, with all of its rows."""
    design: AnalysisDesign
    measures: tuple[Measure, ...]
    """Those that some answer counts towards."""
    rows: pd.DataFrame
    """The answers of the analysed participants, by their row in the file.

    The columns are `participant`, `condition`, perhaps `item`, those of the axes, and the numbers that the
    measures read. A choice between two has a second row for its other side, under the negative number.
    """
    attendance: pd.DataFrame
    """Who started, left, was excluded and was analysed, by condition."""
    specification: Specification
    """What a model of the answers would be about."""
    covariates: pd.DataFrame
    """For the same rows, the columns of that model under the file's headers."""
    notes: tuple[str, ...] = ()
    crossed: tuple[Axis, ...] = ()
    """The two factors, if every combination of their levels has answers."""
    interactions: tuple[tuple[Axis, Axis], ...] = ()
    split: Axis | None = None
    counted_as_1: str | None = None
    knows_all_starters: bool = False
    """Whether `attendance` also has those who left before their first row."""
    _conditions: dict[Measure, list[str]] = field(default_factory=dict, init=False)

    @cached_property
    def labels(self) -> dict[str, str]:
        """Of the conditions that have answers, by their keys."""
        shown = set(self.rows["condition"])
        return {key: label for key, label in self.design.conditions.items() if key in shown}

    @property
    def main(self) -> Measure:
        """The plan's primary outcome, or else the first measure."""
        plan = self.design.plan
        return self.measure(plan.outcome) if plan and not self.design.plans_biases else self.measures[0]

    @cached_property
    def with_baselines(self) -> list[Measure]:
        """The measures, each followed by those of its baselines that have answers."""
        return [
            each
            for measure in self.measures
            for each in (measure, *measure.baselines)
            if each is measure or self.conditions_of(each)
        ]

    @cached_property
    def given(self) -> pd.DataFrame:
        """The rows in which the first measure's question was answered, each once."""
        rows = self.rows[self.rows.index > 0]
        return rows[rows[self.measures[0].columns[0]].notna()]

    def measure(self, key: str) -> Measure:
        return next(each for each in self.with_baselines if each.key == key)

    def conditions_of(self, measure: Measure) -> list[str]:
        """Return the keys of the conditions in which some answer counts towards a measure."""
        if measure not in self._conditions:
            shown = [set(self.rows["condition"][part.values(self.rows).notna()]) for part in measure.parts]
            self._conditions[measure] = [key for key in self.labels if all(key in each for each in shown)]
        return self._conditions[measure]

    def label(self, key: str) -> str:
        """Return a condition's label in quotation marks."""
        return f"“{self.design.conditions.get(key, key)}”"
