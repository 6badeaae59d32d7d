import json
import re
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags
from playwright.sync_api import expect

from analysis.models import PowerPlan
from analysis.services import power
from explainee.design.explanations import TokenScores
from explainee.perception.columns import DISPLAY, WORKER
from explainee.perception.power.curve import BiasCurve
from explainee.perception.power.plan import Plan
from explainee.perception.power.study import simulate_study
from explainee.power.runs import estimate_power
from studies.models import Job
from studies.services import job_runner
from tests.support.perception import WORD_LENGTH, linear_model
from tests.support.studies import logged_in

PAGES = "/admin/analysis/powerplan"
FORM = {
    "title": "Next <study>",
    "readers": "en",
    "participants": "3, 6",
    "trials": 20,
    "excluded": 0,
    "analysis": "main",
    "alpha": 0.05,
    "replicates": 3,
    "seed": 0,
}


@pytest.fixture
def submit(panel):
    return lambda **fields: panel.post(f"{PAGES}/add/", FORM | fields)


@pytest.fixture
def pilot(researcher):
    job = Job.objects.create(kind="report", title="Pilot", owner=researcher, state=Job.State.FINISHED)
    job.files.create(name="model.json", content=linear_model(WORD_LENGTH).model_dump_json().encode())
    return job


def started():
    job = PowerPlan.objects.get(kind=power.PLAN)
    return job, Plan.model_validate_json(job.read("plan.json"))


def test_the_parts_together_give_what_the_library_gives(submit, panel, run_jobs, monkeypatch):
    monkeypatch.setattr(power, "MOST_PARTS", 2)
    address = submit(scale_all=2, scale_word_length=0, cost=4, excluded=20).url
    run_jobs()
    job, plan = started()

    assert job.parts.filter(kind=power.REPLICATES).count() == 2
    expected = estimate_power(BiasCurve, plan).files()["power.csv"]
    assert power.result_of(job).read("power.csv").decode() == expected
    for text in (
        "Next &lt;study&gt;",
        "Word length (scaled by 0)",
        "Trial number (scaled by 2)",
        "6 (cost 30)",
    ):
        assert text in panel.get(address).text


def test_cancelling_stops_the_parts_and_retrying_keeps_those_that_finished(submit, panel, run_jobs):
    address = submit().url
    job, _ = started()
    job_runner.run(job.pk)
    job_runner.run(job.parts.first().pk)
    assert "Simulating studies: 33%" in panel.get(address).text

    panel.post(address, {"cancel": ""})
    run_jobs()
    assert sorted(job.parts.values_list("state", flat=True)) == ["cancelled", "cancelled", "finished"]
    assert "Retry" in panel.get(address).text

    panel.post(address, {"retry": ""})
    run_jobs()
    assert list(job.parts.values_list("state", "run")) == [("finished", 1)] * 4
    assert "power.csv" in panel.get(address).text


def test_a_plan_can_take_a_pilots_fit_and_the_sentences_of_a_study(
    submit, pilot, make_study, run_jobs, panel
):
    study = make_study(items=12, launch=False)
    for item in study.items.all():
        scores = [0.125 * (item.position % 8)] * len(item.data["tokens"])
        item.explanations["saliency"] = TokenScores(scores=scores)
        item.save()

    address = submit(readers=pilot.pk, study=study.pk, trials="").url
    run_jobs()
    _, plan = started()

    assert (plan.model, plan.trials) == (linear_model(WORD_LENGTH), 12)
    assert [words[0]["saliency"] for words in plan.words][:3] == [0, 0.125, 0.25]
    assert [word["word_length"] for word in plan.words[0]] == list(
        map(len, study.items.first().data["tokens"])
    )
    assert "Readers behave as in Pilot" in panel.get(address).text
    # Wilson's intervals for 0 to 3 of 3 replicates.
    assert re.search(r"0% \(0–56\)|33% \(6–79\)|67% \(21–94\)|100% \(44–100\)", panel.get(address).text)


@pytest.mark.parametrize("within_subjects", [True, False])
def test_a_plan_for_three_displays_prices_every_trial_of_the_whole_study(
    submit, make_study, take_part, within_subjects
):
    study = make_study("three-displays", items=12, within_subjects=within_subjects)
    given = take_part(study, "somebody", answers=0).trials.count()

    submit(study=study.pk, trials="", participants="6")
    _, plan = started()
    ratings = simulate_study(plan, 6, np.random.default_rng(0))

    assert given > 12, "traps are paid for too"
    assert plan.cost_of_one == round(16 * (180 + 8 * given) / 3600, 2)
    assert ratings.groupby(WORKER).size().tolist() == [12] * 6
    assert ratings.groupby(DISPLAY)[WORKER].nunique().tolist() == [6 if within_subjects else 2] * 3


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"participants": "ten"}, "Participants: Enter whole numbers"),
        ({"participants": "5000"}, "Participants: It must be less than or equal to 1000"),
        ({"participants": "1000", "trials": 1000}, "Participants: Participants times ratings must be"),
        ({"trials": 2}, "Ratings by each: It must be greater than or equal to 5"),
        ({"alpha": 5}, "Significance level: It must be less than or equal to 0.5"),
        ({"cost": -1}, "Cost of one participant: It must be greater than 0"),
        ({"readers": "de", "scale_lemma_polarity": 2}, "Word sentiment: The model has no such effect"),
        ({"file": SimpleUploadedFile("fit.json", b"{}")}, "Or as in a model file: fit.json"),
    ],
)
def test_bad_input_is_explained_under_its_fields_label_and_starts_nothing(submit, fields, message):
    assert message in strip_tags(submit(**fields).text)
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("version", "has_run", "is_marked"), [(1, True, True), (1, False, False), (2, True, False)]
)
def test_the_upgrade_marks_a_plan_that_the_first_release_ran(
    researcher, panel, run_jobs, version, has_run, is_marked
):
    plan = Plan(model=linear_model(WORD_LENGTH), participants=[6], trials=20, replicates=1)
    job = power.start(researcher, "A plan", plan, "From a pilot.")
    if has_run:
        run_jobs()
    job.files.update(content=json.dumps(plan.model_dump(mode="json") | {"version": version}).encode())

    import_module("analysis.migrations.0002_first_power_plans").upgrade(apps, None)
    run_jobs()

    page = panel.get(f"{PAGES}/{job.pk}/change/").text
    assert "power.csv" in page and "From a pilot." in page
    assert ("overstates the power" in page) == is_marked


def test_plans_and_fits_are_private(submit, pilot, colleague):
    address, other = submit().url, logged_in(colleague)

    assert other.get(address).status_code == other.post(address, {"cancel": ""}).status_code == 404
    assert "Next" not in other.get(f"{PAGES}/").text
    assert "Select a valid choice" in other.post(f"{PAGES}/add/", FORM | {"readers": pilot.pk}).text


def test_deleting_a_plan_removes_its_parts(submit, panel):
    submit()
    job, _ = started()
    job_runner.run(job.pk)
    assert "queued" in panel.get(f"{PAGES}/").text

    panel.post(f"{PAGES}/{job.pk}/delete/", {"post": "yes"})

    assert not Job.objects.exists()


def test_a_researcher_plans_a_study_on_real_workers(live_postgres, page):
    live_postgres.log_in(page)
    page.goto(f"{live_postgres.url}{PAGES}/add/")
    for label, value in {"Participants": "3, 6", "Ratings by each": "20", "Replicates": "4"}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_label("Word length").fill("10")

    page.get_by_role("button", name="Simulate").click()

    expect(page.get_by_role("row", name="Word length (scaled by 10)")).to_contain_text(
        re.compile(r"(\d+% \(\d+–\d+\)){2}"), timeout=120_000
    )
    plot = page.get_by_role("img", name="Power against participants")
    expect(plot).not_to_have_js_property("naturalWidth", 0)
