"""The study's tables. Downloads and analyses are written by the same code, so they give the same numbers."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter, itemgetter
from statistics import fmean
from typing import Any, cast

from django.db.models import Q, QuerySet

from annotation.models import Event, Trial
from annotation.services import events, preregistration
from annotation.services.rendering import asked_in, view_of
from explainee.analysis.design import DESIGN_COLUMN, FAILED_DISPLAY_COLUMN, FLAGS_COLUMN
from explainee.design import Role, order_name
from explainee.design.events import EventKind
from explainee.design.questions import (
    Answer,
    Choice,
    Highlight,
    Marking,
    Question,
    Value,
    asks_for,
    marking_of,
    scale_scores,
)
from explainee.design.stages import Trials
from explainee.files import Source, csv_lines
from studies.models import Participant, Study
from studies.registry import task_of
from studies.services import columns, plans
from studies.services.study_file import stream_study
from studies.task import Task

Cells = dict[str, Any]
RATINGS, CALIBRATION, OTHER_ANSWERS = "ratings.csv", "calibration.csv", "other-answers.csv"
PARTICIPANTS, COMMENTS, CODEBOOK = "participants.csv", "comments.csv", "codebook.csv"
EVENTS = "events.csv"
COLUMNS: dict[str, Callable[[Task], Iterable[columns.Column]]] = {
    RATINGS: columns.of_ratings,
    CALIBRATION: columns.of_trials,
    OTHER_ANSWERS: columns.of_other_answers,
    PARTICIPANTS: columns.of_participants,
    COMMENTS: columns.of_comments,
    EVENTS: columns.of_events,
}
TRIALS_PER_QUERY = 5000
# The screens whose answers also join the rows of their item or their block.
JOINED_ROLES = (Role.FIRST_ANSWER, Role.BLOCK)
# Why someone is left out whom no rule and no researcher excluded.
WITHOUT_RULE: dict[str, str] = {
    Participant.Status.COMPLETED: "",
    Participant.Status.WITHDRAWN: "withdrew",
    Participant.Status.ERASED: "erased on request",
}


class Tables:
    """A study's tables with all that its researchers may see. `public.PublicTables` holds less."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.study = task.study
        self._happened: Mapping[int, set[str]] = {}
        """The kinds of event in each trial of the participants who are being written."""

    def names(self) -> list[str]:
        """List the tables that this study can have rows in."""
        optional = {CALIBRATION: bool(self.study.stages.calibrations), EVENTS: self.study.records_events}
        return [name for name in COLUMNS if optional.get(name, True)]

    def columns(self, table: str) -> dict[str, str]:
        """Return each column's entry in the codebook."""
        return dict(COLUMNS[table](self.task))

    def csv(self, table: str) -> Iterator[str]:
        rows = {
            RATINGS: self._rating_rows,
            CALIBRATION: lambda: self._trial_rows(Role.CALIBRATION),
            COMMENTS: lambda: self._trial_rows(None),
            OTHER_ANSWERS: self._other_answer_rows,
            PARTICIPANTS: self._participant_rows,
            EVENTS: self._event_rows,
        }[table]()
        names = list(self.columns(table))
        return csv_lines(names, (list(map(row.get, names)) for row in rows))

    def codebook(self) -> Iterator[str]:
        rows = ((table, *entry) for table in self.names() for entry in self.columns(table).items())
        return csv_lines(["file", "column", "meaning"], rows)

    def people(self) -> QuerySet[Participant]:
        return self.study.participants.counted()

    def answer_cells(self, question: Question, value: Value, marking: Marking) -> Cells:
        return question.cells(value, marking)

    def stored(self, question: Question, value: Value) -> Value:
        """Return a stored answer as the items of these tables spell it."""
        return value

    def comment_cell(self, comment: str) -> str:
        return comment

    def event_cells(self, event: Event) -> Cells:
        return {"event": event.kind, "target": event.target, "value": event.value, "time_ms": event.time_ms}

    def item_cells(self, trial: Trial) -> Cells:
        """Return what the tables say about the item of a trial that has one."""
        view = view_of(self.task, trial)
        return {
            self.task.item_column: view.item.name,
            **view.screen.condition.levels,
            **view.item.covariates,
            # A task may know more than it lists, under a name that a question is free to take.
            **{
                name: cell
                for name, cell in self.task.template.export_row(view).items()
                if name in self._own_columns
            },
        }

    @cached_property
    def _own_columns(self) -> dict[str, str]:
        return self.task.template.columns()

    @cached_property
    def _event_columns(self) -> dict[str, str]:
        return dict(columns.of_procedure(self.task))

    @cached_property
    def _counts_both_screens(self) -> bool:
        return columns.counts_both_screens(self.study)

    def _batches(self, size: int) -> Iterator[list[Participant]]:
        """Yield a few participants at a time, by short queries, so that a slow download holds no cursor."""
        last = 0
        while batch := list(self.people().filter(pk__gt=last).select_related("consent")[:size]):
            yield batch
            last = batch[-1].pk

    def _answered(self, wanted: Q) -> Iterator[tuple[Cells, list[Trial]]]:
        """Yield each participant's identifying cells, with those of their answered trials that are wanted."""
        for batch in self._batches(max(1, TRIALS_PER_QUERY // max(10, self.study.items.count()))):
            identities = {participant.pk: self._identity(participant) for participant in batch}
            answered = Trial.objects.filter(wanted, participant_id__in=identities, answered_at__isnull=False)
            self._happened = events.kinds_by_trial(identities) if self._event_columns else {}
            # As named tuples, which for a million rows is far quicker than models.
            rows = answered.order_by("participant_id", "position").values_list(named=True)
            for pk, trials in groupby(cast(Iterable[Trial], rows), lambda trial: trial.participant_id):
                yield identities[pk], list(trials)

    def _identity(self, participant: Participant) -> Cells:
        study, order = self.study, participant.order
        unfinished = WITHOUT_RULE.get(participant.status, "did not finish")
        return {
            "worker_id": participant.pseudonym,
            "condition_order": "" if order is None else order_name(study.orders[order]),
            "exclusion_reason": participant.exclusion_reason or unfinished,
            FLAGS_COLUMN: " ".join(participant.flags),
            "simulated": study.simulated,
        }

    def _rating_rows(self) -> Iterator[Cells]:
        design = plans.analysis_design(self.task).model_dump_json()
        scores = {column: name for column, (name, _) in columns.questionnaire_scores_of(self.task).items()}
        for _, rows in groupby(self._trial_rows(Role.TASK, scores), itemgetter("worker_id")):
            # Once for each participant, so that it outlasts leaving some of them out.
            yield next(rows) | {DESIGN_COLUMN: design}
            yield from rows  # noqa: B031

    def _trial_rows(self, role: Role | None, scores: Mapping[str, str] = {}) -> Iterator[Cells]:
        """Yield a row for each trial of this role or, without a role, for each trial with a comment.

        `scores` has the names of the questionnaires' scores to add, by their columns.
        """
        wanted = Q(role=role) if role else Q(comment__gt="")
        if scores:
            wanted |= Q(role=Role.QUESTIONNAIRE)
        # One query reads both, so that no row lacks a first answer that was given meanwhile.
        for identity, trials in self._answered(wanted | Q(role__in=JOINED_ROLES)):
            joined = {
                (each.stage, each.condition, each.item_id): self._answer_cells(each)
                for each in trials
                if each.role in JOINED_ROLES
            }
            replies = ChainMap(
                *(
                    self._answer_cells(each)
                    for each in trials[::-1]
                    if scores and each.role == Role.QUESTIONNAIRE
                )
            )
            firsts = {(each.stage, each.item_id): each for each in trials if each.role == Role.FIRST_ANSWER}
            identity |= {column: replies.get(name) for column, name in scores.items()}
            for trial in (each for each in trials if (each.role == role if role else each.comment)):
                first = firsts.get((trial.stage, trial.item_id))
                yield {
                    **identity,
                    **self._trial_cells(trial),
                    **(self._procedure_cells(trial, first) if role else {}),
                    **joined.get((trial.stage, trial.condition, trial.item_id), {}),
                    **joined.get((trial.stage, trial.condition, None), {}),
                    **self._answer_cells(trial, first.answer if first else None),
                }

    def _trial_cells(self, trial: Trial) -> Cells:
        stage = self.study.stages[trial.stage]
        return {
            self.task.condition_column: trial.condition,
            "stage": stage.name if isinstance(stage, Trials) else stage.type,
            "display_index": trial.display_index,
            "completion_time_ms": trial.time_ms,
            "time_away_ms": trial.away_ms,
            "comment": self.comment_cell(trial.comment),
            "trap": trial.role == Role.TRAP,
            **(self.item_cells(trial) if trial.item_id else {}),
        }

    def _procedure_cells(self, trial: Trial, first: Trial | None) -> Cells:
        """Return what sums up a trial's events, with those on the screen of its first answer."""
        cells: Cells = {}
        if first and self._counts_both_screens:
            cells["completion_time_ms"] = (trial.time_ms or 0) + (first.time_ms or 0)
            cells["time_away_ms"] = (trial.away_ms or 0) + (first.away_ms or 0)
        if not self._event_columns:
            return cells
        kinds = {kind for each in (trial, first) if each for kind in self._happened.get(each.id, ())}
        view = view_of(self.task, trial)
        is_on_request = view.screen.holds_back_advice and view.screen.condition.advice == "on request"
        summary = {
            "advice_opened": int(EventKind.ADVICE in kinds) if is_on_request else None,
            "timed_out": int(EventKind.TIMED_OUT in kinds) if view.screen.most_seconds else None,
            "shows_link": int(bool(self.task.links_in(view)))
            if "shows_link" in self._event_columns
            else None,
            "followed_link": int(EventKind.FOLLOWED in kinds),
            FAILED_DISPLAY_COLUMN: int(EventKind.DISPLAY_FAILED in kinds),
        }
        return cells | {name: summary[name] for name in self._event_columns}

    def _event_rows(self) -> Iterator[Cells]:
        """Yield the events of all trials, also of one that was left without an answer."""
        for batch in self._batches(20):
            identities = {participant.pk: self._identity(participant) for participant in batch}
            own = Event.objects.filter(trial__participant__in=batch).exclude(kind=EventKind.STARTED)
            order = ("trial__participant", "trial__position", "time_ms", "pk")
            for trial, happened in groupby(own.select_related("trial").order_by(*order), attrgetter("trial")):
                screen = {"screen": trial.position, "role": trial.role}
                cells = identities[trial.participant_id] | self._trial_cells(trial) | screen
                yield from (cells | self.event_cells(event) for event in happened)

    def _marked(self, trial: Trial, first: Answer | None = None) -> tuple[list[Question], Answer, Marking]:
        """Return a trial's questions and answers, and what marks them. `first` is its first answers."""
        (questions, case), given = asked_in(self.task, trial), trial.answer or {}
        answer = {
            each.name: self.stored(each, value)
            for each in questions
            if (value := given.get(each.name)) is not None
        }
        judged = (
            filter(asks_for, cast(Trials, self.study.stages[trial.stage]).first_questions) if first else ()
        )
        first_answer = next(((first or {}).get(each.name) for each in judged), None)
        marking = marking_of(questions, dict(answer), case, first_answer)
        if case and any(isinstance(each, Highlight) for each in questions):
            marking = marking._replace(word_scores=self.task.word_scores(view_of(self.task, trial).item))
        return questions, dict(answer), marking

    def _answer_cells(self, trial: Trial, first: Answer | None = None) -> Cells:
        questions, answer, marking = self._marked(trial, first)
        cells: Cells = {}
        for question in questions:
            value = answer.get(question.name)
            cells |= {question.column: None} if value is None else self.answer_cells(question, value, marking)
        return cells | _scores(questions, answer)

    def _other_answer_rows(self) -> Iterator[Cells]:
        for identity, trials in self._answered(Q(role__in=columns.OTHER_ROLES)):
            for trial in trials:
                questions, answer, marking = self._marked(trial)
                screen = identity | self._trial_cells(trial)
                screen |= {
                    "screen": trial.position,
                    "role": trial.role,
                    "attempt": trial.shown.get("attempt"),
                }
                for question in questions:
                    value, right = answer.get(question.name), self._right_answer(trial, question, marking)
                    cells = {} if value is None else self.answer_cells(question, value, marking)
                    is_right = None if value is None or right is None else int(value == right)
                    if trial.role != Role.TRAP:
                        is_right = cells.get(f"{question.column}_right", is_right)
                    yield screen | {
                        "question": question.name,
                        "answer": cells.get(question.typed_column or question.column),
                        "right_answer": None if right is None else question.exported(right),
                        "is_right": is_right,
                    }
                for name, score in _scores(questions, answer).items():
                    yield screen | {"question": name, "answer": score, "right_answer": None, "is_right": None}

    def _right_answer(self, trial: Trial, question: Question, marking: Marking) -> Value | None:
        stage = self.study.stages[trial.stage]
        if not isinstance(stage, Trials):
            return question.right_answer if isinstance(question, Choice) else None
        if trial.role == Role.TRAP:
            is_trapped = question.name == stage.trap_question.name
            return self.stored(question, trial.shown["expected"]) if is_trapped else None
        return question.right_answer_in(marking.case)

    def _participant_rows(self) -> Iterator[Cells]:
        for batch in self._batches(500):
            replies: dict[int, Cells] = defaultdict(dict)
            for trial in Trial.objects.filter(participant__in=batch, role=Role.QUESTIONNAIRE):
                replies[trial.participant_id] |= self._answer_cells(trial)
            for participant in batch:
                times = {"arrived_at": participant.arrived_at, "finished_at": participant.finished_at}
                yield {
                    **self._identity(participant),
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


def _scores(questions: list[Question], answer: Mapping[str, Any]) -> dict[str, float]:
    """Return one screen's scale scores, each as the mean of its questions that were answered."""
    scores = {}
    for name, members in scale_scores(questions).items():
        if keyed := [each.keyed(answer[each.name]) for each in members if answer.get(each.name) is not None]:
            scores[name] = round(fmean(keyed), 6)
    return scores


def _table_csv(table: str, study: Study) -> Iterator[str]:
    return Tables(task_of(study)).csv(table)


def codebook_csv(study: Study) -> Iterator[str]:
    return Tables(task_of(study)).codebook()


TABLES = {table: partial(_table_csv, table) for table in COLUMNS}
ratings_csv, participants_csv, comments_csv = TABLES[RATINGS], TABLES[PARTICIPANTS], TABLES[COMMENTS]
DOWNLOADS: dict[str, Callable[[Study], Iterable[str]]] = {
    **TABLES,
    CODEBOOK: codebook_csv,
    "study.json": stream_study,
    "preregistration.txt": preregistration.as_text,
}


def ratings_source(study: Study) -> Source:
    return Source(RATINGS, b"".join(map(str.encode, ratings_csv(study))))
