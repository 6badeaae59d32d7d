"""analysis.R repeats the verdicts."""

import subprocess

import pandas as pd
import pytest

import explainee
from tests.support import needs
from tests.support.simulated_study import simulate_ratings

UNUSED = ["relative_word_frequency", "lemma_polarity", "word_position", "dependency_relation"]
DISPLAYS = ("saliency", "bars", "saliency-corrected")


def assert_same(ours, path):
    theirs = pd.read_csv(path)
    for column in ours.columns.intersection(theirs.columns):
        if ours[column].dtype.kind == "f":
            assert theirs[column].tolist() == pytest.approx(ours[column].tolist(), rel=1e-4, nan_ok=True)
        elif theirs[column].notna().all():
            assert theirs[column].tolist() == ours[column].tolist()
    assert {"p_holm", "estimate"} & set(ours) & set(theirs)


@needs.mgcv
@pytest.mark.parametrize(
    ("design", "model"),
    [
        ({}, "interactions"),
        ({"displays": DISPLAYS}, "main"),
        ({"displays": DISPLAYS[:2], "between_subjects": True}, "main"),
    ],
    ids=["interactions", "within", "between"],
)
def test_r_gives_the_same_verdicts_comparisons_and_tracking(tmp_path, design, model):
    table = simulate_ratings(20, 36, **design).drop(columns=[*UNUSED, "normalized_saliency_rank"])
    fit = explainee.fit(table, model, "builtin", checks=False)
    fit.save(tmp_path)
    result = subprocess.run(["Rscript", "--vanilla", tmp_path / "analysis.R"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    tables = {"verdicts": fit.verdicts, "tracking": fit.tracking.table}
    if design:
        tables["differences"] = fit.tests.differences
        tables["comparisons"] = fit.means.comparisons
        tables["tracking-comparisons"] = fit.tracking.comparisons
    else:
        tables["interactions"] = fit.tests.interactions
    for name, ours in tables.items():
        assert len(ours)
        assert_same(ours, tmp_path / f"r-{name}.csv")
