import pytest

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
