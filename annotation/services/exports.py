"""The study's tables. Downloads and analyses read the same text, so they give the same numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from statistics import fmean
from typing import Any, cast

from django.db.models import Q

from annotation.models import Trial
from annotation.services.rendering import view_of
from explainee.design import Role, order_name
from explainee.design.questions import scale_scores
from explainee.design.stages import Trials
from explainee.files import Source, csv_lines
from studies.models import Participant, Study
from studies.paradigm import Paradigm
from studies.registry import paradigm_of
from studies.services import columns
from studies.services.study_file import export_study
from studies.specification import right_column

Cells = dict[str, Any]
TRIALS_PER_QUERY = 5000
# Why someone is left out whom no rule and no researcher excluded.
WITHOUT_RULE: dict[str, str] = {
    Participant.Status.COMPLETED: "",
    Participant.Status.WITHDRAWN: "withdrew",
    Participant.Status.ERASED: "erased on request",
}


def ratings_csv(study: Study) -> Iterator[str]:
    paradigm = paradigm_of(study)
    return _csv(columns.of_ratings(paradigm), _trial_rows(paradigm, Q(role=Role.TASK)))


def calibration_csv(study: Study) -> Iterator[str]:
    paradigm = paradigm_of(study)
    return _csv(columns.of_ratings(paradigm), _trial_rows(paradigm, Q(role=Role.CALIBRATION)))


def comments_csv(study: Study) -> Iterator[str]:
    paradigm = paradigm_of(study)
    return _csv(columns.of_comments(paradigm), _trial_rows(paradigm, Q(comment__gt="")))


def participants_csv(study: Study) -> Iterator[str]:
    paradigm = paradigm_of(study)
    return _csv(columns.of_participants(paradigm), _participant_rows(paradigm))


TABLES: dict[str, Callable[[Study], Iterator[str]]] = {
    "ratings": ratings_csv,
    "participants": participants_csv,
    "comments": comments_csv,
}


def codebook_csv(study: Study) -> Iterator[str]:
    paradigm = paradigm_of(study)
    tables = {
        "ratings": columns.of_ratings,
        "participants": columns.of_participants,
        "comments": columns.of_comments,
    }
    rows = ((f"{name}.csv", *entry) for name, of in tables.items() for entry in dict(of(paradigm)).items())
    return csv_lines(["file", "column", "meaning"], rows)


DOWNLOADS: dict[str, Callable[[Study], Iterable[str]]] = {
    **{f"{name}.csv": table for name, table in TABLES.items()},
    "calibration.csv": calibration_csv,
    "codebook.csv": codebook_csv,
    "study.json": lambda study: [export_study(study)],
}


def ratings_source(study: Study) -> Source:
    return Source("ratings.csv", b"".join(piece.encode() for piece in ratings_csv(study)))


def _csv(entries: Iterable[columns.Column], rows: Iterator[Cells]) -> Iterator[str]:
    names = list(dict(entries))
    return csv_lines(names, (list(map(row.get, names)) for row in rows))


def _batches(study: Study, size: int) -> Iterator[list[Participant]]:
    """Participants a few at a time, each batch by a short query, so that a slow download holds no cursor."""
    last = 0
    while batch := list(study.participants.counted().filter(pk__gt=last).select_related("consent")[:size]):
        yield batch
        last = batch[-1].pk


def _identity(study: Study, participant: Participant) -> dict[str, Any]:
    unfinished = WITHOUT_RULE.get(participant.status, "did not finish")
    return {
        "worker_id": participant.pseudonym,
        "condition_order": "" if participant.order is None else order_name(study.orders[participant.order]),
        "exclusion_reason": participant.exclusion_reason or unfinished,
        "simulated": study.simulated,
    }


def _answer_cells(paradigm: Paradigm, trial: Trial) -> Cells:
    questions, answer = paradigm.study.stages.asked_in(trial.stage, trial.role), trial.answer or {}
    cells: Cells = {}
    for question in questions:
        if (value := answer.get(question.name)) is None:
            continue
        cells[question.column] = question.exported(value)
        if trial.item_id and (column := right_column(question)):
            cells[column] = int(value == paradigm.right_answer(paradigm.items_by_pk[trial.item_id], question))
    for name, members in scale_scores(questions).items():
        if keyed := [each.keyed(cells[each.column]) for each in members if each.column in cells]:
            cells[name] = round(fmean(keyed), 6)
    return cells


def _trial_rows(paradigm: Paradigm, wanted: Q) -> Iterator[Cells]:
    study = paradigm.study
    has_companions = any(stage.first_questions or stage.block_questions for stage in study.stages.tasks)
    for batch in _batches(study, max(1, TRIALS_PER_QUERY // max(10, len(paradigm.items)))):
        identities = {participant.pk: _identity(study, participant) for participant in batch}
        answered = Trial.objects.filter(participant_id__in=identities, answered_at__isnull=False)
        # A first answer joins its item's row, and a block's answers join each row of the block.
        companions = answered.filter(role__in=[Role.FIRST_ANSWER, Role.BLOCK]) if has_companions else []
        joined = {
            (each.participant_id, each.stage, each.condition, each.item_id): _answer_cells(paradigm, each)
            for each in companions
        }
        # As named tuples, which for a million rows is far quicker than models.
        rows = answered.filter(wanted).order_by("participant_id", "position").values_list(named=True)
        for trial in cast(Iterable[Trial], rows):
            block = trial.participant_id, trial.stage, trial.condition
            yield {
                **identities[trial.participant_id],
                **joined.get((*block, trial.item_id), {}),
                **joined.get((*block, None), {}),
                **_trial_cells(paradigm, trial),
            }


def _trial_cells(paradigm: Paradigm, trial: Trial) -> Cells:
    stage = paradigm.study.stages[trial.stage]
    cells: Cells = {
        paradigm.condition_column: trial.condition,
        "stage": stage.name if isinstance(stage, Trials) else stage.type,
        "display_index": trial.display_index,
        "completion_time_ms": trial.time_ms,
        "comment": trial.comment,
        "trap": trial.role == Role.TRAP,
    }
    if trial.item_id:
        view = view_of(paradigm, trial)
        cells[paradigm.item_column] = view.item.name
        cells |= {**view.screen.condition.levels, **view.item.covariates, **paradigm.export_row(view)}
    return cells | _answer_cells(paradigm, trial)


def _participant_rows(paradigm: Paradigm) -> Iterator[Cells]:
    study = paradigm.study
    for batch in _batches(study, 500):
        replies: dict[int, Cells] = defaultdict(dict)
        for trial in Trial.objects.filter(participant__in=batch, role=Role.QUESTIONNAIRE):
            replies[trial.participant_id] |= _answer_cells(paradigm, trial)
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
