"""Forward simulation: do explanations help people to guess what a model will say?"""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from explainee.comparison.findings import levels
from explainee.comparison.grids import shown, shown_interval
from explainee.comparison.script import RAddition
from explainee.experiments.experiment import Experiment
from explainee.experiments.headline import MainMeasure, headline
from explainee.files import Source, Table, column_key
from explainee.report.content import Point, Text
from explainee.stats.specification import Family, Outcome, Specification

ACCURACY = Outcome("accuracy", "Guessed rightly", "binary", "guessed rightly [less|more] often")
BEFORE = Outcome("accuracy_before", "Guessed rightly before", "binary")
AFTER = replace(
    ACCURACY,
    label="Guessed rightly after",
    change="guessed rightly [less|more] often afterwards",
    yardsticks=(BEFORE,),
)
CHANGE = Outcome(
    "accuracy_change", "Change from before to after", "binary", "improved [less|more]", minus=BEFORE
)

MAIN_WITH_BEFORE = MainMeasure(
    CHANGE.column,
    "People's guesses of the model's outputs improved [less|more]",
    "how much people's guesses of the model's outputs improved",
)
MAIN_WITHOUT_BEFORE = MainMeasure(
    ACCURACY.column,
    "People guessed the model's outputs rightly [less|more] often",
    "how often people guessed the model's outputs rightly",
)


class SimulationAnalysis(Experiment):
    question = "Did the explanations help people to guess what the model says?"
    own_columns = (ACCURACY.column, BEFORE.column, CHANGE.column)
    claims = {
        CHANGE.column: f"{MAIN_WITH_BEFORE.claim} with {{others}} than with {{reference}}.",
    }
    credit = (
        "The design follows Hase and Bansal (2020), “Evaluating Explainable AI: Which Algorithmic "
        "Explanations Help Users Predict Model Behavior?”."
    )

    def __init__(
        self,
        ratings: Source,
        specification: Specification,
        title: str,
        notes: Sequence[str],
        before: str | None,
    ) -> None:
        self.before = before
        self.definitions = "A guess is right if it equals the model's prediction, whatever the true class."
        if before:
            self.text_columns = ("stage",)
            self.definitions += (
                " The change is the share of right guesses after the explanations were introduced, "
                "minus the share before. Conditions are compared on that change."
            )
        super().__init__(ratings, specification, title, notes)

    def inputs(self, specification: Specification) -> dict[str, Family]:
        return super().inputs(specification) | {"guess_right": "binary"}

    def derive(self, answers: pd.DataFrame, table: Table) -> pd.DataFrame:
        is_before = pd.Series(False, answers.index)
        if self.before:
            is_before = table.text("stage")[answers.index] == self.before
        # An answer from before the explanations would water down their effect on a question.
        answered_after = [each for each in self.questions if answers[each.column][~is_before].notna().any()]
        self.asked_after = [each.column for each in answered_after]
        answers = answers.assign(**{name: answers[name].mask(is_before) for name in self.asked_after})
        after = answers["guess_right"].mask(is_before)
        before = answers["guess_right"].where(is_before)
        return answers.assign(accuracy=after, accuracy_change=after, accuracy_before=before)

    def outcomes(self) -> tuple[Outcome, ...]:
        return (CHANGE, AFTER, *self.questions) if self.before else (ACCURACY, *self.questions)

    def overview(self) -> list[Text | Point]:
        main = MAIN_WITH_BEFORE if self.before else MAIN_WITHOUT_BEFORE
        first = headline(self.specification, self.comparisons, main)
        if not self.before:
            return [first, *levels(self.specification, self.measures)]
        changes = [self._change_in(key) for key in self.specification.conditions]
        return [first, *changes, *levels(replace(self.specification, outcomes=self.questions), self.measures)]

    def own_notes(self) -> list[str]:
        notes = super().own_notes()
        if not self.before:
            return [*notes, "No test came before the explanations, so there is no change to measure."]
        notes.append(
            f"“Before” is the stage “{self.before}”, and “after” is every later test. Practice alone can "
            "bring a change, so only a difference between conditions speaks for an explanation."
        )
        if self.asked_after:
            notes.append("Of a question that was asked both before and after, only the later answers count.")
        return notes

    def r_addition(self) -> RAddition:
        vectors = {
            "stage_before": [self.before] if self.before else [],
            "asked_after": [column_key(name) for name in self.asked_after],
        }
        return self.r_parts(vectors, "simulation.R")

    def _change_in(self, key: str) -> Point:
        rows = self.measures[self.measures["condition"] == key].set_index("measure")
        before, after, change = (rows.loc[each.column] for each in (BEFORE, AFTER, CHANGE))
        lead = f"With {self.named([key])},"
        if pd.isna(change["estimate"]):
            return Point("a change needs guesses from both before and after.", lead)
        text = (
            f"{shown(before['estimate'], BEFORE)} of guesses were right before and "
            f"{shown(after['estimate'], AFTER)} after, a change of {shown(change['estimate'], CHANGE)}"
        )
        if pd.notna(change["low"]):
            text += f" (95% interval {shown_interval(change, CHANGE)})"
        return Point(f"{text}.", lead)


def analyse_simulation(
    ratings: Source,
    specification: Specification,
    *,
    title: str,
    notes: Sequence[str] = (),
    before: str | None = None,
) -> SimulationAnalysis:
    """How often people guessed the model's outputs rightly in each condition, and how that changed.

    Args:
        ratings: A ratings export with the columns `guess_right` and, if there is a `before`, `stage`.
        specification: The conditions and their baseline. Its outcomes are the study's further questions.
        title: The report's heading.
        notes: Sentences that join the report's notes.
        before: The name of the stage that tested people before any explanation, if there was one.
    """
    return SimulationAnalysis(ratings, specification, title, notes, before)
