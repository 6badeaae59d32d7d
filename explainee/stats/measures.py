"""Each outcome's mean or share in each condition, and the differences between conditions."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from explainee.stats.ratios import Clusters, Contrast, Ratio
from explainee.stats.significance import holm
from explainee.stats.specification import AnalysisPlan, Outcome, Specification

TEST_COLUMNS = ("difference", "low", "high", "p_value", "p_holm")


def measure_table(specification: Specification, answers: pd.DataFrame) -> pd.DataFrame:
    """The outcomes and then their yardsticks, with 95% intervals and the number of answers behind each."""
    clusters = clusters_of(specification, answers)
    rows = []
    for outcome in specification.measures:
        for condition, measure in by_condition(specification, answers, outcome).items():
            if isinstance(measure, Ratio):
                low, high = clusters.interval(measure, is_share=outcome.is_share)
            else:
                low, high, _ = clusters.against_zero(measure)
            rows.append((outcome.column, condition, measure.value, low, high, measure.counted.sum()))
    return pd.DataFrame(rows, columns=["measure", "condition", "estimate", "low", "high", "n"])


def comparison_table(specification: Specification, answers: pd.DataFrame) -> pd.DataFrame:
    """Second minus first, for each outcome and pair of conditions. An outcome's tests are one family."""
    clusters = clusters_of(specification, answers)
    rows = []
    for outcome in specification.outcomes:
        measures = by_condition(specification, answers, outcome)
        contrasts = {
            (outcome.column, first, second): Contrast.between(measures[first], measures[second])
            for first, second in combinations(measures, 2)
        }
        rows += holm_family(clusters, contrasts)
    return pd.DataFrame(rows, columns=["measure", "first", "second", *TEST_COLUMNS])


def holm_family(clusters: Clusters, contrasts: Mapping[Any, Contrast]) -> list[tuple]:
    """A row for each contrast: the tuple of names that is its key, and then TEST_COLUMNS."""
    tests = [clusters.against_zero(contrast) for contrast in contrasts.values()]
    adjusted = holm(np.array([test.p_value for test in tests]))
    return [
        (*names, contrast.value, *test, p_holm)
        for (names, contrast), test, p_holm in zip(contrasts.items(), tests, adjusted, strict=True)
    ]


def mark_planned(
    comparisons: pd.DataFrame, plan: AnalysisPlan | None, outcome: str | pd.Series
) -> pd.DataFrame:
    """The table with the columns `planned` and `p_planned`, which is Holm's p over the plan's pairs.

    Args:
        comparisons: Has the columns `a`, `b` and `p_value`, and each pair once for each outcome.
        plan: Without one, no row is planned.
        outcome: The name of what was compared: one for the whole table, or one for each row.
    """
    planned = np.zeros(len(comparisons), dtype=bool)
    adjusted = np.full(len(comparisons), np.nan)
    if plan:
        planned[:] = [plan.compares(a, b) for a, b in zip(comparisons["a"], comparisons["b"], strict=True)]
        planned &= np.asarray(outcome == plan.outcome)
        p_values = comparisons["p_value"].to_numpy(dtype=float)
        tested = planned & ~np.isnan(p_values)
        # The family was fixed in advance, so a pair that could not be tested still counts towards its size.
        family = np.ones(len(plan.pairs))
        family[: tested.sum()] = p_values[tested]
        adjusted[tested] = holm(family)[: tested.sum()]
    return comparisons.assign(planned=planned, p_planned=adjusted)


def of_measure(measures: pd.DataFrame, outcome: Outcome, conditions: Iterable[str]) -> pd.DataFrame:
    """Its rows of a `measure_table`, one for each condition. The row is blank where it is left out."""
    rows = measures[measures["measure"] == outcome.column].set_index("condition")
    return rows.reindex(list(conditions))


def clusters_of(specification: Specification, answers: pd.DataFrame) -> Clusters:
    return Clusters(*(pd.factorize(answers[column])[0] for column in specification.groups))


def by_condition(
    specification: Specification, answers: pd.DataFrame, outcome: Outcome
) -> dict[str, Ratio | Contrast]:
    shown = answers[specification.condition.column].to_numpy()
    keys = [key for key in specification.conditions if key not in outcome.left_out_in]
    return {key: measure_among(answers, outcome, shown == key) for key in keys}


def measure_among(answers: pd.DataFrame, outcome: Outcome, rows: np.ndarray) -> Ratio | Contrast:
    ratio = ratio_among(answers, outcome, rows)
    return Contrast.between(ratio_among(answers, outcome.minus, rows), ratio) if outcome.minus else ratio


def ratio_among(answers: pd.DataFrame, outcome: Outcome, rows: np.ndarray) -> Ratio:
    """A question that was left blank does not count."""
    numerators = answers[outcome.column].to_numpy()
    denominators = answers[outcome.per].to_numpy() if outcome.per else np.ones(len(answers))
    answered = ~np.isnan(numerators + denominators)
    return Ratio(np.nan_to_num(numerators), np.nan_to_num(denominators)).among(answered & rows)
