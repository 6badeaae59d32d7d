"""Heatmap variants, against arithmetic and R."""

import numpy as np
import pandas as pd
import pytest

import explainee
from explainee.errors import InputError
from tests.support import needs
from tests.support.experiments import analysed, exported, read, repeated_in_r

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
    return analysed(table, "heatmap-variants", conditions=LABELS, questions=outcomes, plan=plan)


def test_measures_equal_arithmetic_on_the_export():
    table = export([1.5, 0.3, 1.5])
    analysis = analyse(table, ({"column": "ease", "text": "Ease"},))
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
            "more accurately with “<b>blue</b>” than with “red”. People read the scores less accurately "
            "with “top 3” than with “<b>blue</b>”.",
        ),
        (
            export([0.3, 0.3, 2]),
            "less accurately with “top 3” than with “red”. People read the scores less accurately with "
            "“top 3” than with “<b>blue</b>”.",
        ),
        (export([1, 1, 1]), "No significant difference between the conditions was found in tracking."),
        (export([1.5, 0.3, 1.5], participants=3), "could not be tested"),
        (export([1]), "Only “red” has such answers"),
    ],
)
def test_the_headline_names_the_variants_that_differ(table, words):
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
    analysis = analyse(
        table[5:-7], plan={"outcome": "tracking", "pairs": [("blue", "red"), ("red", "top-3")]}
    )
    assert repeated_in_r(analysis, tmp_path) == {"measures.csv", "comparisons.csv", "planned.csv"}
    planned = analysis.comparisons.query("planned")["p_planned"]
    np.testing.assert_allclose(planned, pd.read_csv(tmp_path / "r-planned.csv")["p_planned"], rtol=1e-6)


def test_the_papers_model_on_request_leaves_the_studys_own_numbers_alone():
    table = export([1.5, 0.3, 1.5]).rename(columns={"condition": "visualization_condition"})
    table = exported(table, "heatmap-variants", conditions=LABELS)
    plain, with_model = explainee.fit(table), explainee.fit(table, engine="builtin")
    assert "model.json" in with_model.files() and "model.json" not in plain.files()
    pd.testing.assert_frame_equal(plain.comparisons, with_model.comparisons)
