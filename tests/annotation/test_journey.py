import pytest

from annotation.models import Trial
from annotation.services import tokens
from recruiting.services import lifecycle
from studies.limits import MAX_COMMENT_CHARACTERS, REQUESTS_PER_PARTICIPANT
from tests.support.studies import Visitor


def test_a_participant_goes_from_consent_to_a_completion_code(make_study):
    visitor = Visitor(make_study())
    assert "Would you like to take part?" in visitor.page()
    visitor.press("agree", version=1)
    assert "What you will do" in visitor.page()
    visitor.press("start")
    assert "How important was" in visitor.page()
    participant = visitor.answer().participant
    assert participant.completion_code in visitor.page()
    assert (participant.status, participant.exclusion_reason, participant.consent.number) == (
        "completed",
        "",
        1,
    )
    assert participant.trials.count() == 6 + 3
    assert not visitor.client.cookies


def test_the_german_study_speaks_german(make_study):
    visitor = Visitor(make_study("factcheck-de"))
    assert "Ich stimme nicht zu" in visitor.page()
    page = visitor.begin().page()
    assert '<html lang="de">' in page and "Wie wichtig war" in page and "Teilnahme widerrufen" in page


def test_declining_takes_no_seat_and_is_final(make_study):
    study = make_study()
    visitor = Visitor(study)
    visitor.press("decline")
    visitor.press("agree", version=1)
    assert "You chose not to take part" in visitor.page()
    assert not study.seats.exclude(participant=None).exists() and not Trial.objects.exists()


def test_consent_records_the_version_that_was_on_screen(make_study, panel):
    study = make_study()
    early = Visitor(study)
    panel.post(study.page_url("settings"), {"title": study.title, "consent": "Amended.", "places": 1})
    early.press("agree", version=1)
    late = Visitor(study)
    assert "Amended." in late.page()
    assert early.participant.consent.text.startswith("## Would you like")
    assert late.begin().participant.consent.number == 2
    study.refresh_from_db()
    assert study.places == 6


def test_no_code_until_every_answer_is_stored(make_study):
    visitor = Visitor(make_study()).begin().answer(4)
    skipping = visitor.send(8, {"rating": 3})
    assert (skipping.status_code, skipping.json()["position"]) == (409, 4)
    visitor.answer(4)
    # A middle answer goes missing, and then the last one arrives.
    visitor.participant.trials.filter(position=2).update(answer=None, answered_at=None)
    assert visitor.send(8, {"rating": 3}).json()["position"] == 2
    assert visitor.participant.completion_code not in visitor.page()
    visitor.send(2, {"rating": 3})
    assert visitor.send(8, {"rating": 3}).json()["position"] is None
    assert visitor.participant.completion_code in visitor.page()


def test_a_repeated_answer_changes_nothing(make_study):
    visitor = Visitor(make_study()).begin()
    first = visitor.send(0, {"rating": "3"}, comment="first")
    before = list(Trial.objects.order_by("pk").values())
    second = visitor.send(0, {"rating": 7}, comment="second")
    assert second.json() == first.json()
    assert list(Trial.objects.order_by("pk").values()) == before
    assert before[0]["answer"] == {"rating": 3}


@pytest.mark.parametrize(
    ("answer", "more", "cause"),
    [
        ({}, {}, "rating must be one of"),
        ({"rating": ""}, {}, "rating must be one of"),
        ({"rating": 8}, {}, "rating must be one of"),
        (None, {}, "answer"),
        ({"rating": 3}, {"time_ms": -1}, "time_ms"),
        ({"rating": 3}, {"comment": "x" * (MAX_COMMENT_CHARACTERS + 1)}, "5000 characters"),
    ],
)
def test_an_empty_or_impossible_answer_is_refused(make_study, answer, more, cause):
    response = Visitor(make_study()).begin().send(0, answer, **more)
    assert response.status_code == 400 and cause in response.json()["detail"]
    assert not Trial.objects.filter(answered_at__isnull=False).exists()


def test_a_trap_has_the_markup_of_any_other_trial(make_study):
    from bs4 import BeautifulSoup

    visitor, shapes = Visitor(make_study(traps=3)).begin(), set()
    for _ in range(9):
        step = visitor.client.get(visitor.api).json()
        page = BeautifulSoup(step["html"], "html.parser")
        for word in page.select(".xp-word"):
            word.decompose()
        shapes.add((tuple(step), str([(tag.name, tag.attrs) for tag in page.find_all()])))
        visitor.answer(1)
    assert len(shapes) == 1


def test_being_screened_out_outlasts_a_reload_and_a_second_try(make_study):
    study = make_study(min_window_width=900)
    visitor = Visitor(study, id="P1")
    visitor.press("agree", version=1)
    visitor.press("screen", width=400)
    again = Visitor(study, id="P1")
    again.press("screen", width=1400)
    assert "does not suit your screen" in again.page()
    assert again.participant.status == "screened_out" and not Trial.objects.exists()


@pytest.mark.parametrize(("wrong", "status"), [(0, "active"), (1, "active"), (2, "screened_out")])
def test_the_colour_screen_forgives_one_plate(make_study, wrong, status):
    from annotation.services.screening import plate_digits

    visitor = Visitor(make_study(screens_colour_vision=True))
    visitor.press("agree", version=1)
    visitor.press("screen", digit=[""] * wrong + plate_digits(visitor.participant)[wrong:])
    assert visitor.participant.status == status


def test_pausing_and_closing_keep_newcomers_out_but_let_others_finish(make_study, researcher):
    study = make_study()
    inside = Visitor(study).begin()
    lifecycle.pause(study, researcher)
    assert "not open at the moment" in Visitor(study).arrival.text
    lifecycle.close(study, researcher)
    assert "has ended" in Visitor(study).arrival.text
    assert inside.answer().participant.status == "completed"
    assert study.participants.count() == 1


def test_participants_of_an_earlier_study_are_kept_out(make_study, take_part):
    earlier, study = make_study(), make_study()
    study.excluded_studies.add(earlier)
    take_part(earlier, "VETERAN")
    assert "related study" in Visitor(study, id="VETERAN").arrival.text
    assert Visitor(study, id="NEWCOMER").participant.status == "arrived"


def test_a_token_opens_only_its_own_participant(make_study, client):
    study = make_study()
    first, second = Visitor(study).begin(), Visitor(study).begin()
    forged = second.participant.pseudonym + "." + tokens.token_for(first.participant).split(".")[1]
    assert "not valid" in client.get(f"/participate/{forged}/").text
    assert client.get(f"/api/v1/participation/{forged}/answers/").json() == {"detail": "Not found."}
    first.answer(2)
    assert not second.participant.trials.filter(answered_at__isnull=False).exists()


def test_a_researchers_markup_stays_text(make_study):
    text = "<script>alert(1)</script> ![x](http://127.0.0.1/x.png) [y](javascript:alert(1))"
    wording = {
        "question.rating": "<b>{word}</b> {word.__class__}",
        "question.rating.lowest": "<i>",
        "question.rating.highest": "&",
        "trap_text": "{answer}",
    }
    visitor = Visitor(make_study(consent=text, **wording))
    page = visitor.page()
    assert "&lt;script&gt;" in page and "<img" not in page and 'href="javascript' not in page
    page = visitor.begin().page()
    assert "&lt;b&gt;" in page and "{word.__class__}" in page and "&lt;i&gt;" in page


def test_requests_past_the_limits_are_refused_and_others_go_on(make_study, monkeypatch):
    monkeypatch.setattr("studies.limits.time.time", lambda: 1_000_000.0)
    study = make_study()
    hasty, calm = Visitor(study).begin(), Visitor(study).begin()
    assert "limit of 1 MB" in hasty.send(0, {"rating": 1}, comment="x" * 1_000_000).text
    assert REQUESTS_PER_PARTICIPANT > 1000
    monkeypatch.setattr("studies.limits.REQUESTS_PER_PARTICIPANT", 8)
    last = [hasty.send(0, {"rating": 1}) for _ in range(9)][-1]
    assert (last.status_code, last["Retry-After"]) == (429, "20")
    assert calm.send(0, {"rating": 1}).json()["position"] == 1
    monkeypatch.setattr("studies.limits.ARRIVALS_PER_ADDRESS", 2)
    assert "too many requests" in Visitor(study).arrival.text
