"""`explainee analyze` as a user runs it, and its numbers against plain R."""

import io
import json
import os
import subprocess

import numpy as np
import pandas as pd
import pytest

import explainee as library
from explainee.correction import PerceptionModel
from explainee.files import csv_text
from explainee.perception.simulation import Biases
from tests.support import needs
from tests.support.commands import explainee
from tests.support.simulated_study import simulate_ratings

PLANTED = 0.25
AWKWARD = ['"); stop("ran', "=1+1", "NA", "größe 😀", "a,b\\c", "'-x"]


@pytest.fixture(scope="module")
def table():
    table = simulate_ratings(50, 40, Biases(word_length=PLANTED), seed=1)
    relations = dict(zip(table["dependency_relation"].value_counts().index, AWKWARD, strict=True))
    unused = ["relative_word_frequency", "lemma_polarity", "normalized_saliency_rank", "word_position"]
    return table.drop(columns=[*unused, "display_index"]).assign(
        dependency_relation=table["dependency_relation"].map(relations),
        worker_id=table["worker_id"].str.replace("simulated-", "00"),
        comment='a "comment",\non two lines',
    )


@pytest.fixture(scope="module")
def out(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("my study")
    (folder / "ratings.csv").write_bytes(csv_text(table).encode())
    options = ["--model", "interactions", "--model-tests"]
    result = explainee("analyze", "ratings.csv", "--out", "results", *options, cwd=folder)
    assert result.returncode == 0, result.stderr
    assert "biased by word length" in result.stdout
    return folder / "results"


def run_r(out, code):
    """Run the exported script in an ASCII locale, then `code`, which leaves a data frame in `answer`."""
    script = (out / "analysis.R").read_text() + code + '\ncat("@@@"); write.csv(answer)\n'
    (out.parent / "extended.R").write_text(script)
    (out.parent / "analysis-data.csv").write_bytes((out / "analysis-data.csv").read_bytes())
    result = subprocess.run(
        ["Rscript", "--vanilla", out.parent / "extended.R"],
        capture_output=True,
        text=True,
        env=os.environ | {"LC_ALL": "C"},
    )
    assert result.returncode == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout.partition("@@@")[2]), index_col=0)


def test_the_files_and_their_fields(out):
    files = {"report.html", "terms.csv", "coefficients.csv", "fit.json", "model.json", "analysis.R"}
    verdicts = {"verdicts.csv", "tracking.csv", "conditions.csv", "interactions.csv"}
    verdicts |= {"measures.csv", "comparisons.csv", "attrition.csv"}
    assert {path.name for path in out.iterdir()} == files | verdicts | {"analysis-data.csv"}
    terms, summary = pd.read_csv(out / "terms.csv"), json.loads((out / "fit.json").read_text())
    assert list(terms) == ["term", "edf", "statistic", "p_value", "p_holm", "simulated"]
    assert {"capitalization", "s(word_length)", "ti(saliency,word_length)", "s(worker_id)"} < set(
        terms["term"]
    )
    assert (summary["n_used"], len(summary["cut_points"]), summary["simulated"]) == (2000, 6, True)
    assert summary["engine"] == ("mgcv" if "mgcv" in summary["versions"] else "builtin")
    assert set(summary["stability"]) == set(terms["term"])
    assert "simulated" in summary["notes"][0]
    assert "SIMULATED" in (out / "analysis.R").read_text()


def test_the_planted_word_length_bias_is_recovered_and_can_be_corrected(out):
    findings = {found["covariate"]: found for found in json.loads((out / "fit.json").read_text())["findings"]}
    assert findings["word_length"]["shape"] == "rises"
    assert findings["word_length"]["p_holm"] < 0.001
    assert findings["sentence_length"]["p_holm"] > 0.05
    model = PerceptionModel.load(out / "model.json")
    short, long = model.predict({"saliency": [0.5, 0.5], "word_length": [2, 8]})
    # The slope's standard error is about 2 / (2.4 × √2000) = 0.02: noise over spread of lengths and count.
    assert (long - short) / 6 == pytest.approx(PLANTED, abs=0.06)


@needs.mgcv
def test_plain_r_gives_the_reports_numbers(out):
    summary, terms = json.loads((out / "fit.json").read_text()), pd.read_csv(out / "terms.csv", index_col=0)
    ours = {
        "cut": summary["cut_points"],
        "n": [summary["n_used"]],
        **{name: terms[name] for name in terms.drop(columns="simulated")},
        "coefficients": pd.read_csv(out / "coefficients.csv").iloc[:, 1:5].to_numpy().ravel("F"),
    }
    theirs = run_r(
        out,
        """
        tests <- rbind(results$pTerms.table[, c(1, 2, 3)], results$s.table[, c(1, 3, 4)])
        numbers <- list(
          cut = model$family$getTheta(TRUE), n = results$n, edf = tests[, 1], statistic = tests[, 2],
          p_value = tests[, 3], p_holm = term_table$p_holm, coefficients = c(results$p.table)
        )
        answer <- data.frame(
          part = rep(names(numbers), lengths(numbers)), label = unlist(lapply(numbers, function(values)
            if (is.null(names(values))) rep("", length(values)) else names(values))),
          value = unlist(numbers), row.names = NULL
        )""",
    ).groupby("part")
    assert summary["engine"] == "mgcv"
    assert theirs.get_group("edf")["label"].tolist() == terms.index.tolist()
    for part, values in ours.items():
        np.testing.assert_allclose(
            values, theirs.get_group(part)["value"], rtol=1e-4, atol=1e-7, err_msg=part
        )
    verdicts = pd.read_csv(out / "verdicts.csv")
    np.testing.assert_allclose(
        verdicts["p_holm"], pd.read_csv(out.parent / "r-verdicts.csv")["p_holm"], rtol=1e-4
    )


def test_awkward_labels_stay_text(out):
    names = pd.read_csv(out / "coefficients.csv")["term"]
    assert {f"dependency_relation{label}" for label in AWKWARD[1:]} < set(names)
    assert "stop(" not in (out / "analysis.R").read_text()


def test_a_table_and_its_download_give_the_same_files(table, out):
    from_table, from_file = (
        library.fit(ratings, engine="builtin", checks=False).files()
        for ratings in (table, out.parent / "ratings.csv")
    )
    assert from_table == from_file


def test_bad_input_gives_status_2_and_leaves_earlier_results(out, tmp_path):
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    (tmp_path / "bad.csv").write_text("saliency,human_importance_rating,worker_id\n0.5,3,a\n0.5,9,a\n")
    result = explainee("analyze", tmp_path / "bad.csv", "--out", out)
    assert result.returncode == 2
    assert "bad.csv, row 3: human_importance_rating ('9') must be a whole number from 1 to 7" in result.stderr
    assert "Traceback" not in result.stderr
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


def test_a_folder_that_cannot_be_written_is_refused_before_the_fit(out):
    result = explainee("analyze", out.parent / "ratings.csv", "--out", out / "terms.csv" / "more")
    assert result.returncode == 2
    assert "terms.csv is not a writable folder" in result.stderr
