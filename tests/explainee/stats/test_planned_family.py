import math

import pandas as pd
import pytest

from explainee.stats.measures import mark_planned
from explainee.stats.specification import AnalysisPlan

PLAN = AnalysisPlan("accuracy", (("none", "lime"), ("shap", "none")))


def comparisons(*p_values):
    return pd.DataFrame({"a": ["none", "none", "lime"], "b": ["lime", "shap", "shap"], "p_value": p_values})


def test_holm_covers_the_planned_pairs_in_either_order_and_no_other():
    marked = mark_planned(comparisons(0.02, 0.03, 0.001), PLAN, "accuracy")
    assert list(marked["planned"]) == [True, True, False]
    # 2 × 0.02, and then the larger of that and 1 × 0.03.
    assert list(marked["p_planned"]) == pytest.approx([0.04, 0.04, math.nan], nan_ok=True)


def test_a_planned_pair_without_a_test_or_a_row_still_counts():
    table = comparisons(0.03, math.nan, 0.5)
    for rows in (table, table[:1], table[::-1]):
        assert mark_planned(rows, PLAN, "accuracy")["p_planned"].dropna().tolist() == [2 * 0.03]


def test_only_the_primary_outcome_is_planned():
    table = comparisons(0.02, 0.03, 0.001)
    for plan, outcome in ((PLAN, "sureness"), (None, "accuracy")):
        marked = mark_planned(table, plan, outcome)
        assert not marked["planned"].any() and marked["p_planned"].isna().all()
    by_row = mark_planned(table, PLAN, pd.Series(["sureness", "accuracy", "accuracy"]))
    assert list(by_row["planned"]) == [False, True, False]
    assert mark_planned(table[:0], PLAN, "accuracy").empty
