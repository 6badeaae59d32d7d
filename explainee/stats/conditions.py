"""The outcome in each condition, on its own scale, and the differences between conditions."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from explainee.stats.frame import ModelFrame
from explainee.stats.layout import Layout, curves_of
from explainee.stats.regression import Estimates
from explainee.stats.significance import holm

EVERYONE = "all"
"""Stands for the condition of rows that name none."""
Estimator = Callable[[np.ndarray], Estimates]


class ConditionMeans:
    """The means that the conditions would have with the same covariates."""

    def __init__(self, frame: ModelFrame) -> None:
        self.frame = frame
        self.keys = frame.conditions or [frame.only_condition or EVERYONE]
        self._layout = Layout(frame, curves_of(frame))
        count = len(self.keys)
        self._means = np.tile(self._layout.columns.mean(axis=0), (count, 1))
        self._means[:, :count] = np.eye(count)

    @cached_property
    def table(self) -> pd.DataFrame:
        table = level_table(self.keys, self._layout.estimate(self._means))
        family, ratings = self.frame.specification.outcomes[0].family, self.frame.ratings
        if family == "binary":
            # Near 0 or 1, a share is uncertain mostly towards the middle.
            share = table["estimate"].clip(1e-9, 1 - 1e-9)
            margin = (table["upper"] - table["estimate"]) / (share * (1 - share))
            table = table.assign(lower=expit(logit(share) - margin), upper=expit(logit(share) + margin))
        if family != "continuous":
            figures = ["estimate", "lower", "upper"]
            table[figures] = table[figures].clip(ratings.min(), ratings.max())
        return table

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return pair_table(self.keys, self._means, self._layout.estimate)


def level_table(keys: Sequence[str], levels: Estimates) -> pd.DataFrame:
    values, margins = levels.values, levels.margins()
    return pd.DataFrame(
        {"condition": keys, "estimate": values, "lower": values - margins, "upper": values + margins}
    )


def pair_table(keys: Sequence[str], levels: np.ndarray, estimate: Estimator) -> pd.DataFrame:
    """b minus a, for every pair. `levels` has each condition's contrast."""
    rows = []
    for a, b in combinations(range(len(keys)), 2):
        gap = estimate(levels[[b]] - levels[[a]])
        value, margin = gap.values[0], gap.margins()[0]
        rows.append((keys[a], keys[b], value, value - margin, value + margin, gap.p_values[0]))
    table = pd.DataFrame(rows, columns=["a", "b", "difference", "lower", "upper", "p_value"])
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))
