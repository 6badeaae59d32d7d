"""The columns of a study's exports, each with its entry in the codebook."""

from collections.abc import Iterator, Sequence

from explainee.design.questions import Question, scale_scores
from explainee.design.stages import Questionnaire
from studies.models import Participant
from studies.paradigm import Paradigm
from studies.specification import right_column, task_questions

Column = tuple[str, str]

WORKER = ("worker_id", "The participant's random pseudonym.")
SIMULATED = ("simulated", "True if no person gave these answers.")
ORDER = ("condition_order", "The conditions that the participant saw, in their order, joined with __.")
EXCLUSION = ("exclusion_reason", "Why the participant is left out of the analysis. Empty if they are in it.")
TRAP = ("trap", "True if the trial was a trap. Traps are in no other table.")
ABOUT_A_PARTICIPANT = (
    WORKER,
    ("status", f"How far they came: one of {', '.join(Participant.Status.values)}."),
    ORDER,
    ("consent_version", "The version of the consent text that they agreed to."),
    ("arrived_at", "When they opened the link (UTC)."),
    ("finished_at", "When their last answer was stored (UTC)."),
    ("minutes", "From arrival to the last answer."),
    ("median_seconds", "Their median time for a trial."),
    ("failed_traps", "How many traps they failed."),
    ("reloads", "How often they loaded the trials' page again."),
    ("flags", "away: over a minute in other tabs. automation: signs of a program. Flags exclude nobody."),
    EXCLUSION,
    SIMULATED,
)


def of_participants(paradigm: Paradigm) -> Iterator[Column]:
    yield from ABOUT_A_PARTICIPANT
    for stage in paradigm.study.stages.of_type(Questionnaire):
        yield from _of_questions(stage.questions)


def of_ratings(paradigm: Paradigm) -> Iterator[Column]:
    study = paradigm.study
    yield WORKER
    yield paradigm.item_column, "The item's id."
    yield paradigm.condition_column, f"One of {', '.join(study.condition_labels)}."
    for factor in study.factors:
        yield factor, "The condition's level of this factor."
    yield ORDER
    yield "stage", f"One of {', '.join(stage.name for stage in study.stages.tasks)}."
    yield (
        "display_index",
        "How many trials, traps aside, the participant had seen before. From 0, across blocks.",
    )
    yield from paradigm.columns().items()
    yield from _of_questions(task_questions(study))
    for name in sorted({name for item in paradigm.items for name in item.covariates}):
        yield name, "A covariate of the item, from the researcher's file."
    yield "completion_time_ms", "From the painting of the stimulus to the answer, by the browser's clock."
    yield "comment", "What the participant wrote about this trial."
    yield EXCLUSION
    yield SIMULATED


def of_comments(paradigm: Paradigm) -> Iterator[Column]:
    yield from of_ratings(paradigm)
    yield TRAP


def _of_questions(questions: Sequence[Question]) -> Iterator[Column]:
    for question in questions:
        yield question.column, question.codebook_entry
        if column := right_column(question):
            yield column, f"1 if {question.column} is the item's {getattr(question, 'asks_for', '')}, else 0."
    for name, members in scale_scores(list(questions)).items():
        listed = ", ".join(each.column + (" (reversed)" if each.reversed else "") for each in members)
        yield name, f"The mean of those that were answered of {listed}."
