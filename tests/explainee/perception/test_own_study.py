"""The fit of a study with its own conditions, language and token covariates."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explainee.errors import InputError
from explainee.fitting import fit
from explainee.perception.columns import DISPLAY, PAPER, RATING, WORKER
from explainee.perception.own_biases import OwnBiases
from explainee.perception.simulation import Biases, Reader
from explainee.report.content import Grid, Row, Section
from tests.support import needs
from tests.support.experiments import exported
from tests.support.simulated_study import simulate_ratings

# R would misread each: the script has a column "category" of its own.
HOSTILE = '2-x); stop("<b>[a|b] {} $%'
OWN = [
    ("category", "category"),
    (HOSTILE, "number"),
    ("if", "number"),
]
PLANTED = OwnBiases(slopes={HOSTILE: -3e-11}, levels={"category": {"<i>yes": 2}})
QUICK = {"engine": "builtin", "checks": False}


def fit_study(table, conditions, own_covariates=(), **options):
    return fit(
        exported(table, "word-rating", conditions=conditions, token_covariates=dict(own_covariates)),
        **options,
    )


def study(conditions=("red",), own=PLANTED, participants=12, seed=0):
    """Chinese, for which only lengths and positions are computed."""
    table = simulate_ratings(participants, 48, displays=conditions, seed=seed)
    table = table.drop(columns=["capitalization", "sentence_length", "display_index", "word_position"])
    rng = np.random.default_rng(seed + 1000)
    table = table.assign(
        **dict.fromkeys(["relative_word_frequency", "lemma_polarity", "dependency_relation"]),
        **{HOSTILE: rng.uniform(-5e10, 5e10, len(table)), "if": rng.integers(0, 2, len(table))},
        category=rng.choice(["<i>yes", "none", ""], len(table)),
        language="zh",
        covariate_recipe="zh-0",
    )
    for number, (_, rows) in enumerate(table.groupby(WORKER)):
        table.loc[rows.index, RATING] = Reader((seed, number), Biases(), own).rate_all(rows)
    return table


@pytest.mark.parametrize("engine", ["builtin", pytest.param("mgcv", marks=needs.mgcv)])
def test_planted_effects_of_own_covariates_are_recovered_and_their_names_stay_text(engine):
    result = fit_study(study(), conditions={"red": "Red"}, own_covariates=OWN, engine=engine, checks=False)
    found = {each.covariate: each for each in result.model.findings}
    phrase, number, idle = (found[name] for name in ("own1_category", "own2_2_x_stop_b_a_b", "own3_if"))
    assert (phrase.highest, number.shape) == ("<i>yes", "falls")
    assert phrase.is_significant
    assert number.is_significant
    assert idle.p_value > 0.05
    effect = result.model.effects.of("own1_category")
    step = 1.0 * (effect.at == "<i>yes") - (effect.at == "none")
    assert step @ effect.values == pytest.approx(2, abs=2.5 * np.sqrt(step @ effect.covariance @ step))

    answer = " ".join(result.summary()["answer"])
    assert f"Words with a low “{HOSTILE}” look more important" in answer
    assert "The “category” changes how important a word looks. With “<i>yes”" in answer
    files = result.files()
    assert not any(markup in files["report.html"] for markup in (b"<b>", b"<i>"))
    assert b"not computed for this language" in files["report.html"]
    assert b"stop(" not in files["analysis.R"]
    assert json.loads(files["model.json"])["recipe"] == "zh-0"


def test_the_first_of_any_conditions_is_the_reference():
    conditions = {"top-3": "top 3", "Bars": "tall & thin", "none": "plain", "1": "blue"}
    table = study(tuple(reversed(conditions)), participants=32).drop(columns="condition_order")
    result = fit_study(table, conditions=conditions, own_covariates=OWN[:1], **QUICK)
    assert result.model.frame.conditions[0] == "top-3"
    assert {
        each.condition
        for each in result.model.findings
        if each.covariate == "own1_category" and each.p_value < 0.05
    } == set(conditions)
    answer = result.summary()["answer"]
    assert any(
        each.startswith("With the display “top 3”, these simulated readers are biased by “category”")
        for each in answer
    )
    extra = Section("extra", "Extra", [Grid("extra-table", "More", ["a"], "l", [Row(["b"])])])
    paper = replace(result, appended=[extra]).publication_files()
    assert "tables/extra-table.tex" in paper
    assert rb"Tall \& thin" in paper["tables/displays.tex"]


def test_the_perception_model_averages_over_own_covariates_and_their_interactions():
    table = study(participants=20)
    # The covariate doubles the pull of saliency, or takes it away.
    pull = 1 + table[HOSTILE].abs() / 5e10 * np.sign(table[HOSTILE] + 3e10)
    table[RATING] = Reader(0, Biases(), PLANTED).rate_all(
        table.assign(saliency=0.5 + (table["saliency"] - 0.5) * pull)
    )
    table = table.drop(columns=["word_length", "normalized_saliency_rank", "sentence_id", "if"]).assign(
        worker_id="one"
    )
    result = fit_study(
        table, conditions={"red": "Red"}, own_covariates=OWN[:2], model="interactions", **QUICK
    )
    model = result.perception_model()
    assert model.covariates == ["saliency"]
    # The covariates are independent of saliency, so the mean over them is the mean of the rows near a score.
    rows = result.model.frame.rows.assign(fitted=result.model.estimate.linear_predictor)
    means = rows.assign(model=model.predict(rows)).groupby(pd.cut(rows["saliency"], 3), observed=True)
    assert means["model"].mean().tolist() == pytest.approx(means["fitted"].mean().tolist(), abs=0.3)


def test_a_study_with_the_papers_conditions_gets_the_papers_fit():
    table = simulate_ratings(6, 30, displays=("bars", "saliency"))
    conditions = {key: PAPER.conditions[key] for key in ("bars", "saliency")}
    ours, plain = fit_study(table, conditions=conditions, **QUICK).summary(), fit(table, **QUICK).summary()
    assert ours == plain | {"data_sha256": ours["data_sha256"]}


def test_what_the_study_does_not_describe_is_refused():
    with pytest.raises(InputError, match=rf"row 2: {DISPLAY} \('red'\) must be one of blue"):
        fit_study(study(), conditions={"blue": "Blue"})
    with pytest.raises(InputError, match="no column named absent"):
        fit_study(study(), conditions={"red": "Red"}, own_covariates=[("absent", "number")])
    with pytest.raises(InputError, match="already has a column Word-Length"):
        fit_study(study(), conditions={"red": "Red"}, own_covariates=[("Word-Length", "number")])


def test_typical_own_biases_are_worth_one_rating_point():
    own = OwnBiases.typical({"distance": [1.0, 3.0, 5.0], "phrase": ["no", "yes"], "constant": [1.0]})
    assert own.shift({"distance": 5.0, "phrase": "yes"}) == 1 + 2
    assert own.shift({"distance": 1.0, "phrase": "no"}) == -1
    assert own.shift({}) == 0
    assert "+0.5 per unit of distance and +2 where phrase is “yes”" in own.describe()[0]


def test_a_word_that_many_people_rated_is_one_piece_of_evidence():
    """Each of 40 target words has a quirk of its own, and none of six labels has any effect."""
    rng = np.random.default_rng(0)
    table = simulate_ratings(40, 20, displays=("red",))[["saliency", "sentence_id", WORKER, DISPLAY]]
    position = rng.integers(1, 3, len(table))
    word = 2 * pd.factorize(table["sentence_id"])[0] + position - 1
    labels = {f"label{number}": rng.integers(0, 2, 40)[word] for number in range(6)}
    table = table.assign(word_position=position, quirk=rng.normal(0, 2, 40)[word], **labels)
    table[RATING] = Reader(0, Biases(), OwnBiases({"quirk": 1})).rate_all(table)
    own = [(name, "number") for name in labels]
    result = fit_study(table, conditions={"red": "Red"}, own_covariates=own, engine="builtin")
    assert result.model.estimate.terms["s(word_id)"].p_value < 0.001
    assert "no significant bias was found" in result.summary()["answer"][0].lower()
    assert "random intercepts for participant, sentence and rated word" in result.methods()
    assert result.perception_model().covariates == ["saliency", "word_position"]
