"""What a study's design says about the analysis of its ratings export."""

from collections.abc import Collection

from explainee.design.questions import Choice, Question, scale_scores
from explainee.design.stages import questions_of
from explainee.stats.specification import Outcome, Specification, Variable
from studies.models import Study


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


def specification_of(
    study: Study, item_column: str, item_noun: str, condition_column: str, left_out: Collection[str]
) -> Specification:
    """An outcome for each scale score, and for each other question that has numbers for answers."""
    questions = [question for question in task_questions(study) if question.name not in left_out]
    scores = scale_scores(questions)
    outcomes = [Outcome(name, name.replace("_", " ").capitalize(), "continuous") for name in scores]
    for question in questions:
        if question.family and not getattr(question, "score", None):
            outcomes.append(Outcome(question.column, question.text, question.family))
    return Specification(
        outcomes=tuple(outcomes),
        conditions=study.condition_labels,
        item=Variable(item_column, item_noun),
        condition=Variable(condition_column, "condition"),
        baseline=baseline_of(study),
        factors={name: {each.key: each.levels[name] for each in study.conditions} for name in study.factors},
    )
