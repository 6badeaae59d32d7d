"""Tracking: how well people read the scores off each display."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from explainee.stats.conditions import EVERYONE, level_table, pair_table
from explainee.stats.frame import ModelFrame
from explainee.stats.regression import Estimates, Regression, closest_within

LEAST_RATINGS = 3


class Tracking:
    """The participants' mean Spearman correlation of rating and score.

    Args:
        rows: A row for each rating, with the columns participant, condition, score and rating.
        keys: The conditions, in the order in which they are reported.
    """

    def __init__(self, rows: pd.DataFrame, keys: Sequence[str]) -> None:
        self.keys = list(keys)
        self.correlations = _correlations(rows)
        """A row for each participant in each of their conditions."""

    @classmethod
    def of(cls, frame: ModelFrame) -> Self:
        specification = frame.specification
        keys = frame.conditions or [frame.only_condition or EVERYONE]
        rows = {
            "participant": frame.participants,
            "condition": frame.rows.get(specification.condition.column, keys[0]),
            "score": frame.rows[specification.signal],
            "rating": frame.ratings,
        }
        return cls(pd.DataFrame(rows), keys)

    @cached_property
    def table(self) -> pd.DataFrame:
        table = level_table(self.keys, self._estimate(np.eye(len(self.keys))))
        return table.assign(lower=table["lower"].clip(lower=-1), upper=table["upper"].clip(upper=1))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return pair_table(self.keys, np.eye(len(self.keys)), self._estimate)

    def _estimate(self, contrasts: np.ndarray) -> Estimates:
        if self.correlations.empty:
            unknown = np.full(len(contrasts), np.nan)
            return Estimates(unknown, unknown, unknown)
        return closest_within(self._regressions, contrasts).estimate(contrasts)

    @cached_property
    def _regressions(self) -> list[Regression]:
        rows = self.correlations
        columns = (rows["condition"].to_numpy(object)[:, None] == np.array(self.keys, object)).astype(float)
        outcome, people = rows["correlation"].to_numpy(), pd.factorize(rows["participant"])[0]
        return [Regression(columns, outcome, people, None, own) for own in ([np.ones(len(rows))], [])]


def _correlations(rows: pd.DataFrame) -> pd.DataFrame:
    groups = [rows["participant"], rows["condition"]]
    ranks = rows[["score", "rating"]].groupby(groups, observed=True).rank()
    ranks -= ranks.groupby(groups, observed=True).transform("mean")
    parts = (ranks**2).assign(both=ranks["score"] * ranks["rating"], count=1)
    sums = parts.groupby(groups, observed=True).sum()
    sums = sums[(sums["count"] >= LEAST_RATINGS) & (sums["score"] > 0)]
    # Somebody who always gives one rating has no correlation, and has read nothing all the same.
    correlations = (sums["both"] / np.sqrt(sums["score"] * sums["rating"])).fillna(0)
    return correlations.rename("correlation").reset_index()
