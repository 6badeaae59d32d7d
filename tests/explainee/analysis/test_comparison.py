"""The report that any study gets, against arithmetic and R."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from scipy import stats

import explainee
from explainee.errors import InputError
from tests.support import needs
from tests.support.experiments import analysed, exported, read, repeated_in_r, source, told

MARKUP = "<b>50% & $x_1$</b>"
CODE = '="); stop("ran \\ größe 😀'
CONDITIONS = {"text": MARKUP, "none": "No explanation", CODE: "Bars"}
QUESTIONS = [
    {"column": "right", "text": "Guessed rightly", "is_binary": True},
    {"column": "Own-Trust", "text": "trust"},
    {"column": "seconds", "text": "Time"},
]


def export(participants=18, items=24):
    rng = np.random.default_rng(0)
    who, what = np.divmod(np.arange(participants * items), items)
    condition = np.array(list(CONDITIONS))[(who + what) % 3]
    return pd.DataFrame(
        {
            "worker_id": who,
            "item_id": what,
            "condition": condition,
            "right": rng.random(len(who)) < 0.5 + 0.4 * (condition == "text"),
            "Own-Trust": np.where(rng.random(len(who)) < 0.2, np.nan, rng.integers(1, 6, len(who))),
            "seconds": rng.normal(size=len(who)) + who / 10 - 2 * (condition == CODE),
            "exclusion_reason": np.where(who < 2, "failed traps", ""),
            "simulated": True,
        }
    )


def compare(table, **design):
    design = {"conditions": CONDITIONS, "baseline": "none", "questions": QUESTIONS} | design
    return explainee.fit(source(exported(table, "", **design)), title=MARKUP)


def test_estimates_are_the_means_of_the_answers_that_were_given_and_not_excluded():
    table = export()
    analysis = compare(table)
    kept = table[table["worker_id"] >= 2].groupby("condition")
    for row in analysis.measures.itertuples():
        answers = kept.get_group(row.condition)[row.measure]
        assert (row.estimate, row.n) == pytest.approx((answers.mean(), answers.count()))
    summary = json.loads(json.dumps(analysis.summary()))
    assert (summary["n_used"], summary["n_participants"]) == (16 * 24, 16)
    assert analysis.attrition[["started", "excluded", "analysed"]].to_numpy().tolist() == [[18, 2, 16]] * 3


def test_where_nobody_and_nothing_recurs_an_interval_is_students():
    seconds = np.random.default_rng(0).normal(size=20)
    table = pd.DataFrame(
        {"worker_id": range(20), "item_id": range(20), "condition": "none", "seconds": seconds}
    )
    analysis = compare(table, questions=QUESTIONS[2:])
    (row,) = read(analysis, "measures.csv").itertuples()
    assert (row.lower, row.upper) == pytest.approx(
        stats.ttest_1samp(seconds, 0).confidence_interval(), abs=0.03
    )
    assert not row.simulated and read(analysis, "comparisons.csv").empty


def test_planted_differences_are_told_against_the_baseline_wherever_it_stands():
    headline, *_, time = told(compare(export()))
    assert headline.startswith(
        f"The answer to “Guessed rightly” was higher with “{MARKUP}” than with “No explanation”."
    )
    assert "“Bars” against “No explanation” is −" in time


def test_without_a_baseline_the_pairs_are_told_in_the_order_of_the_conditions():
    assert (
        f"lower with “No explanation” and “Bars” than with “{MARKUP}”"
        in told(compare(export(), baseline=None))[0]
    )


def test_a_question_that_nobody_answered_is_left_out_unless_it_was_planned():
    table = export().assign(seconds=np.nan)
    assert "seconds" not in set(compare(table).measures["measure"])
    analysis = compare(table, plan={"outcome": "seconds", "pairs": [("none", "text")]})
    assert told(analysis)[1].endswith("too few answers count towards this measure to compare them.")
    assert "Time” & n/a & n/a & n/a" in analysis.publication_files()["tables/measures.tex"].decode()


def decisions():
    table = export()
    rng = np.random.default_rng(1)
    flags = {
        name: rng.integers(2, size=len(table)) for name in ("acted", "should_act", "advised_to_act", "helped")
    }
    table = table.assign(**flags, return_if_acted=table["seconds"], satisfaction=table["Own-Trust"])
    return analysed(table, "decision", conditions=CONDITIONS, baseline="none")


@needs.mgcv
@pytest.mark.parametrize("analyse", [lambda: compare(export()), decisions], ids=["any study", "decisions"])
def test_the_r_script_gives_the_reports_numbers_in_an_ascii_locale(analyse, tmp_path):
    analysis = analyse()
    assert repeated_in_r(analysis, tmp_path) == {"measures.csv", "comparisons.csv"}
    assert analysis.comparisons["p_value"].notna().all()


@pytest.mark.parametrize("size", [(1366, 768), (390, 844)], ids=["laptop", "phone"])
def test_the_first_screen_has_the_answer_and_the_rest_is_folded(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.set_content(decisions().files()["report.html"].decode())
    assert page.locator("img:visible").count() == 1 and page.locator("table:visible").count() == 0
    last = page.locator("img:visible" if size[0] > 1000 else ".headline").bounding_box()
    assert last["y"] + last["height"] < size[1]


def test_labels_stay_text_in_latex_and_figures():
    files = compare(export()).publication_files()
    assert r"\textless{}b\textgreater{}50\% \& \$x\_1\$" in files["tables/measures.tex"].decode()
    drawn = list(ElementTree.fromstring(files["figures/measures.svg"]).itertext())
    assert MARKUP in drawn and "Simulated data" in drawn
    assert files["figures/measures.pdf"].startswith(b"%PDF")
    versions = json.loads(files["versions.json"])
    assert versions["software"]["numpy"] == np.__version__ and set(versions) == {"version", "software"}


def test_the_page_shows_labels_literally_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_content(decisions().files()["report.html"].decode())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert MARKUP in page.inner_text("#measures thead") and page.locator("b").count() == 0
    assert page.locator("#measure-accuracy td").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    faults = Axe().run(page).response["violations"]
    assert [fault["id"] for fault in faults if fault["impact"] in ("serious", "critical")] == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"right": 2}, "row 50: right .* must be between 0 and 1"),
        ({"seconds": "long"}, "row 50: seconds .* must be a number"),
        ({"exclusion_reason": "did not finish"}, "every row has an exclusion_reason"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        compare(export().assign(**change))
