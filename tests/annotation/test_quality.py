from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from tests.support.studies import Visitor


def finish(study, *, fail_traps=0, rating=lambda index: index % 7 + 1, **more):
    visitor = Visitor(study).begin()
    for trial in visitor.participant.trials.order_by("position"):
        if trial.is_trap:
            answer, fail_traps = (
                trial.shown["expected"] % 7 + 1 if fail_traps > 0 else trial.shown["expected"],
                fail_traps - 1,
            )
        else:
            answer = rating(trial.display_index)
        visitor.send(trial.position, {"rating": answer}, **more)
    assert visitor.participant.completion_code in visitor.page()
    return visitor.participant


@pytest.mark.parametrize(
    ("behaviour", "reason"),
    [
        ({}, ""),
        ({"fail_traps": 1}, ""),
        ({"fail_traps": 2}, "failed traps"),
        ({"time_ms": 1000}, ""),
        ({"time_ms": 999}, "too fast"),
        # 19 of 20 is 95%, which is allowed.
        ({"rating": lambda index: 4 if index else 5}, ""),
        ({"rating": lambda index: 4}, "flat answers"),
        ({"fail_traps": 3, "time_ms": 200}, "failed traps, too fast"),
    ],
)
def test_the_rules_exclude_just_past_their_thresholds(make_study, behaviour, reason):
    study = make_study(items=20, places=1)
    assert finish(study, **behaviour).exclusion_reason == reason
    assert (study.seats.get().participant is None) == bool(reason)


def test_time_away_and_automation_are_flags_only(make_study, panel):
    study = make_study()
    participant = finish(study, time_ms=9000, away_ms=8000, automated=True)
    assert (participant.flags, participant.exclusion_reason) == (["away", "automation"], "")
    calm = finish(study)
    flagged = panel.get(study.page_url("participants"), {"show": "flagged"}).text
    assert participant.pseudonym in flagged and calm.pseudonym not in flagged
    assert "1 flagged: automation" in panel.get(study.page_url("overview")).text


@pytest.fixture
def wait(db):
    """Stop the server's clock, and return a function that moves it on by some milliseconds."""
    with mock.patch.object(timezone, "now", return_value=timezone.now()) as clock:

        def move_on(milliseconds):
            clock.return_value += timedelta(milliseconds=milliseconds)

        yield move_on


def stored_times(visitor):
    answered = visitor.participant.trials.exclude(answered_at=None).order_by("position")
    return list(answered.values_list("time_ms", "away_ms"))


@pytest.mark.parametrize("idle_ms", [0, 600_000])
def test_a_script_that_answers_20_items_in_3_seconds_and_reports_6_each_is_too_fast(
    make_study, wait, idle_ms
):
    visitor = Visitor(make_study(items=20, traps=0)).begin()
    # Waiting once, so that the study as a whole takes long, does not help.
    wait(idle_ms)
    for position in range(20):
        wait(150)
        visitor.send(position, {"rating": position % 7 + 1}, time_ms=6000, away_ms=5000, waits=False)
    assert stored_times(visitor) == [(6000, 5000) if idle_ms else (150, 150)] + [(150, 150)] * 19
    participant = visitor.participant
    assert (participant.median_seconds, participant.exclusion_reason) == (0.15, "too fast")


def test_a_script_that_never_presses_start_is_timed_from_its_consent(make_study, wait):
    visitor = Visitor(make_study())
    visitor.press("agree", version=1)
    wait(40)
    visitor.send(0, {"rating": 1}, time_ms=6000, waits=False)
    assert stored_times(visitor) == [(40, 0)]


def test_an_honest_time_is_kept_through_delays_retries_and_reloads(make_study, wait):
    visitor = Visitor(make_study()).begin()
    # The first answer waits a minute for the connection.
    wait(2000 + 60_000)
    visitor.send(0, {"rating": 1}, time_ms=2000, away_ms=500, waits=False)
    # While the second trial is on the screen, a late copy of that answer arrives, and another tab opens.
    wait(3900)
    visitor.send(0, {"rating": 1}, time_ms=2000, waits=False), visitor.page(), visitor.press("start")
    wait(100)
    visitor.send(1, {"rating": 2}, time_ms=4000, waits=False)
    assert stored_times(visitor) == [(2000, 500), (4000, 0)]


def test_time_away_is_a_part_of_the_trials_time(make_study):
    visitor = Visitor(make_study()).begin()
    visitor.send(0, {"rating": 1}, time_ms=2000, away_ms=90_000)
    assert stored_times(visitor) == [(2000, 2000)]
