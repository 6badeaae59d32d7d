import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import explainee
from explainee.stats.regression import Regression
from tests.support.experiments import estimates, exported, told

CONDITIONS = {
    "prediction": "Prediction only",
    "graphic": "Graphic",
    "text": "Text",
    "both": "Text and graphic",
}


def measure(answers, title="Study"):
    return explainee.fit(
        exported(answers, "decision", conditions=CONDITIONS, baseline="prediction"), title=title
    )


def answers_of(participants, items, lift=0.0):
    random = np.random.default_rng(1)
    who, what = np.divmod(np.arange(participants * items), items)
    should, advised = random.random((2, items)) < 0.6
    condition = np.array(list(CONDITIONS))[(who + what) % 4]
    right = random.random(len(who)) < 0.55 + lift * (condition == "both")
    return pd.DataFrame(
        {
            "worker_id": who,
            "item_id": what,
            "condition": condition,
            "acted": should[what] == right,
            "should_act": should[what],
            "advised_to_act": advised[what],
            "return_if_acted": np.where(should[what], 0.03, -0.02),
            "helped": random.random(len(who)) < 0.5,
            "satisfaction": random.integers(1, 6, len(who)),
        }
    )


def test_measures_equal_scikit_learns_and_plain_means():
    answers = answers_of(12, 16)
    table = measure(answers).measures.set_index(["condition", "measure"])["estimate"]
    for condition, rows in answers.groupby("condition"):
        agreed, advice_right = (
            rows["acted"] == rows["advised_to_act"],
            rows["should_act"] == rows["advised_to_act"],
        )
        expected = {
            name: getattr(metrics, f"{name}_score")(rows["should_act"], rows["acted"])
            for name in ("accuracy", "precision", "recall", "f1")
        } | {
            "mean_return": rows["return_if_acted"].where(rows["acted"], 0).mean(),
            "agreement": agreed.mean(),
            "followed_right_advice": agreed[advice_right].mean(),
            "rejected_wrong_advice": 1 - agreed[~advice_right].mean(),
            "helpfulness": rows["helped"].mean(),
            "satisfaction": rows["satisfaction"].mean(),
            "base_rate": rows["should_act"].mean(),
            "follower_accuracy": advice_right.mean(),
        }
        assert table[condition][list(expected)].to_dict() == pytest.approx(expected)


def test_with_three_classes_the_models_accuracy_counts_all_three():
    """Acting is right on a. The model mistakes b for c and c for b, which leads to the right decision."""
    cases = pd.DataFrame(
        map(list, ["aa", "aa", "bb", "cc", "bc", "cb", "cb", "ab"]), columns=["outcome", "prediction"]
    )
    answers = answers_of(8, 8).assign(**{name: np.tile(cases[name], 8) for name in cases}, condition="text")
    analysis = measure(
        answers.assign(should_act=answers["outcome"] == "a", advised_to_act=answers["prediction"] == "a")
    )
    assert estimates(analysis, "model_accuracy") == pytest.approx({"text": 4 / 8})
    assert estimates(analysis, "follower_accuracy") == pytest.approx({"text": 7 / 8})
    assert "the model's accuracy was 50.0%" in " ".join(told(analysis))


def test_error_rates_hold_when_participants_and_items_differ_in_what_helps_them():
    random = np.random.default_rng(0)
    who, what = np.divmod(np.arange(32 * 24), 24)
    condition = (who + what) % 4
    rejected, naive, covered = [], [], []
    for _ in range(1000):
        skill = random.normal(size=(32, 4))[who, condition] + random.normal(size=(24, 4))[what, condition]
        right = (skill + random.logistic(size=len(who)) > 0).astype(float)
        found = Regression(np.eye(4)[condition], right, who, what).estimate(
            np.array([[-1, 1, 0, 0], [1, 0, 0, 0]])
        )
        rejected.append(found.p_values[0] < 0.05)
        naive.append(abs(found.values[0]) > 1.96 * (0.5 / 192) ** 0.5)
        covered.append(abs(found.values[1] - 0.5) < found.margins()[1])
    print(f"rejected {np.mean(rejected):.1%}, covered {np.mean(covered):.1%}, naive {np.mean(naive):.1%}")
    # Three standard errors of a 5% rate in 1,000 runs are 2 points.
    assert 0.02 < np.mean(rejected) < 0.07 and 0.93 < np.mean(covered) < 0.98
    assert np.mean(naive) > 0.2


def test_a_planted_benefit_is_found_and_holm_adjusts_within_the_measure():
    results = measure(answers_of(40, 24, lift=0.3))
    tests = results.comparisons.query("measure == 'accuracy'")
    assert set(tests[tests["p_holm"] < 0.05]["b"]) == {"both"}
    assert tests["p_holm"].min() == pytest.approx(6 * tests["p_value"].min())
    assert told(results)[0].startswith(
        "Accuracy was higher with “Text and graphic” than with “Prediction only”."
    )


def test_a_pilot_gets_figures_but_no_tests():
    results = measure(answers_of(1, 3).assign(acted=False, simulated=True), "<Pilot>")
    html = results.files()["report.html"].decode()
    assert results.comparisons["p_value"].isna().all()
    assert "could not be tested" in html and "Simulated participants" in html
    assert "&lt;Pilot&gt;" in html and "nan%" not in html
