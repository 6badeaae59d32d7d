"""What an analysis must know of a study's design.

A study's ratings.csv carries it in the column `analysis_design`, so the study's own report and a later
`analyze` of its download run the very same analysis.
"""

from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from explainee.analysis.catalogue import (
    MEASURE_SETS,
    OF_EVENTS,
    TIME,
    MeasureSet,
    highlight_measures,
    probability_measures,
)
from explainee.analysis.measure import Measure
from explainee.wording import column_key

DESIGN_COLUMN = "analysis_design"
FLAGS_COLUMN, FAILED_DISPLAY_COLUMN = "participant_flags", "display_failed"
BIASES = "biases"
"""The outcome of a plan that is about the covariates of word ratings, and compares no conditions."""
EVERYONE = "all"
"""Stands for the condition of a table that names none."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class AnalysisPlan(_Record):
    """What was fixed before the data were collected. All else in a report is exploratory."""

    outcome: str
    """The key of the primary outcome."""
    pairs: tuple[tuple[str, str], ...] = ()
    """The keys of the conditions to compare on it. The tests are two-sided, and one family."""
    interaction: bool = False
    """Whether that family is the interaction of the two factors instead."""

    def compares(self, one: str, other: str) -> bool:
        return (one, other) in self.pairs or (other, one) in self.pairs


class AskedQuestion(_Record):
    """A further question with numbers for answers, or the score of several."""

    column: str
    text: str
    is_binary: bool = False
    is_score: bool = False
    is_tick: bool = False
    """Whether it is one option of a question that takes several. `text` is then that option."""
    event_column: str | None = None
    """For a probability, the column that says whether its event holds."""
    span: float = 0
    asked_after: Literal["trial", "block", "study"] = "trial"


class HighlightedText(_Record):
    """A question whose answer is the item's text, with some of its words marked."""

    column: str
    text: str
    language: str = "en"
    share_column: str
    attributions: dict[str, str] = {}
    """The column of the agreement with each, by its name."""


class AnalysisDesign(_Record):
    format: Literal["explainee-analysis-design"] = "explainee-analysis-design"
    version: Literal[1] = 1
    task: str = ""
    """A key of `MEASURE_SETS`."""
    conditions: dict[str, str] = {}
    """Each condition's label by its key, in the order in which they are reported."""
    baseline: str | None = None
    """The key of the condition with which the others are compared."""
    factors: dict[str, dict[str, str]] = {}
    """For each factor's name, each condition's level by its key."""
    questions: tuple[AskedQuestion, ...] = ()
    highlights: tuple[HighlightedText, ...] = ()
    events: tuple[str, ...] = ()
    """The keys of those measures in `OF_EVENTS` that the study has."""
    token_covariates: dict[str, Literal["number", "category"]] = {}
    stage_before: str | None = None
    """The name of the stage that tested people before any explanation."""
    tests: tuple[str, ...] = ()
    """The names of the other tasks, if there are several. Each is also reported apart."""
    plan: AnalysisPlan | None = None
    smallest_effect: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """Of the primary outcome. Its comparisons are also tested for equivalence within this margin."""
    places: int = 0
    """How many participants are planned."""
    max_word_length: int | None = None
    """For word ratings, if not the paper's."""

    @property
    def measure_set(self) -> MeasureSet:
        return MEASURE_SETS.get(self.task, MeasureSet())

    @property
    def measures(self) -> list[Measure]:
        """The task's own, the main one first. Then come the questions, and the time."""
        questions = [
            *(measure for each in self.highlight_measures.values() for measure in each),
            *self.probability_measures,
            *self.question_measures.values(),
            *(measure for key, measure in OF_EVENTS.items() if key in self.events),
        ]
        is_taken = any(column_key(each.key) == TIME.key for each in questions)
        return [
            *self.measure_set.measures,
            *questions,
            replace(TIME, key="seconds_for_an_answer") if is_taken else TIME,
        ]

    @property
    def plans_biases(self) -> bool:
        return self.task == "word-rating" and self.plan is not None and self.plan.outcome == BIASES

    @property
    def columns(self) -> dict[str, str]:
        """The columns that the questions' measures read, by what their formulas call them."""
        columns = {}
        for number, question in enumerate(self.questions, start=1):
            columns[f"question_{number}"] = question.column
            if question.event_column:
                columns[f"happened_{number}"] = question.event_column
        return columns | {each.formula: each.key for own in self.highlight_measures.values() for each in own}

    @property
    def highlight_measures(self) -> dict[str, list[Measure]]:
        """By the question's column. The agreements come first, and the share of marked words last."""
        return {
            each.column: highlight_measures(
                number,
                each.share_column,
                each.attributions,
                f" in “{each.column}”" * (len(self.highlights) > 1),
            )
            for number, each in enumerate(self.highlights, start=1)
        }

    @property
    def probabilities(self) -> dict[int, AskedQuestion]:
        """The questions that ask for a probability, by their number. The last to be asked is first."""
        return {
            number: each
            for number, each in reversed([*enumerate(self.questions, start=1)])
            if each.event_column
        }

    @property
    def probability_measures(self) -> list[Measure]:
        measures: list[Measure] = []
        for number, question in self.probabilities.items():
            names = (f"{question.column}_", f" of “{question.text}”") if measures else ("", "")
            measures += probability_measures(f"question_{number}", f"happened_{number}", *names)
        return measures

    @property
    def question_measures(self) -> dict[str, Measure]:
        """By their column. A question that is called "accuracy" is reported under another key."""
        reserved = {
            each.key for measure in self.measure_set.measures for each in (measure, *measure.baselines)
        }
        reserved |= {each.key for each in self.probability_measures}
        reserved |= {BIASES} if self.task == "word-rating" else set()
        taken = reserved | {column_key(each.column) for each in self.questions}
        measures = {}
        for number, question in enumerate(self.questions, start=1):
            key = question.column
            while column_key(question.column) in reserved and column_key(key) in taken:
                key += "_question"
            label = f"the {'scale score' if question.is_score else 'answer to'} “{question.text}”"
            if question.is_tick:
                label = f"the share who tick “{question.text}”"
            measure = Measure(key, label, "", f"question_{number}", "share" if question.is_binary else "mean")
            measures[question.column] = replace(
                measure,
                span=question.span,
                by_participant=question.asked_after != "trial",
                needs=("one condition each",) if question.asked_after == "study" else (),
                is_adjusted=self.task != "word-rating",
            )
        return measures
