"""Each outcome's mean or share in each condition, and the differences between conditions."""

from itertools import combinations

import numpy as np
import pandas as pd

from explainee.stats.ratios import Clusters, Ratio
from explainee.stats.significance import holm
from explainee.stats.specification import Outcome, Specification


def measure_table(specification: Specification, answers: pd.DataFrame) -> pd.DataFrame:
    """The outcomes and then their yardsticks, with 95% intervals and the number of answers behind each."""
    clusters = _clusters(specification, answers)
    yardsticks = [yardstick for outcome in specification.outcomes for yardstick in outcome.yardsticks]
    rows = []
    for outcome in (*specification.outcomes, *yardsticks):
        for condition, ratio in _by_condition(specification, answers, outcome).items():
            low, high = clusters.interval(ratio, is_share=outcome.family == "binary")
            rows.append((outcome.column, condition, ratio.value, low, high, ratio.counted.sum()))
    return pd.DataFrame(rows, columns=["measure", "condition", "estimate", "low", "high", "n"])


def comparison_table(specification: Specification, answers: pd.DataFrame) -> pd.DataFrame:
    """Second minus first, for each outcome and pair of conditions. An outcome's tests are one family."""
    clusters = _clusters(specification, answers)
    rows = []
    for outcome in specification.outcomes:
        ratios = _by_condition(specification, answers, outcome)
        pairs = list(combinations(ratios, 2))
        tests = [clusters.compare(ratios[first], ratios[second]) for first, second in pairs]
        adjusted = holm(np.array([p_value for _, _, p_value in tests]))
        for (first, second), test, p_holm in zip(pairs, tests, adjusted, strict=True):
            difference = ratios[second].value - ratios[first].value
            rows.append((outcome.column, first, second, difference, *test, p_holm))
    columns = ["measure", "first", "second", "difference", "low", "high", "p_value", "p_holm"]
    return pd.DataFrame(rows, columns=columns)


def _clusters(specification: Specification, answers: pd.DataFrame) -> Clusters:
    return Clusters(*(pd.factorize(answers[column])[0] for column in specification.groups))


def _by_condition(specification: Specification, answers: pd.DataFrame, outcome: Outcome) -> dict[str, Ratio]:
    """A question that was left blank does not count."""
    numerators = answers[outcome.column].to_numpy()
    denominators = answers[outcome.per].to_numpy() if outcome.per else np.ones(len(answers))
    answered = ~np.isnan(numerators + denominators)
    ratio = Ratio(np.nan_to_num(numerators), np.nan_to_num(denominators))
    shown = answers[specification.condition.column].to_numpy()
    return {key: ratio.among(answered & (shown == key)) for key in specification.conditions}
