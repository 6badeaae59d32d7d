"""A word-rating report tells what was planned from what was not."""

import io

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import explainee
from explainee import InputError
from tests.support.experiments import exported
from tests.support.simulated_study import simulate_ratings

CONDITIONS = {"saliency": "heatmap", "bars": "bars", "saliency-corrected": "corrected heatmap"}
COLUMNS = ["saliency", "human_importance_rating", "worker_id", "word_length", "visualization_condition"]


@pytest.fixture(scope="module")
def table():
    table = simulate_ratings(12, 45, displays=list(CONDITIONS))[[*COLUMNS, "simulated"]]
    # Nobody can read the corrected heatmap.
    corrected = table["visualization_condition"] == "saliency-corrected"
    table.loc[corrected, "saliency"] = table.loc[corrected, "saliency"].to_numpy()[::-1]
    return table


def report(table, plan):
    fit = explainee.fit(
        exported(table, "word-rating", conditions=CONDITIONS, plan=plan), engine="builtin", checks=False
    )
    page = BeautifulSoup(fit.files()["report.html"], "html.parser")
    return fit, {section["id"]: section.h2.text for section in page.select("main > [id]")}


def test_a_planned_comparison_opens_the_report_and_is_its_own_family(table):
    fit, headings = report(table, {"outcome": "tracking", "pairs": [("saliency", "saliency-corrected")]})
    assert list(headings.values())[:2] == ["How do people read the scores?", "Planned comparisons"]
    assert headings["verdicts"] == "Biases (exploratory)"
    assert fit.summary()["answer"][0] == (
        "People read the scores less accurately with “corrected heatmap” than with “heatmap”."
    )
    pairs = pd.read_csv(io.BytesIO(fit.files()["comparisons.csv"]))
    (planned,) = pairs[pairs["planned"]].itertuples()
    assert (planned.measure, planned.b) == ("tracking", "saliency-corrected")
    assert planned.p_planned == planned.p_value
    assert "All other tests are exploratory." in fit.methods()


def test_where_the_biases_were_planned_the_displays_are_exploratory(table):
    fit, headings = report(table, {"outcome": "biases"})
    assert (headings["answer"], headings["verdicts"]) == ("What biases these readers?", "Biases")
    assert headings["comparisons-of-conditions"].endswith("(exploratory)")
    assert "The plan names the biases as the primary outcome." in fit.methods()


def test_a_planned_display_without_ratings_is_said_to_be_untested(table):
    only_heatmaps = table[table["visualization_condition"] == "saliency"]
    fit, _ = report(only_heatmaps, {"outcome": "rating", "pairs": [("saliency", "bars")]})
    assert (
        "“bars” against “heatmap”: too few answers count towards this measure to compare them."
        in fit.summary()["answer"]
    )


def test_an_unknown_outcome_is_refused(table):
    with pytest.raises(InputError, match="must be one of tracking, rating"):
        report(table, {"outcome": "trust"})
