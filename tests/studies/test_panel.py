"""Small things that a researcher does in the admin panel."""

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.services.simulation import fill_with_simulated
from explainee.display.style import series_colours
from studies.models import Job, Study
from studies.services.corpora import create_corpus
from tests.support.forms import Tab
from tests.support.sentences import sentence
from tests.support.studies import Visitor, logged_in

FIT = {"model": "main", "engine": "builtin", "max_word_length": 19, "max_seconds": 60, "seed": 0}


def test_a_consent_with_blanks_is_neither_launched_nor_published(make_study, panel):
    study = make_study(launch=False, blanks=True)
    refusal = panel.post(study.page_url("launch")).text
    assert "say who runs the study" in refusal
    assert "Launch the study" not in refusal and Study.objects.get().is_draft

    Tab(panel, study.page_url("settings")).send(consent="Run by the lab.")
    Tab(panel, study.page_url("launch")).send()
    assert "filled in: who." in Tab(panel, study.page_url("settings")).send(consent="Run by [[who]].").text
    assert [version.text for version in study.consent_versions.all()] == [
        f"Run by the lab.\n\n{study.words['events_recorded']}"
    ]


def test_a_preview_leads_back_and_says_so_when_a_save_has_ended_it(make_study, panel):
    study = make_study(launch=False)
    address = panel.get(study.page_url("preview"))["Location"]
    way_back = f'href="{study.get_absolute_url()}"'
    assert way_back in panel.get(address).text
    Tab(panel, study.page_url("settings")).send(places=8)
    ended = panel.get(address).text
    assert "This preview has ended" in ended and "not valid" not in ended
    assert way_back in ended and study.page_url("preview") in ended


def test_the_model_of_bars_makes_no_follow_up(make_study, panel, run_jobs):
    study = make_study(items=30, places=4, simulated=True, conditions=["bars"])
    fill_with_simulated(study)
    panel.post(study.page_url("results"), FIT)
    run_jobs()
    page = panel.post(study.page_url("follow-up"), {"fit": Job.objects.get().pk}, follow=True).text
    assert "only the plain red heatmap can be corrected" in page and Study.objects.count() == 1


def test_the_ethics_pack_quotes_a_decisions_question_as_participants_see_it(make_study, panel):
    page = panel.get(make_study("decision", items=4).page_url("ethics-pack")).text
    assert "“Would you bet that this patient" in page and "{on_outcome}" not in page


def test_a_rehearsals_follow_up_names_its_source_and_can_only_be_rehearsed(make_study, panel, run_jobs):
    study = make_study(items=30, places=4, simulated=True, title="Pilot", consent="Agreed?")
    fill_with_simulated(study)
    panel.post(study.page_url("results"), FIT)
    run_jobs()
    overview = panel.post(study.page_url("follow-up"), {"fit": Job.objects.get().pk}, follow=True).text
    follow_up = Study.objects.latest("pk")
    assert (
        follow_up.title == "Follow-up: Pilot" and "comes from “Pilot (simulated)”, as analysed on" in overview
    )
    assert follow_up.page_url("launch") not in overview and follow_up.page_url("rehearse") in overview
    assert "Rehearse it instead" in panel.post(follow_up.page_url("launch")).text
    assert Study.objects.latest("pk").is_draft


def test_erase_takes_a_lower_case_code_as_find_does(make_study, take_part, panel):
    study = make_study()
    person = take_part(study)
    code = person.completion_code.lower()
    assert person.pseudonym in panel.get(study.page_url("participants"), {"q": code}).text
    panel.post(study.page_url("erase"), {"identifier": code})
    assert study.participants.get().status == "erased"


def test_excluding_and_taking_back_in_count_only_those_whom_they_change(make_study, take_part, panel):
    study = make_study()
    excluded, _ = take_part(study), take_part(study)
    Visitor(study).press("decline")
    everyone = list(study.participants.values_list("pseudonym", flat=True))
    address = study.page_url("participants")
    page = panel.post(
        address, {"participant": [excluded.pseudonym, everyone[2]], "reason": "x"}, follow=True
    ).text
    assert "1 excluded from the data" in page and "1 left as they were: without data" in page
    page = panel.post(address, {"participant": everyone, "reinstate": ""}, follow=True).text
    assert "1 taken back into the data" in page and "2 left as they were" in page


@pytest.mark.parametrize("kind", ["study", "corpus"])
def test_unsharing_yourself_leads_to_the_list(make_study, researcher, colleague, kind):
    if kind == "study":
        row = make_study()
        address = row.page_url("settings")
    else:
        row = create_corpus(researcher, "Mine", "en", [sentence("Good food")])
        address = f"/admin/studies/corpus/{row.pk}/change/"
    row.shared_with.add(colleague)
    tab = Tab(logged_in(colleague), address).send(shared_with=[], _continue="")
    assert tab.response.redirect_chain == [(f"/admin/studies/{kind}/", 302)]
    assert "is no longer shared with you" in tab.text and not row.shared_with.exists()


def test_a_researcher_who_only_ran_jobs_can_be_deleted_and_an_owner_is_explained(
    make_study, admin_user, researcher, colleague
):
    job = Job.objects.create(kind="report", title="Analysis", owner=colleague, study=make_study())
    administrator = logged_in(admin_user)
    administrator.post(f"/admin/auth/user/{colleague.pk}/delete/", {"post": "yes"})
    assert not User.objects.filter(pk=colleague.pk).exists() and Job.objects.get() == job

    refusal = administrator.post(f"/admin/auth/user/{researcher.pk}/delete/", {"post": "yes"}).text
    assert "studies: 1" in refusal and "untick Active" in refusal and "permission" not in refusal
    assert User.objects.filter(pk=researcher.pk).exists()


def test_one_sentence_is_not_called_sentences(panel, run_jobs):
    upload = SimpleUploadedFile("one.conllu", b"1\tGood\tgood\t_\t_\t_\t0\troot\t_\t_\n")
    panel.post("/admin/studies/corpus/add/", {"file": upload, "language": "en"})
    run_jobs()
    assert Job.objects.get().result["message"] == "1 sentence was read."


@pytest.mark.parametrize(
    "conditions", [["saliency", "saliency-corrected", "bars"], ["saliency-corrected", "bars"]]
)
def test_a_display_has_one_colour_in_both_charts_of_the_overview(make_study, panel, run_jobs, conditions):
    study = make_study("three-displays", items=60, conditions=conditions, simulated=True)
    fill_with_simulated(study)
    chart = Tab(panel, study.get_absolute_url()).page
    run_jobs()
    curves = Job.objects.get(kind="interim").read("interim.svg").decode()
    legend = {text.text.removeprefix("● "): text["fill"] for text in chart.select("svg text[fill]")}
    assert legend == {
        study.condition(key).label: colour for key, colour in series_colours(conditions).items()
    }
    for label, colour in legend.items():
        # In the curves' legend, the last line that is drawn before a label is that label's.
        before_label = curves[: curves.rindex(f">{label}</text>")]
        assert before_label.rpartition("stroke: ")[2].startswith(colour)
