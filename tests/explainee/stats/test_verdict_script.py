"""analysis.R repeats the verdicts."""

import pandas as pd
import pytest

import explainee
from tests.support import needs
from tests.support.experiments import repeated_in_r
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
    assert {"verdicts.csv", "measures.csv"} <= (names := repeated_in_r(fit, tmp_path))
    assert ("comparisons.csv" if design else "interactions.csv") in names
    if design:
        assert_same(fit.model.tests.differences, tmp_path / "r-differences.csv")
