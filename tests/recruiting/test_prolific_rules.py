"""What Prolific documents of itself, and the doctor's check of its replies."""

import pytest

from recruiting.services import lifecycle, recruiting
from server.doctor.findings import Verdict
from server.doctor.prolific import check_prolific
from tests.release.pages import parsed, read_plates
from tests.support.commands import explainee
from tests.support.platforms.market import states, sync


def test_a_full_study_that_prolific_pauses_after_a_return_goes_on(prolific, researcher):
    study = prolific.launch(researcher, places=1)
    visitor = prolific.arrive(study, "A1")
    visitor.press("decline")
    prolific.leave(visitor)
    sync(study)
    prolific.give_up(visitor)
    assert prolific.posting(study)["status"] == "PAUSED"
    assert (sync(study), prolific.is_on_offer(study), prolific.places()) == ([], True, 1)


def test_following_the_advice_reopens_a_study_that_was_stopped_there(prolific, researcher):
    study = prolific.launch(researcher)
    prolific.fake.transition_study(prolific.posting(study)["id"], "STOP")
    assert "only another place reopens it" in sync(study)[0]
    lifecycle.pause(study, researcher)
    lifecycle.resume(study, researcher)
    assert (sync(study, times=2), prolific.is_on_offer(study), prolific.places()) == ([], True, 3)


def test_whoever_fails_the_colour_screen_is_paid_and_not_asked_to_return(prolific, researcher):
    study = prolific.launch(researcher, study={"screens_colour_vision": True})
    visitor = prolific.arrive(study, "A1")
    visitor.press("agree", version=1)
    page = parsed(visitor.page())
    assert "0" not in read_plates(page)
    visitor.press("screen", **{field["name"]: "0" for field in page.select("input[name^=plate]")})
    prolific.leave(visitor)
    sync(study, times=2)
    # A minute of a ten-minute study that pays £1.50.
    assert (prolific.paid("A1"), states(study)) == ([("reward", 15)], [("reward", "paid")])
    assert prolific.fake.messages == []


def test_a_study_is_created_in_a_project_of_the_chosen_workspace(prolific, researcher, settings):
    assert prolific.posting(prolific.launch(researcher))["project"] == "ourproject"
    settings.PROLIFIC_PROJECT_ID = "firstproject"
    assert "is not a project of" in recruiting.fresh_price(prolific.draft(researcher)).problem


def test_whoever_accepted_just_before_the_close_gets_the_code_for_no_place(prolific, researcher):
    study = prolific.launch(researcher)
    work = prolific.accept(study, "A1")
    lifecycle.close(study, researcher)
    assert f"cc={study.recruitment.outcome_codes['turned_away']}" in prolific.visit(study, work).arrival.text


def faults():
    return {each.subject: str(each) for each in check_prolific() if each.verdict == Verdict.FAULT}


def test_the_doctor_spends_nothing_and_leaves_no_draft(prolific, researcher, tmp_path):
    prolific.complete(prolific.launch(researcher), "A1")
    before = (prolific.fake.balance, set(prolific.fake.studies), prolific.fake.calls["transition_study"])
    result = explainee("doctor", "--prolific", env=prolific.settings | {"EXPLAINEE_HOME": str(tmp_path)})
    assert result.returncode == 0, result.stdout + result.stderr
    assert "A submission" in result.stdout and prolific.fake.calls["delete_study"] == 1
    assert (
        prolific.fake.balance,
        set(prolific.fake.studies),
        prolific.fake.calls["transition_study"],
    ) == before


def test_the_doctor_names_each_reply_that_differs(prolific, researcher, monkeypatch):
    work = prolific.complete(prolific.launch(researcher), "A1").work
    prolific.fake.submissions[work]["status"] = "UNDER APPEAL"
    del prolific.fake.catalogue["age"]
    monkeypatch.setattr(prolific.fake, "calculate_cost", lambda **order: {"total_cost": 4.0})
    found = faults()
    assert set(found) == {"Price", "Filters", "Submissions"}
    assert "UNDER APPEAL" in found["Submissions"] and "no filter named age" in found["Filters"]


@pytest.mark.django_db
def test_the_doctor_deletes_a_draft_whose_reply_was_lost(prolific):
    prolific.fake.inject("create_study", "5xx", "after")
    assert (set(faults()), prolific.fake.studies) == ({"Prolific"}, {})
