"""A study's report, Explore, `analyze` and `explainee.fit` agree, and describe the study truly."""

import io
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import explainee
from analysis.services import explorations
from analysis.services.power_plans import comparison_plan, measures_of
from analysis.services.reports import analyse_now
from annotation.services import exports
from annotation.services.methods import describe_design
from annotation.services.simulation import fill_with_simulated
from explainee.analysis.catalogue import ADVICE, MEASURE_SETS
from explainee.analysis.measure import Measure
from explainee.files import Source, csv_text
from explainee.items.reading import read_cases
from explainee.power.conditions.curve import ComparisonCurve
from explainee.power.runs import estimate_power
from studies.registry import TEMPLATES, template_named
from studies.services import items, seats
from studies.services.jobs import download_of
from tests.support import needs
from tests.support.commands import explainee as command
from tests.support.experiments import repeated_in_r
from tests.support.forms import Tab
from tests.support.items import Rehearsed, draft_of, edit_design, made_up_cases, stage_named
from tests.support.studies import Visitor

QUICK = {"engine": "builtin", "checks": False}
RESULTS = ("measures.csv", "comparisons.csv", "verdicts.csv")


def table(content):
    return pd.read_csv(io.BytesIO(content))


def assert_same_results(job, files):
    for name in RESULTS:
        pd.testing.assert_frame_equal(table(job.read(name)), table(files[name]), rtol=1e-6)


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_studys_download_gives_that_studys_measures_and_tests(make_study, researcher, run_jobs, template):
    study = make_study(template, items=24, places=8, simulated=True)
    fill_with_simulated(study, careless=1)
    options = QUICK if "human_importance_rating" in explorations.columns_of(study) else {}

    job = analyse_now(study, researcher, options)

    analysis = explainee.fit(exports.ratings_source(study), **options)
    assert_same_results(job, {name: csv_text(each).encode() for name, each in analysis.tables().items()})
    assert analysis.simulated and job.result["answer"][0] == analysis.summary()["answer"][0]
    main = analysis.answers.main.key
    explored = explorations.start(study, researcher, {"outcome": main})
    run_jobs()
    own, asked = (
        table(each.read("comparisons.csv")).set_index("measure").loc[lambda rows: rows.index == main]
        for each in (job, explored)
    )
    columns = ["a", "b", "difference", "lower", "upper", "p_value", "p_holm"]
    pd.testing.assert_frame_equal(own[columns], asked[columns], check_dtype=False)


def test_analyze_keeps_the_covariates_of_a_studys_tokens(researcher, tmp_path):
    study = template_named("sentiment-en").create(researcher, seed=1, places=12)
    source = Source.open(Path(__file__).parents[1] / "files" / "samples" / "token-covariates.jsonl")
    items.use_cases(study, read_cases(source).cases, source.name)
    run = Rehearsed(study, **QUICK)
    (tmp_path / "ratings.csv").write_bytes(exports.ratings_source(run.study).data)

    result = command(
        "analyze", tmp_path / "ratings.csv", "--out", tmp_path, "--engine", "builtin", "--no-checks"
    )

    assert result.returncode == 0, result.stderr
    assert "own1_np_side" in set(run.table("verdicts.csv")["covariate"])
    assert_same_results(run.job, {name: (tmp_path / name).read_bytes() for name in RESULTS})


@needs.mgcv
def test_a_measure_that_is_declared_once_is_in_the_plan_the_report_the_script_and_the_power(
    researcher, panel, monkeypatch, tmp_path
):
    misled = Measure(
        "misled",
        "being misled",
        "the share of wrong predictions after which a right answer is given up",
        "same(first_answer, truth) * (1 - same(final_answer, truth))",
        among="1 - same(prediction, truth)",
        usual_level=0.3,
    )
    monkeypatch.setitem(MEASURE_SETS, "advice", replace(ADVICE, measures=(*ADVICE.measures, misled)))
    study = draft_of(researcher, "advice", made_up_cases(24), places=12)

    assert (
        f"being misled: {misled.definition}" in Tab(panel, study.page_url("plan")).send(outcome="misled").text
    )
    study.refresh_from_db()
    run = Rehearsed(study)
    rows = run.ratings[run.ratings.prediction != run.ratings.truth]
    shares = (
        ((rows.first_answer == rows.truth) & (rows.final_answer != rows.truth)).groupby(rows.condition).mean()
    )
    assert run.measure("misled") == pytest.approx(shares.to_dict())
    assert "being misled" in run.job.result["answer"][0].lower() and misled.definition in run.methods
    assert "measures.csv" in repeated_in_r(explainee.fit(exports.ratings_source(run.study)), tmp_path)
    assert "misled" in set(pd.read_csv(tmp_path / "r-comparisons.csv")["measure"])
    assumed = next(iter(measures_of(study).values()))
    assert (assumed.key, assumed.level, sum(assumed.stages[0].counted)) == ("misled", 0.3, 8)
    plan = comparison_plan(study, assumed, participants=[30], differences=[0.6], replicates=10)
    assert estimate_power(ComparisonCurve, plan).table["power"].item() == 1


def test_refilled_seats_hide_no_dropout_and_all_counts_agree(make_study, researcher, panel):
    study = make_study("advice", items=12, places=4, conditions=None, within_subjects=False, simulated=True)
    stayed = 0
    while stayed < study.places:
        visitor = Visitor(study).begin()
        if visitor.participant.order == 1 and study.participants.filter(status="abandoned").count() < 8:
            seats.abandon(visitor.participant)
        else:
            visitor.answer()
            stayed += 1

    page = BeautifulSoup(panel.get(study.page_url("overview")).text, "html.parser").select_one("#attrition")
    job = analyse_now(study, researcher, {})

    counts = table(job.read("attrition.csv")).set_index("condition")
    (losing,) = study.orders[1]
    assert counts["left"].to_dict() == dict.fromkeys(counts.index, 0) | {losing: 8}
    shown = [[int(cell.text) for cell in row.select(".number")] for row in page.select("tr")[1:]]
    assert shown == counts[["started", "left", "excluded", "blanks"]].to_numpy().tolist()
    assert "lose different shares" in page.text and "attrition was uneven" in job.result["answer"][0]
    methods = ZipFile(io.BytesIO(download_of(job, "publication.zip"))).read("methods.txt").decode()
    assert "4 were analysed. The others: 8 dropped out." in methods


def test_displays_of_five_sentences_are_called_not_tested(make_study, researcher):
    study = make_study("three-displays", items=5, places=90, simulated=True)
    fill_with_simulated(study)

    job = analyse_now(study, researcher, QUICK)

    verdicts = table(job.read("verdicts.csv")).query("covariate != 'saliency'")
    cells = [
        cell.text for cell in BeautifulSoup(job.read("report.html"), "html.parser").select("#displays td")
    ]
    assert cells.count("not tested") >= verdicts["p_value"].isna().sum() > 0
    assert cells.count("none found") <= verdicts["p_value"].notna().sum()


def test_the_methods_say_that_a_test_hid_the_prediction(researcher):
    study = draft_of(researcher, "forward-simulation", made_up_cases(12))

    def keep_one_test(design):
        design["stages"] = [
            each for each in design["stages"] if each["type"] != "trials" or each["name"] == "after"
        ]
        stage_named(design, "after")["shows_explanation"] = True

    edit_design(study, keep_one_test)

    methods = describe_design(study)
    assert "showed the explanation “lime” as a heatmap" in methods and "showed the prediction" not in methods


def test_the_methods_call_a_class_by_its_words(make_study):
    assert "“1”" not in describe_design(make_study("decision", items=12))


def test_an_analysis_stores_no_pictures_and_the_download_has_all(make_study, researcher):
    study = make_study("advice", items=12, places=4, simulated=True)
    fill_with_simulated(study)

    job = analyse_now(study, researcher, {})

    stored, whole = (
        set(ZipFile(io.BytesIO(each)).namelist())
        for each in (job.read("publication.zip"), download_of(job, "publication.zip"))
    )
    assert {"study.json", "figures/stimuli.pdf"} <= whole - stored
    assert {name.replace(".svg", ".pdf") for name in stored} <= whole
