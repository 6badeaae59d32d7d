import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, Perceptron, RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

import explainee
from explainee import InputError
from explainee.files import Source, csv_text, read_table
from explainee.narrative import export_model
from explainee.narrative.classifiers.training import train
from tests.support import needs

X, Y = load_iris(return_X_y=True, as_frame=True)
REVIEWS = [
    f"{word} {thing}"
    for word in ("great", "awful")
    for thing in ["film", "plot", "cast", "music", "script", "ending"]
] * 2
VERDICTS = ["good" if "great" in review else "bad" for review in REVIEWS]


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"income": random.normal(50, 10, 300), "job": random.choice(["clerk", "cook", "nurse"], 300)}
    )
    score = (frame["income"] - 50) / 5 + 2 * (frame["job"] == "nurse") + random.logistic(size=300)
    labels = np.where(score > 0.5, "repaid", "defaulted")
    coding = make_column_transformer((StandardScaler(), ["income"]), (OneHotEncoder(drop="first"), ["job"]))
    return frame, labels, make_pipeline(coding, LogisticRegression()).fit(frame, labels)


def winning_margins(model, rows):
    margins = model.decision_function(rows)
    return np.abs(margins) if margins.ndim == 1 else margins.max(axis=1)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(max_iter=500),
        LinearSVC(),
        Perceptron(),
        make_pipeline(StandardScaler(), RidgeClassifier()),
    ],
)
def test_linear_models_are_explained_exactly(model, classes):
    labels = Y % classes
    model.fit(X, labels)
    justifications = explainee.justify(model, X[::10], X, labels)
    assert [each.prediction for each in justifications] == list(model.predict(X[::10]))
    assert [each.score for each in justifications] == pytest.approx(winning_margins(model, X[::10]))
    assert {each.fidelity for each in justifications} == {None}


def test_a_pipelines_effects_are_those_of_the_values_its_last_step_sees(loans):
    frame, labels, model = loans
    justification = explainee.justify(model, {"income": 70, "job": "nurse"}, frame, labels)
    standardised = (70 - frame["income"].mean()) / frame["income"].std(ddof=0)
    weights = model[-1].coef_[0]
    assert justification.effects == pytest.approx({"income": weights[0] * standardised, "job": weights[2]})
    assert "high income" in justification.text and "“nurse”" in justification.text


def test_a_low_value_is_not_said_to_support_by_being_low():
    income = pd.DataFrame({"income": np.arange(1.0, 41)})
    model = LogisticRegression().fit(income, income["income"] > 8)
    assert "low" not in explainee.justify(model, {"income": 12}, income).text


def test_an_array_takes_names_and_one_row_gives_one_justification():
    model = LogisticRegression(max_iter=500).fit(X.to_numpy(), Y)
    justification = explainee.justify(model, X.to_numpy()[0], X.to_numpy(), Y, feature_names=list(X))
    assert list(justification.roles) == list(X)
    assert "effect-bars" in justification._repr_html_()


def test_the_surrogate_of_a_disguised_linear_model_finds_its_effects():
    model = make_pipeline(PCA(), LogisticRegression(max_iter=500)).fit(X, Y)
    justification = explainee.justify(model, X.iloc[0], X, Y)
    expected = (model[1].coef_ @ model[0].components_)[0] * (X.iloc[0] - X.mean())
    assert justification.effects == pytest.approx(expected.to_dict())
    assert justification.fidelity == pytest.approx(1)


@pytest.mark.parametrize("model", [RandomForestClassifier(5, random_state=0), SVC(kernel="linear")])
def test_other_classifiers_get_a_surrogate_through_their_own_score(model):
    justification = explainee.justify(model.fit(X, Y), X.iloc[0], X, Y)
    scores = model.decision_function(X[:1]) if isinstance(model, SVC) else model.predict_proba(X[:1])
    assert justification.score == pytest.approx(scores.max())
    assert 0.5 < justification.fidelity < 1
    assert max(justification.effects, key=justification.effects.get).startswith("petal")


def test_margins_between_pairs_of_classes_are_not_taken_for_a_classs_own():
    model = SVC(kernel="linear", decision_function_shape="ovo").fit(X, Y)
    justification = explainee.justify(model, X.iloc[-1], X, Y)
    assert (justification.prediction, justification.score) == (2, pytest.approx(1))
    assert justification.effects["petal length (cm)"] > 0


def test_a_poor_surrogate_says_so():
    class Parity:
        def predict(self, rows):
            return np.floor(rows.sum(axis=1) * 10).astype(int) % 2

    justification = explainee.justify(Parity(), X.iloc[0], X)
    assert justification.fidelity < 0.5
    assert "only a rough account" in justification.text


@pytest.mark.parametrize(
    "last", [LogisticRegression(), MultinomialNB(), RandomForestClassifier(5, random_state=0)]
)
def test_text_pipelines_tell_of_words(last):
    model = make_pipeline(CountVectorizer(), last).fit(REVIEWS, VERDICTS)
    justification = explainee.justify(model, "great film", REVIEWS, VERDICTS)
    assert justification.roles["great"] == "normal evidence"
    assert "“great”" in justification.text


@needs.torch
def test_a_hugging_face_classifier_is_put_into_words():
    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    justification = explainee.justify(model, "A wonderful film.")
    assert justification.prediction == "POSITIVE"
    assert max(justification.effects, key=justification.effects.get) == "wonderful"
    assert "“wonderful”" in justification.text
    # One text cannot show what is usual.
    assert not {"usual", "typical", "often"} & set(justification.text.replace(".", "").split())


def test_an_exported_pipeline_scores_as_the_original(loans, tmp_path):
    frame, labels, model = loans
    export_model(model, frame, labels, tmp_path / "model.json", outcomes={"repaid": "repayment"})
    justifications = explainee.justify(tmp_path / "model.json", frame[:40])
    assert [each.prediction for each in justifications] == list(model.predict(frame[:40]))
    assert [each.score for each in justifications] == pytest.approx(winning_margins(model, frame[:40]))
    assert any(each.text.startswith("The model predicts repayment.") for each in justifications)


def test_a_forest_cannot_be_exported(tmp_path):
    with pytest.raises(InputError, match="not linear"):
        export_model(RandomForestClassifier(2).fit(X, Y), X, Y, tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_training_from_a_table_equals_scikit_learn(loans):
    frame, labels, _ = loans
    table = read_table(Source("loans.csv", csv_text(frame.assign(id=range(300), status=labels)).encode()))
    training = train(table, "Status")
    design = pd.get_dummies(frame, dtype=float)
    reference = make_pipeline(StandardScaler(), LogisticRegression()).fit(design, labels)
    scores = [each.score for each in explainee.justify(training.model, frame[:20])]
    assert scores == pytest.approx(winning_margins(reference, design[:20]))
    assert training.model.class_means[1][0] == pytest.approx(frame["income"][labels == "repaid"].mean())
    assert training.notes == ["The column id was left out: it looks like an identifier."]
    assert training.base_rate == max(np.mean(labels == "repaid"), np.mean(labels != "repaid"))


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (LinearRegression().fit(X, Y), (X,), "not a classifier"),
        (Perceptron(), (X,), "not fitted"),
        (Perceptron().fit(X, Y), (X[:2],), "Pass the training data"),
        (Perceptron().fit(X, Y), (X.iloc[:2, :3], X), "no column named petal width"),
        (Perceptron().fit(X, Y), (X[:2], X, Y[:5]), "one label each"),
        (Perceptron().fit(X, Y), (X[:2], X, Y + 1), "label 3 is not one of"),
    ],
)
def test_misuse_is_named(model, arguments, message):
    with pytest.raises(InputError, match=message):
        explainee.justify(model, *arguments)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"coefficients": [[1, 2], [3]]}, "coefficients of 'b' needs 2 entries"),
        ({"intercepts": [0, float("nan")]}, "intercepts.1"),
        ({"features": ["age", "Age"]}, "holds 'age' twice"),
        ({"version": 4}, "version"),
        (None, "pickle, which is never loaded"),
    ],
)
def test_a_faulty_model_file_is_refused(change, message, tmp_path):
    rows = [[1, 2], [3, 4]]
    model = {
        "classes": ["a", "b"],
        "features": ["x", "y"],
        "coefficients": rows,
        "intercepts": [0, 0],
        "class_means": rows,
    }
    (tmp_path / "model.json").write_bytes(
        json.dumps(model | change).encode() if change else pickle.dumps(model)
    )
    with pytest.raises(InputError, match=message):
        explainee.justify(tmp_path / "model.json", [1, 2])
