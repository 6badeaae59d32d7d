"""Heatmap variants, against arithmetic and R."""

import subprocess

import numpy as np
import pandas as pd
import pytest

from explainee.errors import InputError
from explainee.experiments.variants import analyse_variants
from explainee.files import Source, csv_text, write_files
from explainee.stats.specification import AnalysisPlan, Outcome, Specification
from tests.support import needs
from tests.support.experiments import read

LABELS = {"red": "red", "blue": "<b>blue</b>", "top-3": "top 3"}


def export(noise, participants=18, items=24):
    """`noise` is each condition's standard deviation of the ratings around what the scores call for."""
    rng = np.random.default_rng(0)
    who, what = np.divmod(np.arange(participants * items), items)
    condition = (who + what) % len(noise)
    score = rng.random(len(who))
    return pd.DataFrame(
        {
            "worker_id": who,
            "item_id": what,
            "condition": np.array(list(LABELS))[condition],
            "saliency": score,
            "human_importance_rating": rng.normal(1 + 6 * score, np.array(noise)[condition])
            .round()
            .clip(1, 7),
            "ease": rng.integers(1, 6, len(who)),
            "exclusion_reason": np.where(who == 0, "failed traps", ""),
        }
    )


def analyse(table, outcomes=(), plan=None):
    ratings = Source("ratings.csv", csv_text(table).encode())
    return analyse_variants(ratings, Specification(outcomes, LABELS, plan=plan), title="Variants")


def test_measures_equal_arithmetic_on_the_export():
    table = export([1.5, 0.3, 1.5])
    analysis = analyse(table, (Outcome("ease", "Ease", "ordinal"),))
    used = table[table["worker_id"] > 0]
    used = used.assign(reading_error=(used["human_importance_rating"] - 1 - 6 * used["saliency"]).abs())
    estimates = analysis.measures.set_index(["measure", "condition"])["estimate"]
    for measure in ("reading_error", "human_importance_rating", "ease"):
        assert estimates[measure].to_dict() == pytest.approx(
            used.groupby("condition")[measure].mean().to_dict()
        )
    assert b"<b>" not in analysis.files()["report.html"]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (
            export([1.5, 0.3, 1.5]),
            "People read “<b>blue</b>” best: clearly more accurately than “red” and “top 3”.",
        ),
        (
            export([0.3, 0.3, 2]),
            "was read clearly more accurately than “top 3”, and was not read clearly better than",
        ),
        (export([1, 1, 1]), "has the highest tracking. It was not read clearly better than"),
        (export([1.5, 0.3, 1.5], participants=3), "too few or too uniform for a test"),
        (export([1]), "Only “red” has ratings"),
    ],
)
def test_the_answer_names_a_best_variant_only_if_it_beats_all_others(table, words):
    assert words in analyse(table).summary()["answer"][0]


def test_a_score_with_its_sign_is_refused():
    with pytest.raises(InputError, match="must be between 0 and 1"):
        analyse(export([1, 1]).assign(saliency=-0.5))


def test_tracking_is_the_mean_of_the_participants_rank_correlations():
    table = export([1.5, 0.3, 1.5])
    analysis = analyse(table)
    each = table[table["worker_id"] > 0].groupby(["condition", "worker_id"])
    correlations = each[["saliency", "human_importance_rating"]].corr("spearman")["saliency"]
    expected = correlations.xs("human_importance_rating", level=2).groupby("condition").mean().to_dict()
    for name in ("tracking.csv", "conditions.csv"):
        assert read(analysis, name).set_index("condition")["estimate"].to_dict() == pytest.approx(expected)


@needs.mgcv
@pytest.mark.parametrize("design", ["within", "between", "pilot"])
def test_the_r_script_repeats_the_tests(design, tmp_path):
    table = export([1, 0.6, 1.5], participants=3 if design == "pilot" else 18)
    if design == "between":
        table = table[table["condition"] == np.array(list(LABELS))[table["worker_id"] % 3]]
    analysis = analyse(table[5:-7], plan=AnalysisPlan("tracking", (("blue", "red"), ("red", "top-3"))))
    script = analysis.publication_files()["analysis.R"]
    write_files(tmp_path, {"analysis.R": script, "data/ratings.csv": csv_text(table[5:-7])})
    subprocess.run(["Rscript", "analysis.R"], cwd=tmp_path, check=True, capture_output=True)
    tests = read(analysis, "comparisons.csv")
    for name, ours, columns in (
        ("comparisons", tests, ["difference", "low", "p_holm"]),
        ("planned", tests[tests["planned"]], ["p_planned"]),
        ("tracking", read(analysis, "tracking.csv"), ["estimate", "lower", "upper"]),
    ):
        np.testing.assert_allclose(ours[columns], pd.read_csv(tmp_path / f"r-{name}.csv")[columns], rtol=1e-6)
