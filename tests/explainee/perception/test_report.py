"""The report in a browser and a notebook, the files for a paper, and the dashboard's curves."""

import json
import re
from copy import copy
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe

import explainee
from explainee.perception.interim import interim_curves
from explainee.perception.simulation import Biases
from explainee.report.content import Grid, Row
from explainee.report.publication import latex_table
from explainee.stats.stability import Verdict
from tests.support.simulated_study import rate_table, simulate_ratings

MARKUP = "<script>alert(1)</script>"
AWKWARD = r"$\bad{ 50% & _😀"


@pytest.fixture(scope="module")
def fit():
    table = simulate_ratings(16, 60)
    # Length counts for more, the higher the saliency.
    seen = table.assign(word_length=4 + (table["word_length"] - 4) * table["saliency"] * 2)
    table = table.assign(
        human_importance_rating=rate_table(seen, Biases(word_length=0.4)),
        dependency_relation=table["dependency_relation"].replace(
            {"det": MARKUP, "obj": AWKWARD, "amod": "a\x0bb"}
        ),
        exclusion_reason=np.where(table["worker_id"] == "simulated-2", "<b>failed</b> traps", ""),
    ).drop(columns=["relative_word_frequency", "lemma_polarity", "word_position", "normalized_saliency_rank"])
    return explainee.fit(table, "interactions", "builtin", title=MARKUP, model_tests=True)


@pytest.fixture(scope="module")
def folder(fit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    fit.save(folder, publication=True)
    return folder


def test_the_report_stands_alone_and_opens_with_the_answer(page, folder):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.locator("h2").first.inner_text() == "What biases these readers?"
    assert "Longer words look more important." in page.inner_text("#answer")
    assert "The size depends on saliency" in page.inner_text("#answer")
    assert "Simulated data." in page.inner_text("header")
    assert "built-in engine" in page.inner_text("#methods")
    assert re.search(
        r"traps \(1 participant with ratings\)\s+−60\n.*Used in the model\s+900",
        page.inner_text("#exclusions"),
        re.S,
    )
    assert "Word length" in page.inner_text("#excluded-participants")
    figures = page.eval_on_selector_all(
        "figure", "all => all.filter(f => f.firstChild.naturalWidth).map(f => f.id)"
    )
    assert len(figures) == page.locator("figure").count()
    expected = {
        "effect-word_length",
        "interaction-saliency-word_length",
        "cross-validation",
        "diagnostic-residuals",
    }
    assert expected < set(figures)
    assert [
        v["id"] for v in Axe().run(page).response["violations"] if v["impact"] in ("serious", "critical")
    ] == []


def test_users_text_is_shown_literally_and_a_phone_needs_no_sideways_scrolling(page, folder):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((folder / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.inner_text("h1") == MARKUP
    assert MARKUP in page.inner_text("#coefficients")
    assert page.locator("script, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_notebook_shows_the_report(page, fit):
    page.set_content(fit._repr_html_())
    assert "word length" in page.frame_locator("iframe").locator(".headline").inner_text()
    assert repr(fit) == "<Analysis of 900 simulated answers: tracking>"


def test_a_fragile_term_is_marked_in_its_table_and_leaves_the_answer_alone(fit, folder):
    stability = fit.model.checks.stability
    verdicts = stability.verdicts | {"s(word_length)": Verdict(0.001, 0.3)}
    checks = replace(fit.model.checks, stability=replace(stability, verdicts=verdicts))
    doubtful = replace(fit, model=copy(fit.model))
    doubtful.model.checks = checks
    assert doubtful.summary()["answer"] == fit.summary()["answer"]
    assert re.search(r">s\(word_length\)<.*>fragile<", doubtful.files()["report.html"].decode())
    assert re.search(r">s\(word_length\)<.*>stable<", (folder / "report.html").read_text())


def test_latex_tables_hold_the_fits_numbers_and_escape_users_text(fit, folder):
    edf = fit.terms.set_index("term").at["s(word_length)", "edf"]
    smooths = (folder / "tables/smooth-terms.tex").read_text()
    assert rf"s(word\_length) & {edf:.3f} &" in smooths
    assert "(simulated data)" in smooths
    coefficients = (folder / "tables/coefficients.tex").read_text()
    assert r"\$\textbackslash{}bad\{ 50\% \& \_" in coefficients
    assert r"\textless{}script\textgreater{}" in coefficients


def test_a_long_latex_table_may_break_across_pages():
    table = latex_table(Grid("levels", "Levels", ["Level"], "l", [Row(["[x]"])] * 60), simulated=False)
    assert r"\begin{longtable}{l}" in table
    assert table.count(r"{[}x] \\") == 60


def test_figures_are_vectors_and_marked_as_simulated(folder):
    drawings = sorted((folder / "figures").glob("*.svg"))
    captions = (folder / "figures/captions.txt").read_text()
    assert len(drawings) >= 12
    for path in drawings:
        assert "Simulated data" in "".join(ElementTree.parse(path).getroot().itertext())
        assert b"<image" not in path.read_bytes()
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert f"{path.stem}: " in captions
    assert AWKWARD in "".join(
        ElementTree.parse(folder / "figures/effect-dependency_relation.svg").getroot().itertext()
    )


def test_methods_and_versions_state_the_facts(folder):
    methods = (folder / "methods.txt").read_text()
    assert methods.startswith("All answers were simulated")
    assert "Of 960 ratings, we excluded 60 from 1 participant" in methods
    assert "900 ratings by 15 participants on 60 sentences" in methods
    assert "splines of saliency, trial number, word length and sentence length; 6 tensor-product" in methods
    assert "mgcv" not in methods
    assert json.loads((folder / "versions.json").read_text())["software"]["numpy"] == np.__version__


def test_interim_curves_are_marked_and_have_no_tests():
    table = simulate_ratings(6, 60, displays=("saliency", "bars"))
    table["exclusion_reason"] = np.where(table["worker_id"] == "simulated-1", "failed traps", "")
    text = " ".join(ElementTree.fromstring(interim_curves(table)).itertext())
    assert "Interim, from 300 ratings by 5 simulated participants." in text
    assert all(label in text for label in ("Word length (characters)", "heatmap", "bars"))
    assert not re.search(r"\bp\s*[=<]|significan|edf", text)
    with pytest.raises(explainee.InputError, match="Too few ratings"):
        interim_curves(table.tail(10))
