import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, ttest_1samp

from explainee import fit
from explainee.correction import shipped_model
from explainee.errors import InputError
from explainee.perception.columns import RATING
from explainee.perception.power.curve import BiasCurve
from explainee.perception.power.plan import Plan, make_plan
from explainee.perception.power.study import scaled_prediction, simulate_study
from explainee.power.runs import estimate_power
from explainee.text import score_covariates
from tests.support.commands import explainee
from tests.support.perception import WORD_LENGTH, line, linear_model
from tests.support.sentences import sentence

pytestmark = pytest.mark.slow

SMALL = {"participants": [6, 3], "trials": 20, "replicates": 2}
bias_power = partial(estimate_power, BiasCurve)


def test_power_is_that_of_a_t_test_on_each_readers_own_slope():
    # The slopes are skewed, so the t-test's power comes from samples of a pool of readers, not a formula.
    plan = make_plan(linear_model(line("word_length", 1, 9, 0.12)), participants=[30], trials=60)
    rng = np.random.default_rng(0)
    pool = simulate_study(plan, 3000, rng).assign(level=1)
    slopes = [
        np.linalg.lstsq(own[["word_length", "saliency", "level"]].astype(float), own[RATING])[0][0]
        for _, own in pool.groupby("worker_id")
    ]
    expected = np.mean(ttest_1samp(rng.choice(slopes, (30, 5000)), 0).pvalue < 0.05)

    (row,) = bias_power(plan).table.itertuples()

    assert 0.3 < expected < 0.9
    assert row.power == pytest.approx(expected, abs=3 * np.sqrt(expected * (1 - expected) / 100))


def test_without_a_bias_on_average_the_power_is_the_level_of_the_test():
    plan = make_plan(
        linear_model(WORD_LENGTH), scales={"all": 0}, participants=[30], trials=30, replicates=200
    )

    (row,) = bias_power(plan).table.itertuples()

    assert row.tested == 200
    assert 0 < row.power * 200 <= binom.ppf(0.999, 200, 0.05)


@pytest.mark.parametrize("holm", [False, True])
def test_a_simulated_study_gets_the_verdicts_of_its_report(holm):
    model = linear_model(WORD_LENGTH, line("display_index", 0, 39, 0.01))
    plan = make_plan(model, participants=[12], trials=40, holm=holm)
    ratings = simulate_study(plan, 12, np.random.default_rng(0))

    reported = fit(ratings, engine="builtin", checks=False).verdicts.set_index("covariate")

    expected = reported["p_holm" if holm else "p_value"].to_dict()
    assert BiasCurve.simulate(plan, 12, np.random.default_rng(0)) == pytest.approx(expected)


def test_the_last_display_keeps_only_its_share_of_a_bias():
    conditions = {"saliency": "heatmap", "bars": "bars"}
    settings = {"conditions": conditions, "groups": [list(conditions)], "trials": 40, "replicates": 10}
    model = linear_model(line("word_length", 1, 9, 1))

    removed, kept = (
        bias_power(make_plan(model, participants=[24], bias_left=left, **settings)).table.set_index("effect")
        for left in (0, 1)
    )

    assert removed["power"].to_dict() == {"word_length": 1, "word_length:condition": 1}
    assert kept.loc["word_length:condition", "power"] <= 0.3


def test_a_plan_without_a_cost_pays_by_the_hour():
    stored = SMALL | {"model": linear_model(WORD_LENGTH).model_dump(), "cost": None}

    curve = bias_power(Plan.model_validate(stored))

    # 16 an hour, for 3 minutes and 20 ratings of 8 seconds.
    assert list(curve.table["cost"]) == [3 * 1.51, 6 * 1.51]
    assert list(curve.table["tested"])[-1] == 2


def test_holm_and_a_lower_level_cost_power():
    model = linear_model(line("word_length", 1, 9, 0.1))
    settings = {"participants": [5], "trials": 30, "replicates": 12}

    plain, holm, strict = (
        bias_power(make_plan(model, **settings, **more)).table["power"].item()
        for more in ({}, {"holm": True}, {"alpha": 0.001})
    )

    assert holm < plain
    assert strict < plain


@pytest.mark.parametrize("factor", [0, 0.5, 2])
def test_a_scale_acts_on_its_covariate_and_its_interactions_and_on_nothing_else(factor):
    axes = [line("saliency", 0, 1, 0)["axes"][0], WORD_LENGTH["axes"][0]]
    model = linear_model(WORD_LENGTH, {"axes": axes, "values": [0, 0, 0, 2]})
    words = pd.DataFrame({"saliency": [1.0, 1.0], "word_length": [1, 9]})

    found = scaled_prediction(model, words, {"word_length": factor})

    # Unscaled, they are 10 - 2 + 0 and 10 + 2 + 2: 11 on average, and 3 to either side.
    assert found == pytest.approx([11 - 3 * factor, 11 + 3 * factor])


def test_made_up_sentences_resemble_those_of_the_model():
    model = shipped_model("en", "paper")
    table = simulate_study(make_plan(model, participants=[40], trials=500), 40, np.random.default_rng(0))
    (axis,) = next(term.axes for term in model.terms if term.covariates == ["word_length"])

    assert (table.groupby("worker_id")["sentence_id"].nunique() == 500).all()
    assert table["word_position"].between(1, table["sentence_length"]).all()
    assert table["word_length"].mean() == pytest.approx(np.dot(axis.points, axis.shares), abs=0.25)
    assert table["word_length"].corr(table["relative_word_frequency"], method="spearman") < -0.7
    assert set(table[RATING]) == {1, 2, 3, 4, 5, 6, 7}


def test_ranks_and_neighbours_are_distributed_as_if_every_word_had_a_score():
    random = np.random.default_rng(0)
    plan = make_plan(linear_model(WORD_LENGTH), [sentence("a b c d e")] * 50, participants=[200], trials=50)
    literal = pd.DataFrame(score_covariates(random.random(5))[random.integers(5)] for _ in range(10_000))

    table = simulate_study(plan, 200, random)[literal.columns]

    assert table.mean().to_numpy() == pytest.approx(literal.mean().to_numpy(), abs=0.02)
    assert table.corr().to_numpy() == pytest.approx(literal.corr().to_numpy(), abs=0.05)


def test_the_table_has_wilson_intervals_costs_and_the_size_that_is_enough():
    plan = make_plan(
        linear_model(WORD_LENGTH), participants=[10, 20, 30], replicates=10, cost=3, excluded=0.25
    )
    outcomes = [
        {"participants": size, "tested": ["word_length"], "detected": ["word_length"] * (run < hits)}
        for size, hits in ((10, 8), (20, 5), (30, 10))
        for run in range(10)
    ]

    curve = BiasCurve(plan, outcomes)

    assert list(curve.table["cost"]) == [40, 80, 120]
    # Wilson's interval of 10 in 10 starts at 10 / (10 + 1.96²), and that of 5 is 0.5 ± 1.96 / 2√(10 + 1.96²).
    assert list(curve.table["lower"][1:]) == pytest.approx([0.2366, 0.7225], abs=1e-4)
    # The 8 hits at 10 do not last, so the size is read between 20 and 30. With 10 in 10 taken as 95%, the
    # probits are 0 and 1.645, 80% is 0.842, and (√20 + 0.842 / 1.645 × (√30 − √20))² = 24.9.
    assert curve.enough("word_length") == 25
    assert "25% of them are paid but replaced" in " ".join(curve.notes())


def test_an_effect_that_the_sentences_cannot_show_counts_as_missed_and_is_noted():
    plan = make_plan(linear_model(WORD_LENGTH), [sentence("aa bb cc")] * 20, **SMALL)

    curve = bias_power(plan)

    assert list(curve.table["power"]) == [0, 0]
    assert "to test word length. They count as misses" in curve.notes()[-1]


def test_a_factor_that_is_fitted_as_a_random_effect_is_still_tested():
    # In studies this small, some rare relation is usually rated at one end of the scale only.
    curve = bias_power(make_plan(shipped_model("en", "paper"), participants=[6], trials=50, replicates=6))

    assert curve.table.set_index("effect").loc["dependency_relation", "tested"] == 6
    assert "overstated for capitalization and dependency relation" in " ".join(curve.notes())


def test_the_interactions_of_the_model_are_tested_if_the_analysis_has_them():
    plan = make_plan(
        shipped_model("de", "paper"), participants=[30], trials=60, replicates=1, analysis="interactions"
    )

    table = bias_power(plan).table.set_index("effect")

    assert table.loc["saliency:word_length", "tested"] == 1
    assert table["tested"].all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scales": {"lemma_polarity": 2}}, "no effect of lemma_polarity to scale, only of word_length"),
        ({"scales": {"all": float("nan")}}, "scales: "),
        ({"participants": [1]}, "participants: .* greater than or equal to 2"),
        ({"participants": [1000], "trials": 1000}, "between 30 and 200,000"),
        ({"replicates": 10**9}, "replicates: .* 2000"),
        ({"sentences": [sentence("a b")]}, "150 ratings need as many sentences, but there are 1"),
        ({"sentences": [sentence("a b")], "language": "de"}, "for the language 'en'"),
    ],
)
def test_an_impossible_plan_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        make_plan(linear_model(WORD_LENGTH), **settings)


def test_the_command_gives_the_same_result_on_several_processes(tmp_path):
    model = linear_model(line("word_length", 1, 9, 0.2), line("display_index", 0, 19, 0.05))
    model.save(tmp_path / "model.json")
    options = "--participants 6,3 --trials 20 --replicates 4 --scale all=0.5 --scale word_length=9 --cost 2.5"
    scales = {"all": 0.5, "word_length": 9}
    expected = bias_power(make_plan(model, **SMALL | {"replicates": 4}, scales=scales, cost=2.5))

    run = explainee(
        "power", "--model", "model.json", *options.split(), "--processes", 2, "--out", "o", cwd=tmp_path
    )

    assert run.returncode == 0, run.stderr
    assert "word length (scaled by 9)" in run.stdout
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "o/power.csv"), expected.table)
    assert "Trial number (scaled by 0.5)" in (tmp_path / "o/power.svg").read_text()
    assert json.loads((tmp_path / "o/plan.json").read_text())["scales"] == scales


def test_the_command_names_the_cause_of_bad_input(tmp_path):
    run = explainee("power", "--language", "de", "--scale", "lemma_polarity=2", "--out", tmp_path / "o")

    assert run.returncode == 2
    assert "no effect of lemma_polarity to scale" in run.stderr
    assert not (tmp_path / "o").exists()
