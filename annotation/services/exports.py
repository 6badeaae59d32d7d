"""The study's tables. Downloads and analyses read the same text, so they give the same numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from annotation.models import Trial
from explainee.design import Role, order_name
from explainee.design.questions import Answer, Question
from explainee.design.stages import Questionnaire
from explainee.files import Source, csv_lines
from studies.models import Participant, Study
from studies.registry import paradigm_of
from studies.services.study_file import export_study

Columns = dict[str, str]
TRIALS_PER_QUERY = 5000

WORKER = {"worker_id": "The participant's random pseudonym."}
SIMULATED = {"simulated": "True if no person gave these answers."}
ORDER = {"condition_order": "The conditions that the participant saw, in their order, joined with __."}
EXCLUSION = {"exclusion_reason": "Why the participant is left out of the analysis. Empty if they are in it."}
PARTICIPANT_COLUMNS = {
    **WORKER,
    "status": f"How far they came: one of {', '.join(Participant.Status.values)}.",
    **ORDER,
    "consent_version": "The version of the consent text that they agreed to.",
    "arrived_at": "When they opened the link (UTC).",
    "finished_at": "When their last answer was stored (UTC).",
    "minutes": "From arrival to the last answer.",
    "median_seconds": "Their median time for a trial.",
    "failed_traps": "How many traps they failed.",
    "reloads": "How often they loaded the trials' page again.",
    "flags": "away: over a minute in other tabs. automation: signs of a program. Flags exclude nobody.",
    **EXCLUSION,
    **SIMULATED,
}


def rating_columns(study: Study) -> Columns:
    paradigm = paradigm_of(study)
    return {
        **WORKER,
        paradigm.item_column: "The item's id.",
        paradigm.condition_column: f"One of {', '.join(study.condition_labels)}.",
        **ORDER,
        "display_index": (
            "How many trials, traps aside, the participant had seen before. From 0, across blocks."
        ),
        **paradigm.columns,
        **_question_columns(study.stages.trials.questions),
        "completion_time_ms": "From the painting of the stimulus to the answer, by the browser's clock.",
        "comment": "What the participant wrote about this trial.",
        **EXCLUSION,
        **SIMULATED,
    }


def participant_columns(study: Study) -> Columns:
    asked_once = [question for stage in study.stages.of_type(Questionnaire) for question in stage.questions]
    return PARTICIPANT_COLUMNS | _question_columns(asked_once)


def _question_columns(questions: Iterable[Question]) -> Columns:
    return {question.column: question.codebook_entry for question in questions}


def _answer_cells(study: Study, stage: int, answer: Answer) -> dict[str, Any]:
    return {
        question.column: question.exported(answer[question.name]) for question in study.stages.asked_in(stage)
    }


def comment_columns(study: Study) -> Columns:
    return rating_columns(study) | {"trap": "True if the trial was a trap. Traps are in no other table."}


def ratings_csv(study: Study) -> Iterator[str]:
    return _csv(rating_columns(study), _trial_rows(study, role=Role.TASK))


def comments_csv(study: Study) -> Iterator[str]:
    return _csv(comment_columns(study), _trial_rows(study, comment__gt=""))


def participants_csv(study: Study) -> Iterator[str]:
    return _csv(participant_columns(study), _participant_rows(study))


TABLES: dict[str, Callable[[Study], Iterator[str]]] = {
    "ratings": ratings_csv,
    "participants": participants_csv,
    "comments": comments_csv,
}


def codebook_csv(study: Study) -> Iterator[str]:
    tables = {
        "ratings": rating_columns(study),
        "participants": participant_columns(study),
        "comments": comment_columns(study),
    }
    rows = ((f"{table}.csv", *entry) for table, columns in tables.items() for entry in columns.items())
    return csv_lines(["file", "column", "meaning"], rows)


DOWNLOADS: dict[str, Callable[[Study], Iterable[str]]] = {
    **{f"{name}.csv": table for name, table in TABLES.items()},
    "codebook.csv": codebook_csv,
    "study.json": lambda study: [export_study(study)],
}


def ratings_source(study: Study) -> Source:
    return Source("ratings.csv", b"".join(piece.encode() for piece in ratings_csv(study)))


def _csv(columns: Columns, rows: Iterator[dict[str, Any]]) -> Iterator[str]:
    return csv_lines(list(columns), (list(map(row.get, columns)) for row in rows))


def _batches(study: Study, size: int) -> Iterator[list[Participant]]:
    """Participants a few at a time, each batch by a short query, so that a slow download holds no cursor."""
    last = 0
    while batch := list(study.participants.counted().filter(pk__gt=last).select_related("consent")[:size]):
        yield batch
        last = batch[-1].pk


def _identity(study: Study, participant: Participant) -> dict[str, Any]:
    unfinished = "" if participant.status == Participant.Status.COMPLETED else "did not finish"
    return {
        "worker_id": participant.pseudonym,
        "condition_order": "" if participant.order is None else order_name(study.orders[participant.order]),
        "exclusion_reason": participant.exclusion_reason or unfinished,
        "simulated": study.simulated,
    }


def _trial_rows(study: Study, **only: Any) -> Iterator[dict[str, Any]]:
    paradigm = paradigm_of(study)
    fields: tuple[str, ...] = ("participant_id", "stage", "role", "item_id", "condition", "display_index")
    fields += ("shown", "answer", "time_ms", "comment")
    for batch in _batches(study, max(1, TRIALS_PER_QUERY // max(10, len(paradigm.items)))):
        identities = {participant.pk: _identity(study, participant) for participant in batch}
        trials = Trial.objects.filter(participant_id__in=identities, answered_at__isnull=False, **only)
        for trial in trials.order_by("participant_id", "position").values_list(*fields, named=True):
            row = {
                **identities[trial.participant_id],
                **_answer_cells(study, trial.stage, trial.answer),
                paradigm.condition_column: trial.condition,
                "display_index": trial.display_index,
                "completion_time_ms": trial.time_ms,
                "comment": trial.comment,
                "trap": trial.role == Role.TRAP,
            }
            if item := paradigm.items_by_pk.get(trial.item_id):
                row[paradigm.item_column] = item.name
                row |= paradigm.export_row(item, paradigm.shown_type.model_validate(trial.shown))
            yield row


def _participant_rows(study: Study) -> Iterator[dict[str, Any]]:
    for batch in _batches(study, 500):
        replies: dict[int, dict[str, Any]] = defaultdict(dict)
        filled_in = Trial.objects.filter(
            participant__in=batch, role=Role.QUESTIONNAIRE, answered_at__isnull=False
        )
        for participant_id, stage, answer in filled_in.values_list("participant", "stage", "answer"):
            replies[participant_id] |= _answer_cells(study, stage, answer or {})
        for participant in batch:
            times = {"arrived_at": participant.arrived_at, "finished_at": participant.finished_at}
            yield {
                **_identity(study, participant),
                **{name: time and time.isoformat(timespec="seconds") for name, time in times.items()},
                "status": participant.status,
                "consent_version": participant.consent and participant.consent.number,
                "minutes": participant.minutes and round(participant.minutes, 2),
                "median_seconds": participant.median_seconds,
                "failed_traps": participant.failed_traps,
                "reloads": participant.reloads,
                "flags": " ".join(participant.flags),
                **replies[participant.pk],
            }
