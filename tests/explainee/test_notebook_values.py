"""The library's functions take what a notebook holds, and refuse the rest with InputError alone."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import explainee
from explainee import InputError
from explainee.perception.ratings import read_ratings
from explainee.saliency import normalize
from tests.support import needs
from tests.support.simulated_study import simulate_ratings

CLASSIFIER = Path(__file__).parents[1] / "files" / "samples" / "classifier.json"
TOKENS, SCORES = ["good", "food"], [0.3, 0.6]
CASE = {"income": 2500, "debts": 1.5, "job": "cook"}
ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
LABELS = (ROWS["a"] > 0).astype(int)
ODD = [
    *(None, 3, -1, 1.5, np.nan, 10**400, True, "", "x", b"x", object(), [], [None], [[]], [[1], [2, 3]], {}),
    *({"a": None}, {0: 0.3, 1: 0.6}, {1, 2}, ["x", 1], [np.nan, np.inf], np.zeros((2, 2, 2)), np.array(1.0)),
    *(pd.DataFrame(), pd.DataFrame({"a": [pd.NA]}), pd.Series([], dtype=float), Path("missing.csv")),
]


@pytest.mark.parametrize(
    "hold", [iter, tuple, np.array, pd.Series, pd.DataFrame, lambda values: np.array([values])]
)
def test_tokens_and_scores_in_any_container(hold):
    assert explainee.heatmap(hold(TOKENS), hold(SCORES)).html == explainee.heatmap(TOKENS, SCORES).html
    corrected = explainee.correct(hold(TOKENS), hold(SCORES)).corrected
    assert corrected == explainee.correct(TOKENS, SCORES).corrected
    assert normalize(hold(SCORES)) == pytest.approx([1 / 3, 2 / 3])


@needs.torch
def test_a_tensor_of_one_row():
    import torch

    assert normalize(torch.tensor([[1.0, -3.0]], requires_grad=True)) == [0.25, 0.75]


def test_a_dicts_keys_can_be_the_tokens_and_an_arrays_number_the_target():
    by_token = dict(zip(TOKENS, SCORES, strict=True))
    picture = explainee.heatmap(by_token.keys(), by_token.values(), target=np.array(1))
    assert picture.html == explainee.heatmap(TOKENS, SCORES, target=1).html


def test_a_dicts_keys_are_not_its_scores():
    with pytest.raises(InputError, match="not as a dict"):
        explainee.correct(["a", "b"], {0: 0.3, 1: 0.6})


def test_a_table_in_any_container():
    frame = pd.DataFrame({"worker_id": ["a", "NA"], "saliency": SCORES, "human_importance_rating": [3, 7]})
    text = frame.to_csv(index=False).replace("NA", '"NA"')
    held = [frame.to_dict("list"), frame.to_dict("records"), frame.to_records(index=False)]
    for table in (*held, io.StringIO(text), io.BytesIO(text.encode())):
        assert read_ratings(table).table[list(frame)].to_numpy().tolist() == frame.to_numpy().tolist()


def test_a_fit_of_an_open_file_names_its_scale_of_five_points():
    ratings = simulate_ratings()[["worker_id", "saliency", "human_importance_rating"]]
    ratings["human_importance_rating"] = ratings["human_importance_rating"].clip(upper=5)
    fit = explainee.fit(io.StringIO(ratings.to_csv()), engine="builtin", checks=False)
    assert (len(fit.cut_points), "7-point" in fit._repr_html_()) == (4, False)


def test_justify_takes_a_frame_as_glossary_a_list_as_outcomes_and_nan_as_a_blank():
    glossary = pd.DataFrame({"feature": ["income", "debts"], "name": ["monthly pay", np.nan]})
    told = explainee.justify(CLASSIFIER, CASE, glossary=glossary, outcomes=["a refusal", "a loan"])
    # 0.002 × 500 + 1.5 + 0.5 speak for the grant.
    assert told.text.startswith("The model predicts a loan.") and "monthly pay" in told.text
    assert explainee.justify(CLASSIFIER, CASE | {"income": np.nan}).prediction == "grant"
    with pytest.raises(InputError, match="does not take these rows"):
        explainee.justify(LogisticRegression().fit(ROWS, LABELS), {"a": np.nan, "b": 1}, ROWS, LABELS)


CALLS = {
    "words": (explainee.words, {"tokens": TOKENS, "scores": SCORES, "label": None, "text": None}),
    "heatmap": (
        explainee.heatmap,
        {"tokens": TOKENS, "scores": SCORES, "target": 0, "language": "en", "palette": "red-blue"},
    ),
    "normalize": (normalize, {"scores": SCORES, "by": "sum"}),
    "correct": (
        explainee.correct,
        {"tokens": TOKENS, "scores": SCORES, "reference": "average"}
        | dict.fromkeys(["model", "language", "display_index", "reader"]),
    ),
    "fit": (
        explainee.fit,
        {"ratings": {"y": [1.5], "who": ["a"]}, "outcome": "y", "participant": "who", "engine": "builtin"}
        | dict.fromkeys(["item", "condition", "covariates", "family"])
        | {"model": "main", "seed": 0, "max_seconds": 0, "max_word_length": 0, "time_limit": 0},
    ),
    "justify with a file": (
        explainee.justify,
        {
            "model": CLASSIFIER,
            "instances": CASE,
            "glossary": None,
            "outcomes": None,
            "max_features": 3,
            "seed": 0,
        },
    ),
    "justify with an estimator": (
        explainee.justify,
        {"model": LogisticRegression().fit(ROWS, LABELS), "instances": ROWS[:1], "training": ROWS}
        | {"labels": LABELS, "feature_names": None},
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CALLS)
def test_no_odd_value_raises_anything_else(name):
    function, arguments = CALLS[name]
    raw = []
    for argument in arguments:
        # A text or a path would be looked up as a Hugging Face model.
        is_a_model = (function, argument) == (explainee.justify, "model")
        for value in (each for each in ODD if not (is_a_model and isinstance(each, str | Path))):
            try:
                with suppress(InputError):
                    function(**arguments | {argument: value})
            except Exception as error:
                raw.append(f"{argument}={value!r:.30}: {error!r:.90}".replace("\n", " "))
    assert not raw, "\n".join(raw)
