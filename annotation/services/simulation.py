"""Simulated participants. They enter only studies that are marked as simulated."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import cast

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotation.models import Event, Reply, ReportedEvent, Trial
from annotation.services import answers, calibration, frozen, journey, quality
from annotation.services.rendering import asked_in, view_of
from explainee.design import Role
from explainee.design.events import EventKind
from explainee.design.questions import (
    Answer,
    Checkboxes,
    Choice,
    ClosedQuestion,
    ItemHighlight,
    NumericQuestion,
    Question,
    Scale,
    Value,
)
from explainee.design.stages import Trials
from studies.models import Participant, Study
from studies.services import consent
from studies.task import Task, TrialView

# The medians of log-normal times. Nobody waits for them: they are what a browser would have reported.
CAREFUL_MS = 4500
CARELESS_MS = 500
SHARE_ASKING_FOR_ADVICE, SHARE_FOLLOWING_A_LINK = 0.6, 0.3


def made_up_answers(task: Task, trials: Sequence[Trial], seed: int, *, careful: bool) -> list[Answer]:
    """Trials that await calibration are changed to what they would show after these very answers."""
    given = _answers(task, trials, seed, careful)
    if not (waiting := list(filter(calibration.awaits_calibration, trials))):
        return given
    fitted = calibration.calibrated(task, waiting, zip(trials, given, strict=True))
    for trial, shown in zip(waiting, fitted, strict=True):
        trial.shown = shown
    # The same seed repeats the answers of the calibration.
    return _answers(task, trials, seed, careful)


def _answers(task: Task, trials: Sequence[Trial], seed: int, careful: bool) -> list[Answer]:
    """The task's, with random values for what it leaves open. The careful pass traps and checks."""
    stages, rng = task.study.stages, random.Random(seed)
    simulated = iter(
        task.template.simulate([_as_seen(task, each, seed) for each in trials if each.item_id], seed, careful)
    )
    given = []
    for trial in trials:
        answer = next(simulated) if trial.item_id else {}
        if trial.is_trap and careful:
            answer[cast(Trials, stages[trial.stage]).trap_question.name] = trial.shown["expected"]
        for question in asked_in(task, trial)[0]:
            if question.name not in answer:
                answer[question.name] = (
                    _careful_value(question, rng, seed) if careful else _any_value(question, rng)
                )
        given.append(answer)
    return given


def _as_seen(task: Task, trial: Trial, seed: int) -> TrialView:
    """Return a trial as this simulated participant saw it, who does not always ask for advice."""
    view = view_of(task, trial)
    if view.screen.holds_back_advice and view.screen.condition.advice == "on request":
        asks = random.Random(f"advice/{seed}/{trial.position}").random() < SHARE_ASKING_FOR_ADVICE
        return replace(view, screen=replace(view.screen, advice_is_due=asks))
    return view


def _events(task: Task, trial: Trial, seed: int, time_ms: int) -> list[ReportedEvent]:
    """Return the advice that a simulated participant gets, and any link that they follow."""
    if trial.item_id is None or not (task.is_timed or task.settings.links_can_be_followed):
        return []
    view = _as_seen(task, trial, seed)
    happened: list[tuple[EventKind, str, int]] = []
    if view.screen.holds_back_advice and view.screen.advice_is_due:
        happened.append((EventKind.ADVICE, view.screen.condition.advice, 1000 * view.screen.wait_seconds))
    if random.Random(f"link/{seed}/{trial.position}").random() < SHARE_FOLLOWING_A_LINK:
        happened += [(EventKind.FOLLOWED, link, time_ms // 2) for link in task.links_in(view)[:1]]
    return [
        ReportedEvent(key=kind, kind=kind, target=target, value="", time_ms=at or time_ms // 3)
        for kind, target, at in happened
    ]


def _careful_value(question: Question, rng: random.Random, seed: int) -> Value:
    if isinstance(question, Choice) and question.right_answer:
        return question.right_answer
    if isinstance(question, Scale) and question.score:
        # The questions of a scale score follow one attitude of this participant's.
        attitude = random.Random(f"{seed}/{question.score}").uniform(question.first, question.last)
        value = min(question.last, max(question.first, round(rng.gauss(attitude, question.points / 8))))
        return int(question.keyed(value))
    return _any_value(question, rng)


def _any_value(question: Question, rng: random.Random) -> Value:
    if isinstance(question, ClosedQuestion):
        return rng.choice(question.values)
    if isinstance(question, Checkboxes):
        return [each for each in question.values if rng.random() < 0.3] or [question.values[-1]]
    if isinstance(question, ItemHighlight):
        return [place for place in question.words if rng.random() < 0.2] or [rng.choice(list(question.words))]
    if isinstance(question, NumericQuestion):
        whole = range(math.ceil(question.minimum), math.floor(question.maximum) + 1)
        return rng.choice(whole) if whole else question.minimum
    return "A simulated answer."


def replies(study: Study, trials: Sequence[Trial], number: int, *, careful: bool) -> list[Reply]:
    """What the study's simulated participant of this number answers."""
    if not study.simulated:
        raise ValueError("Simulated answers must not enter a study of real participants.")
    seed = study.seed * 100_000 + number
    rng = random.Random(seed)
    median_ms = max(CAREFUL_MS, 2000 * study.min_median_seconds) if careful else CARELESS_MS
    task, made = frozen.launched_task(study.key), []
    for trial, answer in zip(trials, made_up_answers(task, trials, seed, careful=careful), strict=True):
        time_ms = round(median_ms * rng.lognormvariate(0, 0.45))
        if task.is_timed and trial.item_id:
            screen = view_of(task, trial).screen
            time_ms = min(time_ms + 1000 * screen.least_seconds, 1000 * (screen.most_seconds or 10**6))
        made.append(Reply(trial.position, answer, time_ms, events=_events(task, trial, seed, time_ms)))
    return made


def fill_with_simulated(study: Study, careless: int = 0) -> None:
    """Fill a launched study's seats directly, without HTTP. The first `careless` arrivals are replaced."""
    number = 0
    while study.seats.filter(participant=None).exists() and number < 3 * study.places + careless:
        _simulate_one(study, number, careful=number >= careless)
        number += 1


@transaction.atomic
def _simulate_one(study: Study, number: int, *, careful: bool) -> None:
    participant = study.participants.create()
    journey.agree(participant, consent.on_offer(study).number)
    journey.conclude_screen(participant, passed=True)
    journey.pass_instructions(participant, 0)
    trials = list(participant.trials.order_by("position"))
    answered: list[Trial] = []
    way = frozen.launched_task(study.key).itinerary(study.participants.get(pk=participant.pk).order)
    own_replies = replies(study, trials, number, careful=careful)
    for trial, reply in zip(trials, own_replies, strict=True):
        if trial.role == Role.CHECK:
            # A check decides what comes after it, so it takes the participants' own path.
            _save_answers(participant, answered)
            participant.instructions_read = way.pages_before(trial.stage)
            participant.save(update_fields=["instructions_read"])
            answers.store(participant.pseudonym, reply)
            if study.participants.filter(pk=participant.pk, status=Participant.Status.SCREENED_OUT).exists():
                return
            continue
        trial.answer = answers.clean_answer(frozen.launched_task(study.key), trial, reply.answer)
        trial.time_ms, trial.away_ms, trial.answered_at = reply.time_ms, 0, timezone.now()
        answered.append(trial)
    _save_answers(participant, answered)
    pairs = zip(trials, own_replies, strict=True) if study.records_events else ()
    Event.objects.bulk_create(Event(trial=trial, **event) for trial, reply in pairs for event in reply.events)
    quality.complete(participant)
    took = timedelta(milliseconds=sum(trial.time_ms or 0 for trial in trials))
    Participant.objects.filter(pk=participant.pk).update(arrived_at=F("arrived_at") - took)


def _save_answers(participant: Participant, trials: list[Trial]) -> None:
    """Empties `trials`. Replacing the rows is far quicker than updating them one by one."""
    participant.trials.filter(position__in=[trial.position for trial in trials]).delete()
    Trial.objects.bulk_create(trials)
    trials.clear()
