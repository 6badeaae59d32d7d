"""Reports of studies that have an analysis plan."""

import os
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from explainee.errors import InputError
from explainee.files import write_files
from explainee.stats.specification import AnalysisPlan
from tests.explainee.experiments.test_reports import CODE, SPECIFICATION, analysed
from tests.support import needs
from tests.support.experiments import read

PAIRS = ((CODE, "none"), ("none", "NA"))
PLAIN = replace(SPECIFICATION, conditions={"none": "None", "NA": "Same", CODE: "Good", "d": "D"}, factors={})


def planned(study, outcome, pairs=PAIRS, **sizes):
    return analysed(study, replace(PLAIN, plan=AnalysisPlan(outcome, pairs)), **sizes)


def table(analysis):
    return analysis.own_tables()["comparisons.csv"]


def test_the_report_opens_with_the_plan_and_keeps_the_released_figures():
    analysis, without = planned("simulation", "accuracy_change"), analysed("simulation", PLAIN)
    tests = read(analysis, "comparisons.csv")
    pd.testing.assert_frame_equal(table(analysis).iloc[:, :-2], table(without).iloc[:, :-2])
    assert not table(without)["planned"].any() and b"lanned" not in without.files()["report.html"]
    smaller, larger = tests[tests["planned"]].sort_values("p_value").itertuples()
    assert smaller.p_planned == pytest.approx(2 * smaller.p_value)
    assert larger.p_planned == pytest.approx(larger.p_value)

    page = BeautifulSoup(analysis.files()["report.html"], "html.parser")
    first, *others = [heading.text for heading in page.select("h2")]
    assert first == "Planned comparisons"
    assert [each for each in others if "xploratory" not in each] == ["Notes on this analysis", "Methods"]
    assert [each.text for each in page.select(".headline")] == [
        "People's guesses of the model's outputs improved less with “None” than with “Good”."
    ]
    # The plan names this pair the other way round than the table does.
    assert page.select("#planned td")[1].text == f"−{smaller.difference * 100:.1f} points"
    assert [cell.text for cell in page.select("#tests-accuracy_change td")].count("planned") == 2
    estimates = read(analysis, "measures.csv").query("measure == 'accuracy_change'")
    np.testing.assert_allclose(
        read(analysis, "conditions.csv")[["estimate", "lower", "upper"]],
        estimates[["estimate", "low", "high"]],
    )


def test_a_preference_is_told_in_the_right_direction():
    answer = planned("preference", "head_to_head").summary()["answer"]
    assert answer[0] == "People preferred “Good” to “None”."
    assert "“Good” over “None”" not in " ".join(answer)


def test_with_a_question_as_primary_outcome_the_tasks_own_verdict_is_exploratory():
    answer = planned("advice", "accuracy_question").summary()["answer"]
    assert "Felt accuracy" in answer[0] and answer[3].startswith("The rest is exploratory")
    assert "decided rightly" in answer[4]


@needs.mgcv
@pytest.mark.parametrize(
    ("study", "outcome", "pairs"),
    [
        ("simulation", "accuracy_change", PAIRS),
        ("advice", "followed_wrong_advice", (*PAIRS, ("none", "d"))),
        ("preference", "head_to_head", PAIRS),
        ("preference", "Own-Trust", PAIRS),
        ("advice", "accuracy_question", ()),
    ],
)
def test_the_r_script_repeats_the_planned_tests(study, outcome, pairs, tmp_path):
    analysis = planned(study, outcome, pairs)
    script = analysis.publication_files()["analysis.R"]
    write_files(tmp_path, {"analysis.R": script, "data/ratings.csv": analysis.ratings.data})
    environment = os.environ | {"LC_ALL": "C"}
    run = subprocess.run(["Rscript", "analysis.R"], cwd=tmp_path, capture_output=True, env=environment)
    assert run.returncode == 0, run.stderr.decode()
    if pairs:
        columns = ["difference", "low", "high", "p_value", "p_planned"]
        theirs = pd.read_csv(tmp_path / "r-planned.csv")
        assert len(theirs) == 2
        np.testing.assert_allclose(table(analysis).query("planned")[columns], theirs[columns], rtol=1e-6)


@pytest.mark.parametrize(
    ("study", "outcome"),
    [("simulation", "accuracy"), ("no first answers", "switched"), ("preference", "head_to_head")],
)
@pytest.mark.parametrize("sizes", [{"people": 1, "items": 1}, {"people": 3}], ids=["one answer", "three"])
def test_a_pilot_says_that_the_plan_cannot_be_tested_yet(study, outcome, sizes):
    analysis = planned(study, outcome, **sizes)
    answer = analysis.summary()["answer"]
    assert answer[0].endswith("for the planned tests.") and "nan" not in " ".join(answer)
    assert b"still counts" in analysis.files()["report.html"]


@pytest.mark.parametrize(
    ("outcome", "pairs"),
    [("speed", PAIRS), ("accuracy", (("none", "other"),)), ("accuracy", (("none", "d"), ("d", "none")))],
)
def test_a_plan_that_does_not_fit_the_study_is_refused(outcome, pairs):
    with pytest.raises(InputError, match="The plan"):
        planned("advice", outcome, pairs)
