"""The decision study: do justifications help people to decide well?"""

from collections.abc import Mapping, Sequence

import pandas as pd

from explainee.comparison.analysis import ConditionComparison
from explainee.comparison.script import RAddition
from explainee.files import Source
from explainee.report.content import Point
from explainee.stats.specification import Family, Outcome, Specification

BLIND_ACCURACY = (
    Outcome("base_rate", "Base rate: acting was right", "binary"),
    Outcome("model_accuracy", "The model's accuracy", "binary"),
)
BLIND_RETURN = (
    Outcome("always_act_return", "Mean return of always acting", "continuous"),
    Outcome("model_return", "Mean return of following the model", "continuous"),
)
OUTCOMES = (
    Outcome("accuracy", "Accuracy", "binary", "decided rightly [less|more] often", yardsticks=BLIND_ACCURACY),
    Outcome("precision", "Precision", "binary", "were [less|more] often right when they acted", per="acted"),
    Outcome("recall", "Recall", "binary", "took [fewer|more] of the good chances", per="should_act"),
    Outcome("f1", "F1", "binary", "had a [lower|higher] F1", per="f1_total"),
    Outcome("mean_return", "Mean return", "continuous", "earned [less|more]", yardsticks=BLIND_RETURN),
    Outcome("agreement", "Agreement with the model", "binary", "followed the model [less|more] often"),
    Outcome(
        "followed_right_advice",
        "Followed right advice",
        "binary",
        "followed right advice [less|more] often",
        per="model_accuracy",
    ),
    Outcome(
        "rejected_wrong_advice",
        "Rejected wrong advice",
        "binary",
        "rejected wrong advice [less|more] often",
        per="wrong_advice",
    ),
    Outcome("helpfulness", "Found it helpful", "binary", "felt helped [less|more] often"),
    Outcome("satisfaction", "Satisfaction (1–5)", "ordinal", "were [less|more] satisfied"),
)


class DecisionComparison(ConditionComparison):
    """The outcomes of its specification are the study's further questions."""

    question = "Did the justifications help?"
    answer_noun = "decision"
    baseline_phrase = "the prediction alone"
    definitions = (
        "Accuracy, precision, recall and F1 compare each decision with what really happened, whatever the "
        "model said. Acting is the positive class, and not acting returns 0."
    )
    credit = (
        "The design follows Biran and McKeown (2017), “Human-Centric Justification of Machine Learning "
        "Predictions”."
    )
    unplotted = ("precision", "recall", "f1", "agreement")
    formulas = {
        "accuracy": "acted == should_act",
        "base_rate": "should_act",
        "model_accuracy": "advised_to_act == should_act",
        "precision": "acted * should_act",
        "recall": "acted * should_act",
        "f1": "2 * acted * should_act",
        "f1_total": "acted + should_act",
        "mean_return": "acted * return_if_acted",
        "always_act_return": "return_if_acted",
        "model_return": "advised_to_act * return_if_acted",
        "agreement": "acted == advised_to_act",
        "followed_right_advice": "agreement * model_accuracy",
        "wrong_advice": "1 - model_accuracy",
        "rejected_wrong_advice": "(1 - agreement) * wrong_advice",
        "helpfulness": "helped",
    }

    own_columns = (*formulas, "satisfaction")

    def inputs(self, specification: Specification) -> dict[str, Family]:
        flags: dict[str, Family] = dict.fromkeys(
            ["acted", "should_act", "advised_to_act", "helped"], "binary"
        )
        numbers: dict[str, Family] = {"return_if_acted": "continuous", "satisfaction": "ordinal"}
        return flags | numbers | super().inputs(specification)

    def outcomes(self) -> tuple[Outcome, ...]:
        return (*OUTCOMES, *self.questions)

    def own_tables(self) -> dict[str, pd.DataFrame]:
        # Scripts written for the first release read the two conditions as `first` and `second`.
        added = super().own_tables()["comparisons.csv"][["a", "b", "planned", "p_planned"]]
        return {"comparisons.csv": self.comparisons.join(added)}

    def r_addition(self) -> RAddition:
        return RAddition(pair_columns=("first", "second"))

    def overview(self) -> list[Point]:
        accuracy, model, base_rate = self.answers[["accuracy", "model_accuracy", "base_rate"]].mean()
        habit = "always" if base_rate >= 0.5 else "never"
        sentences = (
            f"Participants decided rightly in {accuracy:.1%} of cases. On the same items the model was right "
            f"in {model:.1%}, and someone who {habit} acted would have been right in "
            f"{max(base_rate, 1 - base_rate):.1%}."
        )
        return [Point(sentences)]


def analyse_decisions(
    ratings: Source,
    conditions: Mapping[str, str],
    *,
    baseline: str | None,
    title: str,
    notes: Sequence[str] = (),
) -> DecisionComparison:
    """How well people decided in each condition, beside the model and a fixed habit.

    Args:
        ratings: A decision study's ratings export.
        conditions: Each condition's label by its key, in the order in which they are reported.
        baseline: The key of the condition without an explanation, if there is one.
        title: The report's heading.
        notes: Sentences that join the report's notes.
    """
    return DecisionComparison(ratings, Specification((), conditions, baseline=baseline), title, notes)
