"""What the analyses of forward simulation, advice and preference share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from explainee.comparison.analysis import ConditionComparison
from explainee.comparison.script import RAddition
from explainee.files import Source, Table, column_key
from explainee.report.content import Text
from explainee.stats.specification import Outcome, Specification
from explainee.wording import listed

READING_ADVICE = (
    "“Clear” means that Holm's p is below 0.05. The headline rests on the task's main measure "
    "alone. Each further measure, and each effect of a factor, is adjusted on its own, so among many of "
    "them a clear difference can be chance."
)


class Experiment(ConditionComparison):
    """A task's own measures come first, and the study's further questions follow them."""

    own_columns: tuple[str, ...] = ()
    """The names that the task's measures and their parts take."""

    def __init__(
        self, ratings: Source, specification: Specification, title: str, notes: Sequence[str]
    ) -> None:
        self.planned = specification
        self.question_columns = [column_key(each.column) for each in specification.outcomes]
        self.questions = tuple(self._with_free_name(each) for each in specification.outcomes)
        super().__init__(ratings, specification, title, notes)

    def derive(self, answers: pd.DataFrame, table: Table) -> pd.DataFrame:
        pairs = zip(self.planned.outcomes, self.questions, strict=True)
        return answers.assign(**{question.column: answers[asked.column] for asked, question in pairs})

    def own_notes(self) -> list[str]:
        empty = [key for key in self.planned.conditions if key not in self.specification.conditions]
        return [f"There are no usable answers in {self.named(empty)}."] if empty else []

    def reading_advice(self) -> list[Text]:
        return [Text(READING_ADVICE, "aside")]

    def named(self, keys: Sequence[str]) -> str:
        return listed(f"“{self.planned.conditions[key]}”" for key in keys)

    def r_parts(self, vectors: Mapping[str, Sequence[str]], derivation: str, tests: str = "") -> RAddition:
        """`derivation` and `tests` are the names of R files in this folder."""
        questions = [column_key(each.column) for each in self.questions]
        return RAddition(
            vectors={"question_columns": self.question_columns, "questions": questions, **vectors},
            derivation=_code("questions.R") + _code(derivation),
            tests=_code(tests) if tests else "",
        )

    def _with_free_name(self, question: Outcome) -> Outcome:
        """A researcher may well call a question "accuracy"."""
        name = question.column
        if column_key(name) not in self.own_columns:
            return question
        while column_key(name) in (*self.own_columns, *self.question_columns):
            name += "_question"
        return replace(question, column=name)


def _code(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
