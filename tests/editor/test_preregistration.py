"""The lab's details in the consent, a preregistration from the design, and departures from it."""

import io
import json
import zipfile

import pytest
from bs4 import BeautifulSoup

from analysis.services.reports import analyse_now
from annotation.services import preregistration
from recruiting.services import lifecycle
from studies.models import Lab
from studies.registry import TEMPLATES
from studies.services import consent, drafts, jobs, registration, seats
from studies.services.study_file import export_study
from tests.support.building import Builder
from tests.support.forms import Tab
from tests.support.studies import participate

LAB = {"name": "the <Test> Lab", "contact": "lab@example.org", "retention": "ten years."}


def test_the_labs_details_are_entered_once_and_frozen_at_launch(researcher, panel):
    first = Builder(researcher, "advice").use_samples()
    launch = Tab(panel, first.study.page_url("launch"), "#lab")
    assert "Launch the study" not in launch.text
    panel.post(launch.page.select_one("#lab")["action"], LAB | {"controller": "Example University"})
    assert "The study is open" in first.tab("launch").send().text

    agreed = participate(first.study).consent.text
    for sentence in [
        "It is run by the <Test> Lab.",
        "Responsible for the data: Example University.",
        "Legal basis: your consent, which you can withdraw at any time.",
        "How long we keep the data: ten years.\n",
        "Risks of taking part: none that we know of",
        "write to lab@example.org.",
    ]:
        assert sentence in agreed
    assert "lab@example.org" not in export_study(first.study)

    Tab(panel, "/admin/lab/").send(retention="a week")
    first.save("settings", title="Renamed")
    assert first.study.consent_versions.count() == 1
    pack = BeautifulSoup(panel.get(first.study.page_url("ethics-pack")).text, "html.parser").select_one(
        "#lab"
    )
    assert ("the <Test> Lab" in pack.text, "Retention: ten years." in pack.text) == (True, True)
    assert "a week" in consent.whole_text(drafts.clone(first.study, researcher))


@pytest.mark.parametrize("language", ["en", "de", "es", "fr", "zh", "ar"])
def test_the_details_fill_every_blank_of_every_template(researcher, language):
    Lab.objects.create(researcher=researcher, **LAB)
    for template in TEMPLATES.values():
        text = consent.whole_text(template.create(researcher, language=language))
        assert ("[[" in text, text.count("<Test>"), "ten years" in text) == (False, 2, True)
        assert ("your consent" in text) == (language == "en")


def test_the_page_of_the_lab_leads_to_no_other_site(panel):
    for address in ("//other.example", "https://other.example", "/\\other.example"):
        assert panel.post(f"/admin/lab/?next={address}", LAB)["Location"] == "/admin/lab/"


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_template_answers_the_eight_questions_as_a_plan(make_study, template):
    study = make_study(template, items=12, launch=False)
    if study.plan is None:
        drafts.change_design(study, {"plan": {"outcome": "rationale_share"}})
    answers = preregistration.answers(study)
    assert len(answers) == 8
    planned = " ".join(answers[each] for each in ("Conditions", "Analyses", "Outliers and exclusions"))
    assert not {"were", "was", "had", "saw"} & set(planned.split())
    assert "|" not in planned


def test_the_report_lists_each_departure(researcher, panel):
    builder = Builder(researcher, "advice").use_samples().only_the_task()
    builder.draft(places=4, min_median_seconds=1)
    builder.save("preregistration", hypotheses="Heatmaps <help>.", sample_size_reason="A pilot's power.")
    text = panel.get(builder.study.page_url("download") + "?file=preregistration.txt").getvalue().decode()
    for stated in [
        "1. Data collected so far\n\nNo data have been collected",
        "2. Hypothesis\n\nHeatmaps <help>.",
        "“occlusion” against “No explanation”",
        "under 1 s a trial will be excluded",
        "until 4 usable participants have finished",
        "A pilot's power.",
    ]:
        assert stated in text

    builder.save("preregistration", registration="AsPredicted #1234").save("plan").save("settings")
    builder.stage("instructions").stage("test")
    assert (registration.changes(builder.study), builder.study.plan.hypotheses) == ([], "Heatmaps <help>.")
    assert drafts.clone(builder.study, researcher).plan.registration == ""

    builder.save("settings", places=6)
    panel.post(
        builder.study.page_url("change-items"), {"item": builder.study.items.last().name, "remove": ""}
    )
    changed = [
        "The number of participants was registered as 4, and is 6.",
        "The items changed after the registration.",
    ]
    assert all(each in builder.tab("launch").text for each in changed)
    Lab.objects.create(researcher=researcher, **LAB)
    lifecycle.launch(builder.study, researcher)

    study = builder.study
    people = [participate(study) for _ in range(3)]
    analyse_now(study, researcher, {})
    people += [participate(study) for _ in range(2)]
    seats.exclude(people[0], "Jane Roe said so", researcher, "not eligible")
    job = analyse_now(study, researcher, {})

    expected = [
        *changed,
        "The analysis has 4 participants, and not the planned 6.",
        "The researchers excluded 1 participant beyond the rules (not eligible).",
        "The answers were analysed 1 time before, with fewer participants.",
    ]
    section = BeautifulSoup(job.read("report.html"), "html.parser").select_one("#preregistration")
    assert "5 departures from the preregistration" in section.text
    assert [each.text.strip() for each in section.select("li")] == expected
    bundle = zipfile.ZipFile(io.BytesIO(jobs.download_of(job, "publication.zip")))
    methods = bundle.read("methods.txt").decode()
    assert all(each in methods for each in ["preregistered (AsPredicted #1234)", *expected])
    assert json.loads(bundle.read("study.json"))["plan"]["registration"] == "AsPredicted #1234"
    assert "Jane" not in section.text + methods


def test_keeping_someone_against_the_rules_and_other_options_are_departures(make_study, researcher):
    study = make_study(places=1, launch=False, min_median_seconds=500)
    drafts.change_design(study, {"plan": study.plan.model_dump() | {"registration": "R"}})
    lifecycle.launch(study, researcher)
    seats.reinstate(participate(study), researcher)
    usual = {"model": "main", "max_word_length": None, "max_seconds": 60, "engine": "builtin", "seed": 3}
    assert preregistration.departures(study, usual | {"max_seconds": 5}, 1) == [
        "The researchers kept 1 participant whom the rules would exclude.",
        "The analysis's option max_seconds was set to 5, in place of its default.",
    ]
