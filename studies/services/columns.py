"""The columns of a study's exports, each with its entry in the codebook."""

from collections.abc import Iterator, Sequence

from explainee.analysis.design import DESIGN_COLUMN, FAILED_DISPLAY_COLUMN, FLAGS_COLUMN
from explainee.design import Role
from explainee.design.events import MEANINGS
from explainee.design.questions import Question, Scale, scale_scores
from explainee.design.stages import Questionnaire, questions_of
from studies.models import Participant, Study
from studies.specification import questionnaire_scores, task_questions
from studies.task import Task

Column = tuple[str, str]

# A task's answers are in ratings.csv and a questionnaire's in participants.csv. Feedback asks nothing.
OTHER_ROLES = [
    role for role in Role if role not in (Role.TASK, Role.QUESTIONNAIRE, Role.FEEDBACK, Role.INSTRUCTIONS)
]

WORKER = ("worker_id", "The participant's random pseudonym.")
SIMULATED = ("simulated", "True if no person gave these answers.")
ORDER = ("condition_order", "The conditions that the participant saw, in their order, joined with __.")
EXCLUSION = ("exclusion_reason", "Why the participant is left out of the analysis. Empty if they are in it.")
DESIGN = (
    DESIGN_COLUMN,
    "In each participant's first row, the study's conditions, questions and plan, from which `analyze` "
    "repeats the study's own analysis.",
)
TRAP = ("trap", "True if the trial was a trap.")
TIME = (
    "completion_time_ms",
    "From the painting of the stimulus to the answer, by the browser's clock, but at most the time since the "
    "previous answer by the server's.",
)
FLAGS = (
    "away: over a minute in other tabs. often_away: left the tab in many trials. copied: copied the case. "
    "pasted: pasted an answer. automation: signs of a program. Flags exclude nobody."
)
SCREEN = ("screen", "The screen's place among the participant's screens. A later screen has a higher number.")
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
    ("flags", FLAGS),
    EXCLUSION,
    SIMULATED,
)


def of_participants(task: Task) -> Iterator[Column]:
    yield from ABOUT_A_PARTICIPANT
    for stage in task.study.stages.of_type(Questionnaire):
        yield from _of_questions(stage.questions, scale_scores(stage.questions))


def of_ratings(task: Task) -> Iterator[Column]:
    yield from of_trials(task)
    for column, (name, _) in questionnaire_scores_of(task).items():
        yield column, f"The participant's score {name} in participants.csv."
    yield DESIGN


def questionnaire_scores_of(task: Task) -> dict[str, tuple[str, list[Scale]]]:
    """Return the scale scores that ratings.csv repeats from the questionnaires, by their column there."""
    has_any = any(scale_scores(stage.questions) for stage in task.study.stages.of_type(Questionnaire))
    return questionnaire_scores(task.study, [*dict(of_trials(task)), DESIGN_COLUMN]) if has_any else {}


def of_trials(task: Task) -> Iterator[Column]:
    study = task.study
    yield WORKER
    yield task.item_column, "The item's id."
    yield task.condition_column, f"One of {', '.join(study.condition_labels)}."
    for factor in study.factors:
        yield factor, "The condition's level of this factor."
    yield ORDER
    yield "stage", f"One of {', '.join(stage.name for stage in study.stages.tasks)}."
    yield (
        "display_index",
        "How many trials, traps aside, the participant had seen before. From 0, across blocks.",
    )
    yield from task.template.columns().items()
    yield from _of_questions(_as_asked(task, task_questions(study)), _task_scores(study))
    for name in sorted({name for each in study.items.values_list("covariates", flat=True) for name in each}):
        yield name, "A covariate of the item, from the researcher's file."
    yield from of_procedure(task)
    both = " It includes the time for any first answer." * counts_both_screens(study)
    yield TIME[0], TIME[1] + both
    yield "time_away_ms", "The part of that time in which the tab was hidden."
    yield "comment", "What the participant wrote about this trial."
    yield FLAGS_COLUMN, f"The participant's flags. {FLAGS}"
    yield EXCLUSION
    yield SIMULATED


def counts_both_screens(study: Study) -> bool:
    """Where only some conditions ask for a first answer, a fair comparison of times must include it."""
    return any(
        len({bool(stage.asked_in(Role.FIRST_ANSWER, each)) for each in study.conditions}) > 1
        for stage in study.stages.tasks
    )


def of_procedure(task: Task) -> Iterator[Column]:
    """Yield the columns that sum up a trial's events, for the features that the study uses."""
    study = task.study
    if any(condition.advice == "on request" for condition in study.conditions):
        yield "advice_opened", "1 if the advice was asked for, else 0. Empty unless it came on request."
    if any(condition.most_seconds for condition in study.conditions):
        yield (
            "timed_out",
            "1 if the time ran out, which can leave answers blank, else 0. Empty without a limit.",
        )
    if study.records_events and task.settings.links_can_be_followed:
        yield "shows_link", "1 if the case or its explanation has a link, else 0."
        yield "followed_link", "1 if the participant followed a link, else 0."
    if study.own_displays:
        yield FAILED_DISPLAY_COLUMN, "1 if the own display failed in this trial, else 0. events.csv says why."


def of_events(task: Task) -> Iterator[Column]:
    yield WORKER
    yield SCREEN
    yield "stage", "The name of the stage of trials, or else the kind of stage."
    yield "role", f"What the screen was for: one of {', '.join(Role)}."
    yield task.item_column, "The item's id, if the screen showed an item."
    yield task.condition_column, f"One of {', '.join(task.study.condition_labels)}. Empty outside trials."
    yield "time_ms", "When it happened, counted from the painting of the screen by the browser's clock."
    yield "event", " ".join(f"{kind}: {meaning}" for kind, meaning in MEANINGS.items())
    yield "target", "What the event was about."
    yield "value", "What else the event tells."
    yield EXCLUSION
    yield SIMULATED


def of_comments(task: Task) -> Iterator[Column]:
    yield from of_trials(task)
    yield TRAP


def of_other_answers(task: Task) -> Iterator[Column]:
    """List the columns of a table with a row for each answer, in which no two questions can collide."""
    study = task.study
    stages = [stage for stage in study.stages if not isinstance(stage, Questionnaire)]
    questions = _as_asked(task, [question for stage in stages for question in questions_of(stage)])
    meanings = dict.fromkeys(f"{question.name}: {question.codebook_entry}" for question in questions)
    own = [
        WORKER,
        SCREEN,
        ("stage", "The name of the stage of trials, or check for a comprehension check."),
        ("role", f"What the screen was for: one of {', '.join(OTHER_ROLES)}."),
        ("attempt", "In a comprehension check, the number of the attempt, from 1."),
        (task.item_column, "The item's id, if the screen showed an item."),
        (task.condition_column, f"One of {', '.join(study.condition_labels)}. Empty in a check."),
        ORDER,
        ("question", "The question's name, or the name of a scale score of the screen's questions."),
        ("answer", f"Empty if the question was skipped. The questions are these. {' '.join(meanings)}"),
        ("right_answer", "The answer that the check, the trap or the item called for, if there is one."),
        ("is_right", "1 if the answer is right_answer, else 0."),
    ]
    yield from own
    names = dict(own)
    yield from (
        (name, entry) for name, entry in task.template.columns().items() if entry and name not in names
    )
    yield TIME
    yield EXCLUSION
    yield SIMULATED


def _as_asked(task: Task, questions: Sequence[Question]) -> list[Question]:
    """Return the questions as they are asked about an item of the main task, which may bring its options."""
    study = task.study
    case = (
        task.sample_case(study.stages.main_task, study.conditions[0])
        if study.stages.class_questions
        else None
    )
    return [question.for_item(case) for question in questions]


def _task_scores(study: Study) -> dict[str, list[Scale]]:
    """Return the questions behind each score's column. Where pages share a name, the item's own page wins."""
    scores = scale_scores(task_questions(study))
    for page in ("first_questions", "block_questions", "questions"):
        asked = {each.name: each for stage in study.stages.tasks for each in getattr(stage, page)}
        scores |= scale_scores(list(asked.values()))
    return scores


def _of_questions(questions: Sequence[Question], scores: dict[str, list[Scale]]) -> Iterator[Column]:
    for question in questions:
        yield from question.columns.items()
    for name, members in scores.items():
        listed = ", ".join(each.column + (" (reversed)" if each.reversed else "") for each in members)
        yield name, f"The mean of those that were answered of {listed}."
