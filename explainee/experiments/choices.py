"""The tables of a preference study: each pair's wins, and the ranking."""

from itertools import combinations

import numpy as np
import pandas as pd

from explainee.stats.bradley_terry import strength_table
from explainee.stats.measures import clusters_of
from explainee.stats.ratios import Ratio
from explainee.stats.significance import holm
from explainee.stats.specification import Specification


def pair_table(specification: Specification, choices: pd.DataFrame) -> pd.DataFrame:
    """The share of its meetings with `b` that `a` won, tested against one half. The pairs are one family.

    `choices` has the columns `left`, `right` and `left_won`.
    """
    clusters = clusters_of(specification, choices)
    left, right, left_won = (choices[name].to_numpy() for name in ("left", "right", "left_won"))
    rows = []
    for a, b in combinations(specification.conditions, 2):
        a_left = (left == a) & (right == b)
        met = a_left | (left == b) & (right == a)
        a_won = np.where(a_left, left_won, 1 - left_won) * met
        share = Ratio(a_won, met.astype(float))
        rows.append(
            (a, b, met.sum(), a_left.sum(), int(a_won.sum()), share.value, *clusters.against_half(share))
        )
    columns = ["a", "b", "n", "a_left", "a_wins", "a_share", "low", "high", "p_value"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(p_holm=holm(table["p_value"].to_numpy()))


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
            "measure": "head_to_head",
            "a": pairs["a"],
            "b": pairs["b"],
            "difference": 1 - 2 * pairs["a_share"],
            "low": 1 - 2 * pairs["high"],
            "high": 1 - 2 * pairs["low"],
            "p_value": pairs["p_value"],
            "p_holm": pairs["p_holm"],
        }
    )
