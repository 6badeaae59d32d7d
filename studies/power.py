"""What a study's design says about the measures that a power plan can be made for."""

from collections.abc import Mapping, Sequence

from explainee.design.questions import ClosedQuestion, NumericQuestion, Question
from explainee.design.stages import Trials
from explainee.power.conditions import defaults
from explainee.power.conditions.measures import Measure, Task
from explainee.stats.specification import Outcome


def measures_of_questions(
    outcomes: Mapping[str, Outcome], tasks: Sequence[tuple[Trials, Task]]
) -> list[Measure]:
    """One for each outcome that is a question of the trials, or the score of several."""
    measures = []
    for name, outcome in outcomes.items():
        asking = [(_asked_for(outcome, trials), stage) for trials, stage in tasks]
        stages = [stage for question, stage in asking if question]
        if not stages:
            continue
        question = next(question for question, _ in asking if question)
        if outcome.family == "binary":
            measures.append(defaults.share(name, outcome.label, stages))
        else:
            measures.append(defaults.number(name, outcome.label, stages, _span(question)))
    return measures


def _asked_for(outcome: Outcome, trials: Trials) -> Question | None:
    asked = (*trials.first_questions, *trials.questions)
    return next(
        (each for each in asked if outcome.column in (each.column, getattr(each, "score", None))), None
    )


def _span(question: Question) -> float:
    if isinstance(question, NumericQuestion):
        return question.maximum - question.minimum
    assert isinstance(question, ClosedQuestion)
    codes = [float(question.exported(value)) for value in question.values]
    return max(codes) - min(codes)
