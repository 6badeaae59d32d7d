"""The tables of a preference study: the ranking, and the pairs as comparisons."""

import numpy as np
import pandas as pd

from explainee.stats.bradley_terry import strength_table
from explainee.stats.measures import clusters_of
from explainee.stats.specification import Outcome, Specification

HEAD_TO_HEAD = Outcome("head_to_head", "Share of the choices between the two", "binary")


def ranking_table(specification: Specification, choices: pd.DataFrame) -> pd.DataFrame:
    """The conditions by their Bradley–Terry strength, the strongest first. Equal ones share a rank."""
    keys = np.array(list(specification.conditions), dtype=object)
    on_left, on_right = (choices[side].to_numpy()[:, None] == keys for side in ("left", "right"))
    sides = on_left.astype(float) - on_right
    table = strength_table(sides, choices["left_won"].to_numpy(), clusters_of(specification, choices))
    table.insert(0, "condition", keys)
    table.insert(0, "rank", table["strength"].round(9).rank(method="min", ascending=False).astype(int))
    return table.sort_values("rank", kind="stable", ignore_index=True)


def as_comparisons(pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs as rows of comparisons.csv, whose difference is b's share of their meetings minus a's."""
    return pd.DataFrame(
        {
            "measure": HEAD_TO_HEAD.column,
            "a": pairs["a"],
            "b": pairs["b"],
            "difference": 1 - 2 * pairs["a_share"],
            "low": 1 - 2 * pairs["high"],
            "high": 1 - 2 * pairs["low"],
            "p_value": pairs["p_value"],
            "p_holm": pairs["p_holm"],
        }
    )
