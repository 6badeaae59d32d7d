"""Perception models from real fits of simulated readers."""

import subprocess

import numpy as np
import pandas as pd
import pytest

import explainee
from explainee.correction import PerceptionModel, correct_many
from explainee.perception.columns import RATING
from explainee.perception.simulation import TYPICAL, Biases
from explainee.text import score_covariates
from tests.support import needs
from tests.support.simulated_study import TextbookReader, rate_table, simulate_ratings, textbook_ratings

EQUATION_10 = """
source("analysis.R")
contexts <- read.csv("contexts.csv")
pairs <- expand.grid(worker_id = levels(ratings$worker_id), sentence_id = levels(ratings$sentence_id))
means <- sapply(seq_len(nrow(contexts)), function(i) mean(predict(model, merge(contexts[i, ], pairs))))
write(means, "means.txt", ncolumns = 1)
"""


@needs.mgcv
@pytest.mark.parametrize(
    ("model", "displays", "kept"),
    [
        ("interactions", ["saliency"], ["word_length", "relative_word_frequency", "dependency_relation"]),
        ("main", ["saliency", "bars"], ["word_length", "capitalization", "visualization_condition"]),
    ],
)
def test_it_agrees_with_mgcv_averaged_over_all_workers_and_sentences(tmp_path, model, displays, kept):
    table = simulate_ratings(16, 40, TYPICAL.scaled(2), displays=displays)
    # A product in the reader's mind gives the interactions something to find.
    table[RATING] = rate_table(table.assign(word_length=table.word_length * table.saliency * 2), Biases(0.4))
    kept = ["saliency", *kept]
    fit = explainee.fit(table[[*kept, RATING, "worker_id", "sentence_id"]], model, "mgcv", checks=False)
    fit.save(tmp_path)
    random = np.random.default_rng(0)
    contexts = pd.DataFrame({name: random.choice(table[name], 40) for name in kept})
    contexts.assign(saliency=random.uniform(0.01, 0.99, 40)).to_csv(tmp_path / "contexts.csv", index=False)
    subprocess.run(["Rscript", "-e", EQUATION_10], cwd=tmp_path, check=True, capture_output=True)

    contexts, expected = pd.read_csv(tmp_path / "contexts.csv"), np.loadtxt(tmp_path / "means.txt")
    shown = contexts.get("visualization_condition", pd.Series(["saliency"] * 40))
    models = [
        PerceptionModel.load(tmp_path / "model.json"),
        *(fit.perception_model(name) for name in displays[1:]),
    ]
    for display, ours in zip(displays, models, strict=True):
        assert ours.predict(contexts[shown == display]) == pytest.approx(expected[shown == display], abs=0.01)
    assert any(len(term.axes) == 2 for term in models[0].terms) == (model == "interactions")


def study(biases, seed, correction=None, participants=100, sentences=150):
    """Simulated readers rate a random word of each sentence, as it is or as corrected."""
    random = np.random.default_rng(seed)
    texts = [
        [{"word_length": int(length), "sentence_length": size} for length in random.integers(1, 11, size)]
        for size in random.integers(2, 13, sentences).tolist()
    ]
    order = np.concatenate([random.permutation(sentences) for _ in range(participants)])
    indices = list(range(sentences)) * participants
    shown = scores = [random.random(len(texts[number])) for number in order]
    if correction:
        results = correct_many(
            correction, [texts[number] for number in order], scores, display_indices=indices
        )
        shown = [result.corrected for result in results]
    rows = []
    for trial, number in enumerate(order):
        target = random.integers(len(texts[number]))
        seen = score_covariates(shown[trial])[target]
        rows.append(
            texts[number][target]
            | score_covariates(scores[trial])[target]
            | {"shown_saliency": seen["saliency"], "shown_rank": seen["normalized_saliency_rank"]}
            | {"display_index": indices[trial], "worker_id": trial // sentences, "simulated": True}
        )
    table = pd.DataFrame(rows)
    table[RATING] = rate_table(table, biases, seed=seed, reader=TextbookReader)
    return table, explainee.fit(table, engine="builtin", checks=False).perception_model()


def slope(model, table, covariate):
    return np.polyfit(
        table[covariate],
        model.predict({"saliency": np.full(len(table), 0.5), covariate: table[covariate]}),
        1,
    )[0]


def test_in_a_closed_loop_the_planted_effects_shrink_by_95_per_cent():
    biases = TYPICAL.scaled(2)
    first, before = study(biases, seed=1)
    second, after = study(biases, seed=2, correction=before)
    for covariate, planted in biases.planted().items():
        assert slope(before, first, covariate) == pytest.approx(planted, rel=0.2)
        assert abs(slope(after, second, covariate) / slope(before, first, covariate)) <= 0.05, covariate
    assert before.simulated


def test_the_average_reference_is_the_mean_prediction_over_the_training_rows():
    table = textbook_ratings(30, 80, Biases(word_length=0.3, left_saliency=2))
    model = explainee.fit(table, engine="builtin", neighbours=True, checks=False).perception_model()
    assert slope(model, table, "left_saliency") == pytest.approx(2, abs=0.3)
    for saliency in (0.1, 0.5, 0.9):
        mean = model.predict(table.assign(saliency=saliency)).mean()
        assert model.unbiased(saliency, "average") == pytest.approx(mean, abs=1e-3)
        context = pd.DataFrame([model.references.paper_context]).assign(saliency=saliency)
        assert model.unbiased(saliency, "paper") == pytest.approx(model.predict(context)[0], abs=1e-3)
