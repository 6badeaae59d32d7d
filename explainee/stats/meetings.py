"""Which of two conditions wins where people choose between them."""

from itertools import combinations

import numpy as np
import pandas as pd

from explainee.stats.measures import clusters_of
from explainee.stats.ratios import Ratio
from explainee.stats.significance import holm
from explainee.stats.specification import Specification


def meeting_table(specification: Specification, choices: pd.DataFrame) -> pd.DataFrame:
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
