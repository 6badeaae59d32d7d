"""Answers to questionnaires, in groups within which every participant counts once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from explainee.design.questions import Checkboxes, Choice, FreeText, Question
from explainee.files import Table, cells, column_key
from explainee.stats.specification import EXCLUSION

PARTICIPANT = "worker_id"
STAGE = "stage"


@dataclass(frozen=True)
class Group:
    label: str
    answers: pd.DataFrame
    """A row for each participant, by pseudonym, and each question's column. NaN where it was skipped."""
    condition: str = ""
    """A key. Empty for all participants."""
    stage: str = ""
    """The stage after whose blocks the questions were asked, if the export names it."""


def read_participants(participants: Table, questions: Sequence[Question]) -> Group:
    return Group("All", _answers(participants, questions, _analysed(participants)))


def by_only_condition(
    everyone: Group, ratings: Table, conditions: Mapping[str, str], condition_column: str
) -> list[Group]:
    """Between subjects, the participants of each condition. Otherwise nothing."""
    analysed = _analysed(ratings)
    seen = ratings.text(condition_column)[analysed].groupby(ratings.text(PARTICIPANT)[analysed])
    if (seen.nunique() > 1).any() or seen.first().nunique() < 2:
        return []
    condition_of = seen.first().reindex(everyone.answers.index)
    groups = [Group(label, everyone.answers[condition_of == key], key) for key, label in conditions.items()]
    return [group for group in groups if len(group.answers)]


def read_blocks(
    ratings: Table, questions: Sequence[Question], conditions: Mapping[str, str], condition_column: str
) -> list[Group]:
    """One group for each stage and condition, with the columns of the questions that its stage asked."""
    if not questions:
        return []
    analysed = _analysed(ratings)
    shown = ratings.text(condition_column)
    stages = ratings.text(STAGE) if STAGE in ratings else pd.Series("", index=shown.index)
    # The export does not say which stage asked what, but only such a stage can have answers.
    asked = {
        stage: _answers(ratings, questions, analysed & (stages == stage)).dropna(axis=1, how="all").columns
        for stage in stages[analysed].unique()
    }
    asked = {stage: columns for stage, columns in asked.items() if len(columns)}
    groups = []
    for stage, columns in asked.items():
        for key, label in conditions.items():
            rows = analysed & (stages == stage) & (shown == key)
            if rows.any():
                name = f"{label} ({stage})" if len(asked) > 1 else label
                groups.append(Group(name, _answers(ratings, questions, rows)[columns], key, stage))
    return groups


def _analysed(table: Table) -> pd.Series:
    if EXCLUSION not in table:
        return pd.Series(True, index=table.frame.index)
    return table.labels(EXCLUSION, allow_blank=True) == ""


def _answers(table: Table, questions: Sequence[Question], rows: pd.Series) -> pd.DataFrame:
    """Each participant's first of these rows, since a block's answers are repeated in all of its rows."""
    first = table.frame[rows].drop_duplicates(PARTICIPANT)
    kept = Table(table.source, first, table.headers)
    answers = pd.DataFrame({each.column: _column(kept, each) for each in questions}, index=first.index)
    return answers.set_axis(kept.text(PARTICIPANT))


def _column(table: Table, question: Question) -> pd.Series:
    """Only an empty cell is a skipped question: "none" and "NA" may well be answers."""
    column = column_key(question.column)
    if column not in table:
        raise table.source.error(f"no column named {question.column}.")
    given = table.labels(column, allow_blank=True)
    if isinstance(question, Choice | Checkboxes | FreeText):
        return given.where(given != "")
    numbers = cells.to_numbers(given, ".")
    table.require(column, numbers.notna() | (given == ""), "must be a number")
    return numbers
