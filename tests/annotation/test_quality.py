from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from annotation.services.quality import describe_rules
from recruiting.services import lifecycle
from tests.support.items import draft_of, edit_design, stage_named
from tests.support.studies import Visitor, fill_blanks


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
    assert (participant.flags, participant.exclusion_reason) == (["away", "often_away", "automation"], "")
    calm = finish(study)
    flagged = panel.get(study.page_url("participants"), {"show": "flagged"}).text
    assert participant.pseudonym in flagged and calm.pseudonym not in flagged
    assert "1 flagged: automation" in panel.get(study.page_url("overview")).text


def always_answering(study, **answer):
    """Return the exclusion reason of someone who obeys traps and checks, and otherwise always answers so."""
    visitor = Visitor(study).begin()
    participant = visitor.participant
    while trial := participant.trials.filter(answered_at=None).order_by("position").first():
        if trial.role not in ("task", "first_answer"):
            visitor.answer(1)
        elif visitor.send(trial.position, answer).status_code != 200:
            read = visitor.participant.instructions_read
            assert read < study.itineraries[0].pages_before(trial.stage)
            visitor.press("start", page=read)
    assert visitor.participant.status == "completed"
    return visitor.participant.exclusion_reason


def study_of(researcher, template, predicted_ok, truly_ok):
    """Launch a study of 12 test items, of which so many are predicted to be "ok", and so many are."""

    def case(number, stage):
        return {
            "id": f"{stage}{number}",
            "input": f"Payment {number} of the {stage} set",
            "prediction": "ok" if 0 <= number < predicted_ok else "fraud",
            "truth": "ok" if 0 <= number < truly_ok else "fraud",
            "stage": stage,
            "explanations": {"llm": "It looks usual."},
        }

    cases = [case(number, "test") for number in range(12)] + [case(number, "learning") for number in (-1, 0)]
    study = draft_of(researcher, template, cases)
    lifecycle.launch(fill_blanks(study), researcher)
    return study


@pytest.mark.parametrize(
    ("predicted_ok", "guess", "reason"),
    # 9 of 12 is 75%, and 10 is more.
    [(12, "ok", ""), (12, "fraud", "flat answers"), (10, "ok", ""), (9, "ok", "flat answers")],
)
def test_equal_guesses_are_not_flat_where_the_model_predicts_one_class(
    researcher, predicted_ok, guess, reason
):
    study = study_of(researcher, "forward-simulation", predicted_ok, truly_ok=predicted_ok)
    assert always_answering(study, guess=guess) == reason
    assert (
        "Participants who gave one answer on more than 95% of the trials were excluded, unless that answer "
        "matched the true class, or the model's prediction, in more than 75% of the trials."
    ) in describe_rules(study)


@pytest.mark.parametrize(
    ("predicted_ok", "truly_ok", "reason"), [(12, 6, ""), (6, 12, ""), (7, 6, "flat answers")]
)
def test_following_one_sided_advice_or_being_right_is_not_flat(researcher, predicted_ok, truly_ok, reason):
    study = study_of(researcher, "advice", predicted_ok, truly_ok)
    assert always_answering(study, first_answer="ok", final_answer="ok", sureness=3) == reason


def test_betting_throughout_is_not_flat_where_the_model_always_advises_it(make_study, researcher):
    study = make_study("decision", items=12, launch=False, max_same_answer_percent=95)
    edit_design(study, lambda design: stage_named(design, "test").update(traps=None))
    for item in study.items.all():
        item.data["prediction"] = study.settings["act_on"]
        item.save()
    lifecycle.launch(study, researcher)
    assert always_answering(study, decision="act", helped="yes", satisfaction=3) == ""


def test_the_rule_against_flat_answers_is_described_only_where_it_can_apply(make_study):
    rule = "Participants who gave one answer on more than 95% of the trials were excluded."
    assert [rule in describe_rules(make_study(items=count)) for count in (9, 10)] == [False, True]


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
