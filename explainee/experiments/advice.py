"""Advice: do people decide better with a model's prediction and its explanation?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd

from explainee.comparison.findings import levels
from explainee.comparison.grids import shown
from explainee.comparison.script import RAddition
from explainee.experiments import team
from explainee.experiments.advice_measures import (
    ACCURACY,
    ALONE,
    FOLLOWED_WRONG,
    GAIN,
    MODEL,
    OF_ADVICE,
    REJECTED_RIGHT,
    SWITCHED,
    advice_columns,
    require_classes,
)
from explainee.experiments.experiment import Experiment
from explainee.experiments.headline import MainMeasure, headline
from explainee.files import Source, Table
from explainee.report.content import Point, Section, Text
from explainee.stats.specification import Family, Outcome, Specification
from explainee.wording import listed

MAIN = MainMeasure(
    ACCURACY.column, "People decided rightly [less|more] often", "how often people decided rightly"
)


class AdviceAnalysis(Experiment):
    question = "Did the explanations help people to use the model's advice?"
    answer_noun = "decision"
    own_columns = tuple(each.column for each in (ACCURACY, ALONE, MODEL, *OF_ADVICE))
    text_columns = ("final_answer", "truth", "prediction")
    definitions = (
        "Final accuracy is the share of final answers that equal the true class. Following wrong advice is "
        "the share of wrong predictions shown that the final answer repeats, and rejecting right advice the "
        f"share of right ones that it does not. {team.METHOD}"
    )

    def inputs(self, specification: Specification) -> dict[str, Family]:
        return super().inputs(specification) | {"advised": "binary"}

    def derive(self, answers: pd.DataFrame, table: Table) -> pd.DataFrame:
        require_classes(table)
        table.require("advised", answers["advised"].notna(), "must be 1 or 0")
        condition = answers[self.design.condition.column]
        return answers.assign(**advice_columns(table, answers["advised"] == 1, condition))

    @cached_property
    def unadvised(self) -> list[str]:
        """The conditions that never show the prediction."""
        return self._conditions_without(self.answers["advised"] == 1)

    @cached_property
    def never_alone(self) -> list[str]:
        """The conditions in which every answer came after advice."""
        return self._conditions_without(self.answers[ALONE.column].notna())

    @cached_property
    def also_alone(self) -> list[str]:
        return [key for key in self.specification.conditions if key not in self.never_alone]

    @cached_property
    def team_tests(self) -> pd.DataFrame:
        return team.team_table(self.specification, self.answers, self.unadvised, self.also_alone)

    def outcomes(self) -> tuple[Outcome, ...]:
        yardsticks: tuple[Outcome, ...] = (MODEL,)
        if self.answers[ALONE.column].notna().any():
            yardsticks = (replace(ALONE, left_out_in=tuple(self.never_alone)), MODEL)
        outcomes = [replace(ACCURACY, yardsticks=yardsticks)]
        for outcome in OF_ADVICE:
            left_out_in = [*self.unadvised, *self.never_alone] if outcome is GAIN else self.unadvised
            applies = ~self.answers[self.design.condition.column].isin(left_out_in)
            is_primary = self.design.plan and self.design.plan.outcome == outcome.column
            if is_primary or self.answers.loc[applies, outcome.column].notna().any():
                outcomes.append(replace(outcome, left_out_in=tuple(left_out_in)))
        return (*outcomes, *self.questions)

    def overview(self) -> list[Text | Point]:
        specification = self.specification
        told = {each.column for each in (FOLLOWED_WRONG, REJECTED_RIGHT, SWITCHED, *self.questions)}
        further = tuple(each for each in specification.outcomes if each.column in told)
        return [
            headline(specification, self.comparisons, MAIN),
            *team.team_findings(specification, self.team_tests),
            *(self._accuracy_in(key) for key in specification.conditions),
            *levels(replace(specification, outcomes=further), self.measures),
        ]

    def own_notes(self) -> list[str]:
        notes = super().own_notes()
        if self.unadvised:
            notes.append(
                f"No prediction was shown in {self.named(self.unadvised)}, so following, rejecting, "
                "switching and the gain from advice are left out there."
            )
        if self.unadvised and self.never_alone:
            notes.append(
                f"Nobody in {self.named(self.never_alone)} answered without advice, so “people alone” are "
                f"those in {self.named(self.unadvised)}."
            )
        measured = {each.column for each in self.specification.outcomes}
        if absent := [f"“{each.label}”" for each in OF_ADVICE if each.column not in measured]:
            notes.append(f"Left out, because no decision counts towards it: {listed(absent)}.")
        return notes

    def own_sections(self) -> list[Section]:
        return [team.team_section(self.specification, self.team_tests)]

    def own_tables(self) -> dict[str, pd.DataFrame]:
        return super().own_tables() | {"team.csv": self.team_tests}

    def r_addition(self) -> RAddition:
        vectors = {"unadvised": self.unadvised, "also_alone": self.also_alone}
        return self.r_parts(vectors, "advice.R", "team.R")

    def _conditions_without(self, rows: pd.Series) -> list[str]:
        condition = self.answers[self.design.condition.column]
        keys = set(condition) - set(condition[rows])
        return [key for key in self.design.conditions if key in keys]

    def _accuracy_in(self, key: str) -> Point:
        estimates = self.measures[self.measures["condition"] == key].set_index("measure")["estimate"]
        final = shown(estimates[ACCURACY.column], ACCURACY)
        if key in self.unadvised:
            people = f"{final} of cases without advice"
        elif key in self.never_alone:
            people = f"{final} of cases with advice"
        else:
            people = f"{shown(estimates[ALONE.column], ALONE)} of cases alone and {final} with advice"
        text = f"people were right in {people}; the model in {shown(estimates[MODEL.column], MODEL)}."
        lead = f"With {self.named([key])},"
        return Point(f"{text} {team.standing(self.team_tests, key)}".strip(), lead)


def analyse_advice(
    ratings: Source, specification: Specification, *, title: str, notes: Sequence[str] = ()
) -> AdviceAnalysis:
    """How well people decided alone and with advice in each condition, and how they treated the advice.

    Args:
        ratings: A ratings export with the columns `final_answer`, `truth`, `prediction` and `advised`, and
            perhaps `first_answer`. There may be any number of classes.
        specification: The conditions and their baseline. Its outcomes are the study's further questions.
        title: The report's heading.
        notes: Sentences that join the report's notes.
    """
    return AdviceAnalysis(ratings, specification, title, notes)
