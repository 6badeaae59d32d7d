"""Preference: of two explanations of one case, which do people find better?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from explainee.comparison.findings import NOT_CLEAR, TOO_FEW, levels
from explainee.comparison.script import RAddition
from explainee.errors import InputError
from explainee.experiments import choices_report
from explainee.experiments.choices import HEAD_TO_HEAD, as_comparisons, ranking_table
from explainee.experiments.choices_report import WIN_SHARE
from explainee.experiments.experiment import Experiment
from explainee.files import Source, Table
from explainee.report.content import Point, Section, Text
from explainee.stats.measures import mark_planned
from explainee.stats.meetings import meeting_table
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Outcome, Specification, Variable

SIDES = ("left", "right")
# A liking for one side that may move a pair's share by more than this gets a warning.
MAX_SIDE_SHIFT = 0.02


class PreferenceAnalysis(Experiment):
    """`answers` has each choice twice, once for either side, whose condition is in `competitor`."""

    question = "Which explanation do people prefer?"
    answer_noun = "choice"
    claims = {HEAD_TO_HEAD.column: "People preferred [{reference} to {others}|{others} to {reference}]."}
    own_columns = (HEAD_TO_HEAD.column, WIN_SHARE.column, "left_won", "competitor")
    text_columns = ("right", "preferred")
    uncompared = (WIN_SHARE.column,)
    definitions = (
        "Two conditions are compared on the share of their meetings that one won. It is tested "
        "against one half by the score test at its effective sample size. The ranking is a Bradley–Terry "
        "model in which each condition also draws once with one of strength 0, which keeps strengths finite."
    )

    def derive(self, answers: pd.DataFrame, table: Table) -> pd.DataFrame:
        right = table.labels("right")
        preferred = table.labels("preferred", allow_blank=True)
        known = list(self.design.conditions)
        table.require("right", right.isin(known), f"must be one of {', '.join(known)}")
        table.require("right", right != table.labels("left"), "must differ from left")
        table.require("preferred", preferred.isin([*SIDES, ""]), "must be left or right")
        answers = answers[preferred[answers.index] != ""]
        if answers.empty:
            raise InputError("No usable participant has chosen between two explanations yet.")
        self.n_used = len(answers)
        left_won = (preferred[answers.index] == "left").astype(float)
        self.choices = answers.assign(right=right[answers.index], left_won=left_won)
        self.specification = replace(self.specification, condition=Variable("competitor", "condition"))
        for_left = answers.assign(competitor=answers["left"], win_share=left_won)
        for_right = answers.assign(competitor=self.choices["right"], win_share=1 - left_won)
        for_right = for_right.assign(**{question.column: np.nan for question in self.questions})
        return pd.concat([for_left, for_right], ignore_index=True)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        return meeting_table(self.specification, self.choices)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return ranking_table(self.specification, self.choices)

    def outcomes(self) -> tuple[Outcome, ...]:
        questions = (replace(each, label=f"{each.label} (when on the left)") for each in self.questions)
        return (WIN_SHARE, *questions)

    def plannable(self) -> tuple[Outcome, ...]:
        return (HEAD_TO_HEAD, *self.specification.outcomes[1:])

    def all_comparisons(self) -> pd.DataFrame:
        of_choices = as_comparisons(self.pairs)
        if not self.questions:
            return of_choices
        return pd.concat([of_choices, super().all_comparisons()], ignore_index=True)

    def estimates_of(self, measure: str) -> pd.DataFrame:
        """A condition has no head-to-head share of its own, so its share of all its meetings stands in."""
        return super().estimates_of(WIN_SHARE.column if measure == HEAD_TO_HEAD.column else measure)

    def levels_in(self, measure: str, a: str, b: str) -> tuple[float, float]:
        if measure != HEAD_TO_HEAD.column:
            return super().levels_in(measure, a, b)
        shares = self.pairs.set_index(["a", "b"])["a_share"]
        share = shares[a, b] if (a, b) in shares else 1 - shares[b, a]
        return share, 1 - share

    @cached_property
    def _is_planned_pair(self) -> pd.Series:
        return mark_planned(self.pairs, self.design.plan, HEAD_TO_HEAD.column)["planned"]

    def overview(self) -> list[Text | Point]:
        labels = self.specification.conditions
        return [
            choices_report.headline(labels, self.pairs, self.ranking),
            *choices_report.findings(labels, self.pairs[~self._is_planned_pair], self.ranking),
            *levels(self.specification, self.measures),
        ]

    def pair_findings(self) -> list[Point]:
        """The further questions' clear differences. "No clear difference" would be read as one of choices."""
        tests = self._marked_comparisons
        p_holm = tests["p_holm"][~tests["planned"] & (tests["measure"] != HEAD_TO_HEAD.column)]
        if p_holm.empty:
            return []
        if not (p_holm < ALPHA).any():
            return [Point(TOO_FEW if p_holm.isna().all() else NOT_CLEAR, "On the further questions:")]
        return [point for point in super().pair_findings() if point.detail not in (NOT_CLEAR, TOO_FEW)]

    def own_notes(self) -> list[str]:
        left_share = self.choices["left_won"].mean()
        notes = [
            *super().own_notes(),
            f"The explanation on the left was chosen in {left_share:.1%} of choices.",
        ]
        imbalance = 2 * self.pairs["a_left"] / self.pairs["n"] - 1
        if (imbalance * (left_share - 0.5)).abs().max() > MAX_SIDE_SHIFT:
            notes.append(
                "In some pairs one condition stood on the left more often, so a liking for a side could pass "
                "for a preference. pairs.csv has the counts."
            )
        if (self.pairs["n"] == 0).any():
            notes.append("Some conditions never met, so the ranking can only guess at their order.")
        if self.questions:
            notes.append("A further question counts for the condition on the left, whatever stood beside it.")
        return notes

    def own_sections(self) -> list[Section]:
        pairs = self.pairs.assign(planned=self._is_planned_pair)
        return [choices_report.section(self.specification.conditions, pairs, self.ranking)]

    def own_tables(self) -> dict[str, pd.DataFrame]:
        return super().own_tables() | {"pairs.csv": self.pairs, "ranking.csv": self.ranking}

    def r_addition(self) -> RAddition:
        return self.r_parts({}, "preference.R", "choices.R")


def analyse_preference(
    ratings: Source, specification: Specification, *, title: str, notes: Sequence[str] = ()
) -> PreferenceAnalysis:
    """Which of two explanations people chose, for each pair and as a ranking.

    Args:
        ratings: A ratings export. `left` and `right` hold conditions' keys, and `preferred` the side.
        specification: The conditions. Its outcomes are the study's further questions.
        title: The report's heading.
        notes: Sentences that join the report's notes.
    """
    by_left = replace(specification, condition=Variable("left", "condition"), baseline=None)
    return PreferenceAnalysis(ratings, by_left, title, notes)
