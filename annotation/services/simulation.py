"""Simulated participants. They enter only studies that are marked as simulated."""

import random
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotation.models import Trial
from annotation.services import journey, quality
from annotation.services.answers import Reply
from studies.kinds import kind_of
from studies.models import Participant, Study

# The medians of log-normal times. Nobody waits for them: they are what a browser would have reported.
CAREFUL_MS, CARELESS_MS = 4500, 500


def replies(study: Study, trials: Sequence[Trial], number: int, *, careful: bool) -> list[Reply]:
    """What the study's simulated participant of this number answers."""
    if not study.simulated:
        raise ValueError("Simulated answers must not enter a study of real participants.")
    seed = study.seed * 100_000 + number
    chance, median_ms = (
        random.Random(seed),
        max(CAREFUL_MS, 2000 * study.min_median_seconds) if careful else CARELESS_MS,
    )
    given = kind_of(study).simulate(
        study, [(trial.item.data, trial.shown) for trial in trials], seed, careful
    )
    return [
        Reply(trial.position, answer, round(median_ms * chance.lognormvariate(0, 0.45)))
        for trial, answer in zip(trials, given, strict=True)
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
    journey.agree(participant, journey.consent_on_offer(participant).number)
    journey.conclude_screen(participant, passed=True)
    journey.start(participant)
    trials = list(participant.trials.select_related("item").order_by("position"))
    for trial, reply in zip(trials, replies(study, trials, number, careful=careful), strict=True):
        trial.answer = kind_of(study).clean_answer(trial.shown, reply.answer)
        trial.time_ms, trial.away_ms, trial.answered_at = reply.time_ms, 0, timezone.now()
    # Far quicker than updating the rows one by one.
    participant.trials.all().delete()
    Trial.objects.bulk_create(trials)
    quality.complete(participant)
    took = timedelta(milliseconds=sum(trial.time_ms or 0 for trial in trials))
    Participant.objects.filter(pk=participant.pk).update(arrived_at=F("arrived_at") - took)
