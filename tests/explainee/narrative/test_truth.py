"""No sentence is false of its row, whatever the table and the model."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import explainee
from explainee.files import Source, read_table
from explainee.narrative.classifiers.fitting import boosting
from explainee.narrative.classifiers.training import train
from tests.explainee.narrative.text_checker import Checker

NUMBERS, LEVELS = ["income", "rent", "balance", "visits"], ["smoker", "garage", "job"]
TABLES, ROWS_READ = 8, 30


def random_table(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(60, 300))

    def lopsided():
        return np.where(random.random(count) < random.choice([0.08, 0.25, 0.5, 0.9]), "yes", "no")

    table = pd.DataFrame(
        {
            "income": random.lognormal(random.uniform(0, 9), random.uniform(0.2, 1.5), count).round(2),
            "rent": random.normal(50, 10, count).round() * (random.random(count) < random.choice([0.4, 1])),
            "balance": random.normal(0, 10.0 ** random.integers(-2, 3), count).round(6),
            "visits": random.poisson(random.uniform(0.3, 4), count).astype(float),
            "smoker": lopsided(),
            "garage": lopsided(),
            "job": random.choice(["clerk", "cook", "nurse", "pilot"], count, p=[0.55, 0.25, 0.15, 0.05]),
        }
    )
    design = pd.get_dummies(table, dtype=float).rank(pct=True)
    score = design @ random.normal(0, 4, design.shape[1]) + random.logistic(size=count)
    classes = ["mild", "moderate", "severe"][: 2 + seed % 2]
    labels = pd.Series(pd.qcut(score, len(classes), classes), name="grade").astype(object)
    blanks = random.random(table.shape) < random.choice([0, 0.1, 0.45], table.shape[1], p=[0.4, 0.45, 0.15])
    # Half of the tables say that their rows are customers.
    return table.mask(blanks).rename_axis("customer_id" if seed % 4 < 2 else None), labels


def by_column(effects, names):
    return pd.DataFrame(effects, columns=[name.split("=")[0] for name in names]).T.groupby(level=0).sum().T


def indicators(table, names):
    def values(name):
        column, _, level = name.partition("=")
        return (table[column] == level).astype(float).mask(table[column].isna()) if level else table[column]

    return np.column_stack([values(name) for name in names])


def trained(table, labels, method):
    saved = Source("table.csv", table.assign(grade=labels).to_csv(index=bool(table.index.name)).encode())
    return train(read_table(saved), "grade", method=method).model


def linear_file(table, labels, version=3):
    document = trained(table, labels, "linear").model_dump(exclude_none=True) | {"version": version}
    if version == 2:
        for profile in document["profiles"].values():
            for each in [profile, *profile["classes"].values()]:
                each.pop("mean", None)
    if version == 1:
        document = {
            key: value for key, value in document.items() if key not in ("profiles", "target", "version")
        }
    deviations = np.nan_to_num(indicators(table, document["features"]) - document["centres"])

    def effects_on(label):
        weights = document["coefficients"][document["classes"].index(label)]
        return by_column(deviations * weights, document["features"])

    return explainee.justify(document, table[:ROWS_READ]), effects_on


def trees(table, labels):
    model = trained(table, labels, "trees")
    design = indicators(table, model.features)
    shapley = boosting().fit(design, labels).booster_.predict(design, pred_contrib=True, num_threads=1)
    shapley = shapley.reshape(len(table), -1, len(model.features) + 1)[:, :, :-1]
    shapley = np.hstack([-shapley, shapley]) if len(model.classes) == 2 else shapley

    def effects_on(label):
        return by_column(shapley[:, model.classes.index(label)], model.features)

    return explainee.justify(model, table[:ROWS_READ]), effects_on


def pipeline(table, labels, *, centred):
    numbers = make_pipeline(SimpleImputer(), StandardScaler(with_mean=centred))
    coding = make_column_transformer((numbers, NUMBERS), (OneHotEncoder(sparse_output=False), LEVELS))
    model = make_pipeline(coding, LogisticRegression(max_iter=2000)).fit(table, labels)
    names = [name.split("__")[1].replace("_", "=") for name in coding.get_feature_names_out()]
    weights = np.vstack([-model[1].coef_, model[1].coef_]) if labels.nunique() == 2 else model[1].coef_

    def effects_on(label):
        return by_column(coding.transform(table) * weights[list(model.classes_).index(label)], names)

    return explainee.justify(model, table[:ROWS_READ], table, labels), effects_on


MODELS = {
    "linear file": linear_file,
    "old file": lambda *data: linear_file(*data, version=1),
    "version 2 file": lambda *data: linear_file(*data, version=2),
    "trees": trees,
    "centred pipeline": lambda *data: pipeline(*data, centred=True),
    "uncentred pipeline": lambda *data: pipeline(*data, centred=False),
}
COMPARISONS = {"high", "low", "above average", "below average", "first", "echo", "near", "place", "usually"}


@pytest.mark.parametrize("name", MODELS)
def test_no_claim_is_false_of_the_table(name):
    seen = set()
    for seed in range(TABLES):
        table, labels = random_table(seed)
        justifications, effects_on = MODELS[name](table, labels)
        checker = Checker(table, labels, cache(effects_on))
        for row, justification in enumerate(justifications):
            claimed = sorted(claim.feature for each in justification.sentences for claim in each.claims)
            assert sorted(checker.check(justification.text, row, justification.prediction)) == claimed
            assert (
                sorted(checker.check_reasons(justification.reasons, row, justification.prediction)) == claimed
            )
        seen |= checker.kinds_seen
    assert {"for", "against", "strongest for", "little", "blank", "number", "category", "denied"} <= seen
    assert "another" in seen
    if name == "old file":
        assert not COMPARISONS & seen
    elif name == "version 2 file":
        assert seen >= {"high", "low", "first", "place"} and "near" not in seen
    elif name != "uncentred pipeline":
        assert seen >= COMPARISONS


@pytest.mark.parametrize(
    "lie",
    [
        "One reason is that the person is a smoker.",
        "One reason for doubt is that the person is not a smoker.",
        "One reason is that the person is not a smoker, which is true of 50% of “mild” cases, "
        "against 25% of the rest.",
        "One reason is that the person is not a smoker, which is true of 25% of “severe” cases, "
        "against 75% of the rest.",
        "One reason is the high income of 2.",
        "One reason is the above-average income of 2.",
        "One reason is the income of 2: the average is 3 for “mild” cases, against 9 for “severe” cases.",
        "One reason is the income of 2: that is below the usual range for “severe” cases (3 to 4).",
        "One reason is the rent of 5.",
        "The main reason is the income of 2.",
        "Another reason is the income of 2.",
        "The low income (2) and visits (7) support the prediction.",
        "One reason is that the person is not a smoker. However, the income is 2.",
        "One reason is the remarkable income of 2.",
        "The smoker sets this case apart from most.",
    ],
)
def test_the_checker_catches_a_false_claim(lie):
    table = pd.DataFrame(
        {
            "smoker": ["no", "no", "no", "yes", "no", "yes", "yes", "yes"],
            "income": [2, 1, 4, 9, 8, 9, 9, 10],
            "visits": [7, 1, 1, 1, 1, 1, 1, 1],
            "rent": [None, *[5] * 7],
        }
    )
    effects = pd.DataFrame({"smoker": [2.0] * 8, "income": 1.0, "rent": 1.0, "visits": 1.0})
    checker = Checker(table, pd.Series(["mild"] * 4 + ["severe"] * 4), lambda _: effects)
    truth = (
        "The main reason is that the person is not a smoker, which is true of 75% of “mild” cases, "
        "against 25% of the rest. Another reason is the low income of 2: the average is 4 for “mild” cases, "
        "against 9 for “severe” cases."
    )
    assert checker.check(f"The model predicts “mild”. {truth}", 0, "mild") == ["smoker", "income"]
    with pytest.raises(AssertionError):
        checker.check(f"The model predicts “mild”. {lie}", 0, "mild")
