"""What a study's design says about the analysis of its ratings export."""

import textwrap
from collections.abc import Collection, Sequence
from typing import Literal

from explainee.analysis.design import AskedQuestion
from explainee.design.questions import Choice, ClosedQuestion, NumericQuestion, Question, Scale, scale_scores
from explainee.design.stages import Questionnaire, questions_of
from explainee.wording import column_key
from studies.models import Study

# A spreadsheet's cell must hold the texts of all questions.
LONGEST_TEXT = 200


def task_questions(study: Study) -> list[Question]:
    """Those that have a column in the ratings export, each once."""
    asked = {question.name: question for stage in study.stages.tasks for question in questions_of(stage)}
    return list(asked.values())


def right_column(question: Question) -> str | None:
    return f"{question.column}_right" if isinstance(question, Choice) and question.asks_for else None


def baseline_of(study: Study) -> str | None:
    """The key of the condition without an explanation."""
    unexplained = [condition for condition in study.conditions if not condition.source]
    # With the bare prediction and without the model at all, the explanations are compared with the former.
    unexplained.sort(key=lambda condition: not condition.shows_prediction)
    return unexplained[0].key if unexplained else None


def questionnaire_scores(study: Study, taken: Collection[str]) -> dict[str, tuple[str, list[Scale]]]:
    """Return each questionnaire's scale scores by their column in ratings.csv, with their name and questions.

    `taken` are the other columns, none of which a score may replace.
    """
    scores, keys = {}, set(map(column_key, taken))
    for stage in study.stages.of_type(Questionnaire):
        for name, members in scale_scores(stage.questions).items():
            column = name
            while column_key(column) in keys:
                column += "_questionnaire"
            scores[column] = name, members
    return scores


def asked_questions(study: Study, left_out: Collection[str]) -> list[AskedQuestion]:
    """Return each scale score of the tasks, and each other question that has numbers for answers."""
    questions = [question for question in task_questions(study) if question.name not in left_out]
    of_trials = {
        each.name for stage in study.stages.tasks for each in (*stage.first_questions, *stage.questions)
    }
    asked = [
        as_score(name, members, "trial" if any(each.name in of_trials for each in members) else "block")
        for name, members in scale_scores(questions).items()
    ]
    return asked + [
        AskedQuestion(
            column=each.column,
            text=textwrap.shorten(each.text, LONGEST_TEXT, placeholder="…")
            if len(each.text) > LONGEST_TEXT
            else each.text,
            is_binary=each.family == "binary",
            span=_span(each),
            asked_after="trial" if each.name in of_trials else "block",
        )
        for each in questions
        if each.family and not getattr(each, "score", None)
    ]


def as_score(
    column: str, members: Sequence[Scale], asked_after: Literal["trial", "block", "study"]
) -> AskedQuestion:
    text = column.replace("_", " ").capitalize()
    return AskedQuestion(
        column=column, text=text, is_score=True, span=_span(members[0]), asked_after=asked_after
    )


def _span(question: Question) -> float:
    if isinstance(question, NumericQuestion):
        return question.maximum - question.minimum
    assert isinstance(question, ClosedQuestion)
    codes = [float(question.exported(value)) for value in question.values]
    return max(codes) - min(codes)
