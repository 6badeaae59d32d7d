"""Analysing a study's export by its columns: as a download, on the Results page and through the API."""

import io
import json

import pandas as pd
import pytest
from django.test import Client
from rest_framework.authtoken.models import Token

import explainee
from annotation.services import exports
from annotation.services.simulation import fill_with_simulated
from studies.models import Job


@pytest.fixture
def finished(make_study):
    def finished(template):
        study = make_study(template, items=12, places=8, simulated=True)
        fill_with_simulated(study, careless=1)
        return study

    return finished


def usable_rows(study):
    rows = pd.read_csv(io.BytesIO(exports.ratings_source(study).data))
    assert rows.exclusion_reason.notna().any()
    return rows[rows.exclusion_reason.isna()]


@pytest.mark.parametrize(
    ("template", "outcome", "counted"),
    [
        ("advice", "final_answer_right", lambda rows: rows.final_answer == rows.truth),
        ("decision", "acted_right", lambda rows: rows.acted == rows.should_act),
        ("forward-simulation", "guess_right", lambda rows: rows.guess == rows.prediction),
        ("preference", "left_preferred", lambda rows: rows.preferred == "left"),
    ],
)
def test_one_outcome_of_an_export_can_be_analysed_alone(finished, template, outcome, counted):
    study = finished(template)
    rows = usable_rows(study)
    fit = explainee.fit(exports.ratings_source(study), outcome=outcome)
    assert fit.simulated and fit.n_used == len(rows)
    shares = counted(rows).groupby(rows.condition).mean().to_dict()
    assert fit.conditions.set_index("condition").estimate.to_dict() == pytest.approx(shares)


def test_the_results_page_explores_chosen_columns_beside_the_studys_own_report(finished, panel, run_jobs):
    study = finished("decision")
    page = study.page_url("results")
    assert '<option value="accuracy" selected>' in panel.get(page).text
    panel.post(page)
    chosen = {"outcome": "satisfaction", "condition": "condition", "item": "", "engine": "builtin"}
    assert "chosen twice" in panel.post(page, chosen | {"covariates": ["satisfaction"]}).text
    panel.post(page, chosen | {"covariates": ["display_index", "helped"]})
    run_jobs()

    explored, own = study.jobs.filter(state=Job.State.FINISHED)
    summary = json.loads(explored.read("fit.json"))
    assert (summary["family"], summary["n_used"]) == ("ordinal", len(usable_rows(study)))
    assert summary["specification"]["item"] is None
    assert {row["covariate"] for row in summary["verdicts"]} == {"display_index", "helped"}
    assert "This analysis is exploratory" in explored.read("report.html").decode()
    listing = panel.get(page).text
    assert "Exploratory analysis of satisfaction" in listing and own.get_absolute_url() in listing
    assert own.file_url("publication.zip") in panel.get(study.page_url("export")).text


def test_the_api_takes_the_same_choices(finished, researcher, run_jobs):
    study = finished("sentiment-en")
    api = Client(headers={"Authorization": f"Token {Token.objects.create(user=researcher).key}"})
    address = f"/api/v1/studies/{study.pk}/fits/"
    refused = api.post(address, {"outcome": "speed"}, content_type="application/json")
    assert refused.status_code == 400 and "completion_time_ms" in refused.text
    chosen = {"outcome": "completion_time_ms", "covariates": ["word_length"], "engine": "builtin"}
    assert api.post(address, chosen, content_type="application/json").status_code == 202
    run_jobs()
    (job,) = api.get(address).json()
    assert job["state"] == "finished" and "verdicts.csv" in job["files"]
    assert job["result"]["specification"]["item"] == "sentence_id"
