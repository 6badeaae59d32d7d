"""The report that any study gets, against arithmetic and R."""

import io
import json
import os
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from scipy import stats

from explainee.comparison import compare_conditions
from explainee.decisions import analyse_decisions
from explainee.errors import InputError
from explainee.files import Source, csv_text
from explainee.stats.specification import Outcome, Specification
from tests.support import needs

MARKUP = "<b>50% & $x_1$</b>"
CODE = '="); stop("ran \\ größe 😀'
CONDITIONS = {"text": MARKUP, "none": "No explanation", CODE: "Bars"}
SPECIFICATION = Specification(
    outcomes=(
        Outcome("right", "Guessed rightly", "binary"),
        Outcome("Own-Trust", "trust", "ordinal"),
        Outcome("seconds", "Time", "continuous"),
    ),
    conditions=CONDITIONS,
    baseline="none",
)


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


def source(table):
    return Source("ratings.csv", csv_text(table).encode())


def compare(table, specification=SPECIFICATION):
    return compare_conditions(source(table), specification, title=MARKUP, notes=["A note."])


def read(analysis, name):
    return pd.read_csv(io.BytesIO(analysis.files()[name]))


def test_estimates_are_the_means_of_the_answers_that_were_given_and_not_excluded():
    table = export()
    analysis = compare(table)
    kept = table[table["worker_id"] >= 2].groupby("condition")
    for row in analysis.measures.itertuples():
        answers = kept.get_group(row.condition)[row.measure]
        assert (row.estimate, row.n) == pytest.approx((answers.mean(), answers.count()))
    summary = json.loads(json.dumps(analysis.summary()))
    assert (summary["n_used"], summary["n_participants"]) == (16 * 24, 16)
    assert "Participants left out: 2 (failed traps)" in analysis.files()["report.html"].decode()


def test_where_nobody_and_nothing_recurs_an_interval_is_students():
    seconds = np.random.default_rng(0).normal(size=20)
    table = pd.DataFrame(
        {"worker_id": range(20), "item_id": range(20), "condition": "none", "seconds": seconds}
    )
    analysis = compare(table, replace(SPECIFICATION, outcomes=SPECIFICATION.outcomes[2:]))
    (row,) = read(analysis, "measures.csv").itertuples()
    assert (row.low, row.high) == pytest.approx(stats.ttest_1samp(seconds, 0).confidence_interval())
    assert not row.simulated and read(analysis, "comparisons.csv").empty


def test_planted_differences_are_told_against_the_baseline_wherever_it_stands():
    *_, text, bars = compare(export()).summary()["answer"]
    assert text.startswith(
        f"{MARKUP}, compared with “No explanation”: people scored higher on “Guessed rightly”"
    )
    assert bars.startswith("Bars, compared with “No explanation”: people scored lower on “Time”")


def test_without_a_baseline_every_pair_is_told():
    sentences = compare(export(), replace(SPECIFICATION, baseline=None)).summary()["answer"]
    assert sum("compared with" in sentence for sentence in sentences) == 3


def test_a_question_that_nobody_answered_gets_dashes():
    analysis = compare(export().assign(seconds=np.nan))
    assert "Time: no answers." in analysis.summary()["answer"]
    assert "Time & -- & -- & --" in analysis.publication_files()["tables/measures.tex"].decode()


def decisions():
    table = export()
    rng = np.random.default_rng(1)
    flags = {
        name: rng.integers(2, size=len(table)) for name in ("acted", "should_act", "advised_to_act", "helped")
    }
    table = table.assign(**flags, return_if_acted=table["seconds"], satisfaction=table["Own-Trust"])
    return analyse_decisions(source(table), CONDITIONS, baseline="none", title="Decisions")


@needs.mgcv
@pytest.mark.parametrize("analyse", [lambda: compare(export()), decisions], ids=["any study", "decisions"])
def test_the_r_script_gives_the_reports_numbers_in_an_ascii_locale(analyse, tmp_path):
    analysis = analyse()
    (tmp_path / "data").mkdir()
    (tmp_path / "data/ratings.csv").write_bytes(analysis.ratings.data)
    (tmp_path / "analysis.R").write_bytes(analysis.publication_files()["analysis.R"])
    environment = os.environ | {"LC_ALL": "C"}
    subprocess.run(["Rscript", "analysis.R"], cwd=tmp_path, check=True, capture_output=True, env=environment)
    for name in ("measures.csv", "comparisons.csv"):
        theirs = pd.read_csv(tmp_path / f"r-{name}").select_dtypes("number")
        assert theirs.notna().all(axis=None)
        pd.testing.assert_frame_equal(read(analysis, name)[list(theirs)][: len(theirs)], theirs)


def test_labels_stay_text_in_latex_and_figures():
    files = compare(export()).publication_files()
    assert r"\textless{}b\textgreater{}50\% \& \$x\_1\$" in files["tables/measures.tex"].decode()
    drawn = list(ElementTree.fromstring(files["figures/measures.svg"]).itertext())
    assert MARKUP in drawn and "Simulated data" in drawn
    assert files["figures/measures.pdf"].startswith(b"%PDF")
    versions = json.loads(files["versions.json"])
    assert versions["numpy"] == versions["software"]["numpy"] == np.__version__


def test_the_page_shows_labels_literally_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_content(decisions().files()["report.html"].decode())
    assert MARKUP in page.inner_text("#measures thead") and page.locator("b").count() == 0
    assert page.locator("#accuracy td").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    faults = Axe().run(page).response["violations"]
    assert [fault["id"] for fault in faults if fault["impact"] in ("serious", "critical")] == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"condition": "other"}, "row 2: condition .* must be one of text, none"),
        ({"right": 2}, "row 2: right .* must be True or False"),
        ({"seconds": "long"}, "row 2: seconds .* must be a number"),
        ({"exclusion_reason": "did not finish"}, "Every participant so far is unfinished or excluded"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        compare(export().assign(**change))
