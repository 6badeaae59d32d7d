"""Simulated participants. They enter only studies that are marked as simulated."""

import random
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotation.models import Reply, Trial
from annotation.services import frozen, journey, quality
from annotation.services.answers import clean_answer
from explainee.design.questions import Answer
from studies.models import Participant, Study
from studies.paradigm import Paradigm
from studies.services import consent

# The medians of log-normal times. Nobody waits for them: they are what a browser would have reported.
CAREFUL_MS = 4500
CARELESS_MS = 500


def made_up_answers(paradigm: Paradigm, trials: Sequence[Trial], seed: int, *, careful: bool) -> list[Answer]:
    """The paradigm's, with random values for what it leaves open. Whoever is careful obeys the traps."""
    study, rng = paradigm.study, random.Random(seed)
    of_items = [
        (
            paradigm.items_by_pk[trial.item_id],
            study.condition(trial.condition),
            paradigm.shown_type.model_validate(trial.shown),
        )
        for trial in trials
        if trial.item_id
    ]
    simulated = iter(paradigm.simulate(of_items, seed, careful))
    answers = []
    for trial in trials:
        answer = next(simulated) if trial.item_id else {}
        if trial.is_trap and careful:
            answer[study.stages.trials.traps.question] = trial.shown["expected"]
        for question in study.stages.asked_in(trial.stage):
            if question.name not in answer:
                answer[question.name] = rng.choice(question.values)
        answers.append(answer)
    return answers


def replies(study: Study, trials: Sequence[Trial], number: int, *, careful: bool) -> list[Reply]:
    """What the study's simulated participant of this number answers."""
    if not study.simulated:
        raise ValueError("Simulated answers must not enter a study of real participants.")
    seed = study.seed * 100_000 + number
    rng = random.Random(seed)
    median_ms = max(CAREFUL_MS, 2000 * study.min_median_seconds) if careful else CARELESS_MS
    answers = made_up_answers(frozen.launched_paradigm(study.key), trials, seed, careful=careful)
    return [
        Reply(trial.position, answer, round(median_ms * rng.lognormvariate(0, 0.45)))
        for trial, answer in zip(trials, answers, strict=True)
    ]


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
    for trial, reply in zip(trials, replies(study, trials, number, careful=careful), strict=True):
        trial.answer = clean_answer(study, trial.stage, reply.answer)
        trial.time_ms, trial.away_ms, trial.answered_at = reply.time_ms, 0, timezone.now()
    # Far quicker than updating the rows one by one.
    participant.trials.all().delete()
    Trial.objects.bulk_create(trials)
    quality.complete(participant)
    took = timedelta(milliseconds=sum(trial.time_ms or 0 for trial in trials))
    Participant.objects.filter(pk=participant.pk).update(arrived_at=F("arrived_at") - took)
