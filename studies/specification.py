"""What a study's design says about the analysis of its ratings export."""

import textwrap
from collections.abc import Collection, Sequence
from typing import Literal

from explainee.analysis.design import AskedQuestion, HighlightedText
from explainee.design.questions import (
    Checkboxes,
    ClosedQuestion,
    Highlight,
    NumericQuestion,
    Probability,
    Question,
    Scale,
    asks_for,
    scale_scores,
)
from explainee.design.stages import Questionnaire, questions_of
from explainee.wording import column_key
from studies.models import Study

# A spreadsheet's cell must hold the texts of all questions.
LONGEST_TEXT = 200


def task_questions(study: Study) -> list[Question]:
    """Those that have a column in the ratings export, each once."""
    asked = {question.name: question for stage in study.stages.tasks for question in questions_of(stage)}
    return list(asked.values())


def baseline_of(study: Study) -> str | None:
    """Return the key of the condition without an explanation, or else of the first of several procedures."""
    unexplained = [condition for condition in study.conditions if not condition.source]
    # With the bare prediction and without the model at all, the explanations are compared with the former.
    unexplained.sort(key=lambda condition: not condition.shows_prediction)
    if study.varies_procedure and not any(condition.shows_prediction for condition in unexplained):
        return study.conditions[0].key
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
    # An estimate is measured by its error, and a probability has a mean of its own too.
    questions = [
        each
        for each in task_questions(study)
        if isinstance(each, Probability) or not (each.name in left_out or asks_for(each))
    ]
    of_trials = {
        each.name for stage in study.stages.tasks for each in (*stage.first_questions, *stage.questions)
    }
    asked = [
        as_score(name, members, "trial" if any(each.name in of_trials for each in members) else "block")
        for name, members in scale_scores(questions).items()
    ]
    for each in questions:
        after: Literal["trial", "block"] = "trial" if each.name in of_trials else "block"
        if isinstance(each, Checkboxes):
            asked += [
                AskedQuestion(
                    column=column,
                    text=_short(option.label),
                    is_binary=True,
                    is_tick=True,
                    span=1,
                    asked_after=after,
                )
                for column, option in each.option_columns.items()
            ]
        elif each.family and not getattr(each, "score", None):
            asked.append(
                AskedQuestion(
                    column=each.column,
                    text=_short(each.text),
                    is_binary=each.family == "binary",
                    event_column=each.event_column if isinstance(each, Probability) else None,
                    span=_span(each),
                    asked_after=after,
                )
            )
    return asked


def highlighted_texts(study: Study) -> list[HighlightedText]:
    return [
        HighlightedText(
            column=each.column,
            text=_short(each.text),
            language=study.text_language,
            share_column=each.share_column,
            attributions=each.attribution_columns,
        )
        for each in task_questions(study)
        if isinstance(each, Highlight)
    ]


def _short(text: str) -> str:
    return textwrap.shorten(text, LONGEST_TEXT, placeholder="…") if len(text) > LONGEST_TEXT else text


def as_score(
    column: str, members: Sequence[Scale], asked_after: Literal["trial", "block", "study"]
) -> AskedQuestion:
    text = column.replace("_", " ").capitalize()
    return AskedQuestion(
        column=column, text=text, is_score=True, span=_span(members[0]), asked_after=asked_after
    )


def _span(question: Question) -> float:
    if isinstance(question, Probability):
        return 1
    if isinstance(question, NumericQuestion):
        return question.maximum - question.minimum
    assert isinstance(question, ClosedQuestion)
    codes = [float(str(question.exported(value))) for value in question.values]
    return max(codes) - min(codes)
