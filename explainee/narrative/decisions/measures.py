"""The measures of a decision study, as tables."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from explainee.narrative.decisions import CONDITIONS
from explainee.narrative.decisions.inference import Clusters, Ratio, holm

MEASURES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "mean_return": "Mean return",
    "agreement": "Agreement with the model",
    "followed_right_advice": "Followed right advice",
    "rejected_wrong_advice": "Rejected wrong advice",
    "helpfulness": "Found it helpful",
    "satisfaction": "Satisfaction (1–5)",
}
YARDSTICKS = {
    "base_rate": "Base rate: acting was right",
    "model_accuracy": "The model's accuracy",
    "always_act_return": "Mean return of always acting",
    "model_return": "Mean return of following the model",
}
"""What could be had on the same items without any judgement."""
MEANS = ("mean_return", "satisfaction", "always_act_return", "model_return")
"""Every other measure is a share."""


@dataclass(frozen=True)
class Results:
    measures: pd.DataFrame
    """measure, condition, estimate, low, high, n."""
    comparisons: pd.DataFrame
    """measure, first, second, difference (second minus first), low, high, p_value, p_holm."""
    answers: int
    participants: int
    items: int


def measure(answers: pd.DataFrame) -> Results:
    """`answers` has the columns of the study's export, without traps and excluded participants."""
    participants, items = pd.factorize(answers["worker_id"])[0], pd.factorize(answers["item_id"])[0]
    clusters = Clusters(participants, items)
    members = {condition: (answers["condition"] == condition).to_numpy() for condition in CONDITIONS}
    members = {condition: rows for condition, rows in members.items() if rows.any()}
    estimates, comparisons = [], []
    for name, ratio in _ratios(answers).items():
        parts = {condition: ratio.among(rows) for condition, rows in members.items()}
        estimates += [
            (
                name,
                condition,
                part.value,
                *clusters.interval(part, is_share=name not in MEANS),
                part.counted.sum(),
            )
            for condition, part in parts.items()
        ]
        comparisons += [
            (
                name,
                first,
                second,
                parts[second].value - parts[first].value,
                *clusters.compare(parts[first], parts[second]),
            )
            for first, second in combinations(members, 2)
            if name in MEASURES
        ]
    tests = pd.DataFrame(
        comparisons, columns=["measure", "first", "second", "difference", "low", "high", "p_value"]
    )
    tests["p_holm"] = (
        tests["p_value"].astype(float).groupby(tests["measure"]).transform(lambda p: holm(p.to_numpy()))
    )
    table = pd.DataFrame(estimates, columns=["measure", "condition", "estimate", "low", "high", "n"])
    return Results(table, tests, len(answers), participants.max() + 1, items.max() + 1)


def _ratios(answers: pd.DataFrame) -> dict[str, Ratio]:
    acted, should, advised, gain, helped, satisfaction = (
        answers[column].to_numpy(dtype=float)
        for column in ("acted", "should_act", "advised_to_act", "return_if_acted", "helped", "satisfaction")
    )
    every = np.ones(len(answers))
    hits, agreed, advice_right = acted * should, every * (acted == advised), every * (advised == should)
    return {
        "accuracy": Ratio(every * (acted == should), every),
        "precision": Ratio(hits, acted),
        "recall": Ratio(hits, should),
        "f1": Ratio(2 * hits, acted + should),
        "mean_return": Ratio(acted * gain, every),
        "agreement": Ratio(agreed, every),
        "followed_right_advice": Ratio(agreed * advice_right, advice_right),
        "rejected_wrong_advice": Ratio((1 - agreed) * (1 - advice_right), 1 - advice_right),
        "helpfulness": Ratio(helped, every),
        "satisfaction": Ratio(satisfaction, every),
        "base_rate": Ratio(should, every),
        "model_accuracy": Ratio(advice_right, every),
        "always_act_return": Ratio(gain, every),
        "model_return": Ratio(advised * gain, every),
    }
