"""A form that was opened before something changed must not undo that change."""

import pytest

from justification.models import Classifier
from paradigms.decision.sample import demo_study
from recruiting.services import bonuses, lifecycle
from studies.models import Recruitment, Study
from studies.services.corpora import create_corpus
from studies.services.study_file import export_study
from tests.support.forms import Tab
from tests.support.sentences import sentence
from tests.support.studies import logged_in

REFUSAL = "Since you opened the page, this has changed:"


def test_an_old_settings_tab_puts_no_old_consent_live(make_study, panel, colleague):
    study = make_study(launch=False)
    old = Tab(panel, study.page_url("settings"))
    Tab(panel, study.page_url("settings")).send(consent="As approved.", shared_with=[colleague.pk])
    Tab(panel, study.page_url("launch")).send()

    old.send(places=12, title="Renamed")
    assert f"{REFUSAL} Shared with, Consent, the study's state (now launched)." in old.text
    assert "Your edit can no longer be made to: Places." in old.text and "were saved" not in old.text
    study.refresh_from_db()
    assert (study.state, study.places, study.title) == ("open", 6, "How important is this word?")

    # The refused page holds the newer values and the edit that is still possible.
    assert "were saved" in old.send().text
    study.refresh_from_db()
    assert [version.text for version in study.consent_versions.all()] == [
        f"As approved.\n\n{study.words['events_recorded']}"
    ]
    assert (study.title, list(study.shared_with.all())) == ("Renamed", [colleague])


def test_two_edits_of_one_field_are_named_before_one_overwrites_the_other(make_study, panel):
    study = make_study(launch=False)
    first, second = (Tab(panel, study.page_url("settings")) for _ in range(2))
    first.send(places=8, screens_colour_vision="on", conditions=["bars"])
    assert "would overwrite the newer value of: Places." in second.send(places=12).text
    assert Study.objects.get().places == 8
    second.send()
    study.refresh_from_db()
    assert (study.places, study.stages.screening.colour_vision) == (12, True)
    assert list(study.condition_labels) == ["bars"]


@pytest.mark.parametrize("template", ["three-displays", "factcheck-de", "decision"])
def test_an_untouched_form_is_not_outdated_by_another_untouched_one(make_study, panel, template):
    study = make_study(template, launch=False)
    tabs = [Tab(panel, study.page_url(page)) for page in ("settings", "settings", "recruiting", "recruiting")]
    assert all("were saved" in tab.send().text for tab in tabs)


def test_an_old_material_tab_keeps_the_newer_sentences(make_study, panel, researcher):
    study = make_study(launch=False)
    old = Tab(panel, study.page_url("material"))
    Tab(panel, study.page_url("material")).send(count=9)
    assert f"{REFUSAL} Sentences, the material." in old.send(sample_seed=5).text
    assert study.items.count() == 9

    lifecycle.launch(study, researcher)
    assert "has been launched since you opened the page" in old.send().text


def test_an_old_recruiting_tab_keeps_the_newer_reward(make_study, panel):
    address = make_study(launch=False).page_url("recruiting")
    old = Tab(panel, address)
    Tab(panel, address).send(reward="2.50")
    assert f"{REFUSAL} Reward." in old.send(minutes=15).text
    old.send()
    assert Recruitment.objects.values_list("reward", "minutes").get() == (250, 15)


@pytest.mark.parametrize(
    ("page", "edit", "named"),
    [
        ("settings", {"places": 600}, "the settings or the material"),
        ("recruiting", {"reward": 9}, "the recruiting"),
    ],
)
def test_an_old_launch_page_launches_nothing_that_it_did_not_show(make_study, panel, page, edit, named):
    study = make_study(launch=False, consent="Agreed?")
    old = Tab(panel, study.page_url("launch"))
    Tab(panel, study.page_url(page)).send(**edit)
    assert f"{REFUSAL} {named}." in old.send().text and Study.objects.get().is_draft
    assert "The study is open" in old.send().text


@pytest.mark.parametrize("kind", ["corpus", "classifier"])
def test_an_old_tab_does_not_take_back_the_sharing_of_a_corpus_or_classifier(
    panel, researcher, colleague, kind
):
    if kind == "corpus":
        row = create_corpus(researcher, "Mine", "en", [sentence("Good food")])
    else:
        demo_study(researcher)
        row = Classifier.objects.get()
    address = f"/admin/{row._meta.app_label}/{kind}/{row.pk}/change/"
    old = Tab(panel, address)
    Tab(panel, address).send(shared_with=[colleague.pk])
    assert f"{REFUSAL} Shared with." in old.send(name="Renamed").text
    old.send()
    row.refresh_from_db()
    assert (row.name, list(row.shared_with.all())) == ("Renamed", [colleague])


def test_an_old_tab_does_not_let_a_barred_researcher_back_in(admin_user, colleague):
    address = f"/admin/auth/user/{colleague.pk}/change/"
    old, new = (Tab(logged_in(admin_user), address) for _ in range(2))
    new.send(is_active=[])
    assert f"{REFUSAL} Active." in old.send(email="lab@example.org").text
    old.send()
    colleague.refresh_from_db()
    assert (colleague.is_active, colleague.email) == (False, "lab@example.org")


def test_an_old_pay_tab_discards_no_bonus_that_it_did_not_show(make_study, take_part, panel):
    study = make_study()
    person = take_part(study)
    bonuses.propose_bonuses(study, {person: 50}, key="first", reason="Thanks")
    old = Tab(panel, study.page_url("pay"), "form:has([name=newest])")
    bonuses.propose_bonuses(study, {person: 70}, key="second", reason="Thanks again")
    assert "Nothing was discarded" in old.send(action="discard").text and study.payments.count() == 2
    old.send(action="discard")
    assert not study.payments.exists()


def test_saving_the_settings_of_a_launched_study_leaves_its_design_alone(make_study, panel):
    study = make_study("decision")
    before = export_study(study)
    Tab(panel, study.page_url("settings")).send()
    study.refresh_from_db()
    assert export_study(study).replace("\\r", "") == before and study.consent_versions.count() == 1
