"""Arriving and leaving by a link, and paying by hand."""

import io

import pandas as pd
import pytest

from annotation.services import erasure
from explainee.errors import InputError
from recruiting.recruiters.base import claimed_id
from recruiting.services import lifecycle, recruiting
from studies.models import Recruitment
from studies.services import drafts
from tests.support.platforms.market import PUBLIC_URL, states, sync
from tests.support.studies import Visitor

SONA = "https://school.example/webstudy_credit.aspx?experiment_id=12&credit_token=abc&survey_code="
PAY = {"currency": "EUR", "reward": "2.50", "minutes": 10, "approval": "finished"}


@pytest.fixture
def by_link(make_study, panel, researcher, settings):
    settings.PUBLIC_URL = PUBLIC_URL

    def launch(route, **fields):
        study = make_study(launch=False, items=2, traps=0)
        assert panel.post(f"{study.page_url('recruiting')}?route={route}", fields).status_code == 302
        lifecycle.launch(study, researcher)
        return study

    return launch


@pytest.mark.parametrize(
    "unfilled", ["", " ", "{{%PROLIFIC_PID%}}", "%SURVEY_CODE%", "${workerId}", "[id]", "XXXX", "undefined"]
)
def test_an_unfilled_id_counts_as_none(unfilled):
    assert claimed_id({"id": unfilled}, "id") == ""


def test_an_id_is_found_whatever_the_case_of_its_name():
    assert claimed_id({"prolific_pid": " a.b@c "}, "PROLIFIC_PID") == "a.b@c"


@pytest.mark.parametrize("claimed", ["x1" * 101, "a\0b"])
def test_an_impossible_id_is_refused(by_link, claimed):
    study = by_link("link", id_parameter="id", **PAY)
    assert (Visitor(study, id=claimed).arrival.status_code, study.participants.count()) == (400, 0)


def test_two_people_with_an_unfilled_prolific_id_are_both_admitted(prolific, researcher):
    study = prolific.launch(researcher)
    unfilled = {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}", "SESSION_ID": "{{%SESSION_ID%}}"}
    people = {Visitor(study, **unfilled).begin().participant for _ in range(2)}
    assert [(person.status, person.platform_id) for person in people] == [("active", "")] * 2


def test_the_redirect_gets_the_id_and_code_as_text(by_link):
    study = by_link(
        "link", id_parameter="who", completion_url="https://panel.example/?p={id}&c={code}", **PAY
    )
    person = Visitor(study, who="a&b=c/é").begin().answer().participant
    assert (
        recruiting.exit_for(person).url
        == f"https://panel.example/?p=a%26b%3Dc%2F%C3%A9&c={person.completion_code}"
    )


def test_sona_credits_only_those_who_finish(by_link):
    study = by_link("sona", completion_url=f"{SONA}XXXX")
    declining = Visitor(study, id="4710")
    declining.press("decline")

    assert recruiting.link_to_hand_out(study) == f"{study.link}?id=%SURVEY_CODE%"
    assert "credit_token" not in declining.page()
    assert f"{SONA}4711".replace("&", "&amp;") in Visitor(study, id="4711").begin().answer().page()


def test_an_arrival_from_sona_without_an_id_is_told_before_they_work(by_link):
    study = by_link("sona", completion_url=f"{SONA}XXXX")
    assert (Visitor(study).arrival.status_code, study.participants.count()) == (400, 0)


def test_prolific_without_a_token_shows_prolifics_code(by_link):
    done, leave = "https://prolific.example/complete?cc=DONE", "https://prolific.example/complete?cc=LEAVE"
    study = by_link("prolific_link", completion_url=done, early_exit_url=leave, **PAY)
    declining = Visitor(study, PROLIFIC_PID="p1")
    declining.press("decline")
    finished = Visitor(study, PROLIFIC_PID="p2").begin().answer().participant

    assert "PROLIFIC_PID={{%PROLIFIC_PID%}}" in recruiting.link_to_hand_out(study)
    assert recruiting.exit_for(declining.participant) == recruiting.Exit("", leave)
    assert recruiting.exit_for(finished) == recruiting.Exit("DONE", done)
    assert "completion address" in recruiting.problems(drafts.clone(study, study.owner), None)[0]


@pytest.mark.parametrize(
    ("route", "fields", "message"),
    [
        ("link", {"completion_url": "javascript:alert(1)"}, "Enter a valid URL"),
        ("link", {"completion_url": "https://{id}.example/"}, "Enter a valid URL"),
        ("link", {"reward": "1.234"}, "no more than 2 decimal places"),
        ("sona", {"completion_url": "https://school.example/"}, "no survey_code"),
        ("prolific_link", {"completion_url": "https://prolific.example/"}, "no cc="),
        ("prolific", {"reward": "0"}, "needs a reward"),
    ],
)
def test_bad_settings_are_named_and_change_nothing(make_study, panel, route, fields, message):
    study = make_study(launch=False, items=2)
    response = panel.post(
        f"{study.page_url('recruiting')}?route={route}", PAY | {"id_parameter": "id"} | fields
    )
    assert message in response.text
    assert not Recruitment.objects.exists()


def test_a_link_study_is_paid_by_hand_from_the_export(by_link, panel, take_part, researcher):
    study = by_link("link", id_parameter="id", **PAY)
    person = take_part(study, "=cmd")
    take_part(study, "quitter", answers=1)
    sync(study)
    export = pd.read_csv(io.BytesIO(panel.get(study.page_url("payments-csv")).getvalue()), dtype=str).fillna(
        ""
    )

    assert export[["platform_id", "completion_code", "state", "amount", "currency"]].values.tolist() == [
        ["'=cmd", person.completion_code, "due", "2.50", "EUR"],
        ["quitter", "", "", "", ""],
    ]
    with pytest.raises(InputError, match="owed money"):
        erasure.erase(study, "=cmd", researcher)
    panel.post(study.page_url("pay"), {"action": "paid", "payment": f"{study.payments.get().pk}:0"})
    erasure.erase(study, "=cmd", researcher)
    assert states(study) == [("reward", "paid")]
