"""Who was lost in each condition, and how far uneven loss could have moved a result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from explainee.analysis.answers import Answers
from explainee.analysis.cells import Axis, Cells, observations, participant_means
from explainee.analysis.comparisons import on_parts, pair_weights
from explainee.analysis.measure import Measure
from explainee.stats.regression import holm

ATTENDANCE = ("started", "working", "left", "excluded", "analysed")
"""Counts of participants. Those who started are the sum of the others."""
LEFT_BECAUSE = ("did not finish", "withdrew", "erased on request")
"""The reasons that an export gives for those whom no rule and no researcher excluded."""
# Loss is called uneven if chance is an unlikely cause, and it is large enough to matter. The level is
# lenient, because to overlook uneven loss costs more than a needless caution does.
UNEVEN_P, LEAST_GAP = 0.1, 0.02
METHOD = (
    "Where loss is uneven, the bounds follow Lee (2009): from the condition that lost less, the difference "
    "between the shares lost is removed, once from the top and once from the bottom. They do not "
    "include sampling error."
)
_BLANK = Measure("blank", "", "", "is_blank")


def attendance_in(everyone: pd.DataFrame, conditions: Sequence[str]) -> pd.DataFrame:
    """Count the participants of a table with the columns `participant`, `condition` and `reason`."""
    is_kept = everyone["reason"] == ""
    fates = np.select([is_kept, everyone["reason"].isin(LEFT_BECAUSE)], ["analysed", "left"], "excluded")
    # Whoever has any row that counts is analysed, and "analysed" sorts first.
    fate = pd.Series(fates, everyone.index).groupby(everyone["participant"]).min()
    met = everyone[["participant", "condition"]].dropna().drop_duplicates()
    if (met.groupby("participant").size()[fate == "analysed"] == met["condition"].nunique()).all():
        # Within subjects, someone who left early was lost to the later conditions too.
        met = pd.MultiIndex.from_product([fate.index, met["condition"].unique()], names=list(met)).to_frame(
            index=False
        )
    counts = met.assign(fate=met["participant"].map(fate)).value_counts(["condition", "fate"])
    table = counts.unstack(fill_value=0).reindex(index=conditions, columns=ATTENDANCE, fill_value=0)
    return table.assign(started=table.sum(axis=1)).rename_axis(index="condition", columns=None)


@dataclass(frozen=True, eq=False)
class Attrition:
    """The loss of participants, and of their answers to one measure's question."""

    answers: Answers
    measure: Measure

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of attrition.csv, by condition."""
        blanks = self._asked.groupby("condition")["is_blank"].agg(["size", "sum"])
        blanks = blanks.reindex(self.answers.attendance.index, fill_value=0).astype(int)
        return self.answers.attendance.assign(answers=blanks["size"] - blanks["sum"], blanks=blanks["sum"])

    @cached_property
    def people_are_uneven(self) -> bool:
        return is_uneven(self.table["left"] + self.table["excluded"], self.table["analysed"])

    @cached_property
    def blanks_are_uneven(self) -> bool:
        """One person can leave many blanks, so this takes the clustered test."""
        keys = self.answers.conditions_of(self.measure)
        if len(keys) < 2 or not self.table["blanks"][keys].any():
            return False
        axes, weights = pair_weights(_BLANK, Axis("condition", "condition", tuple(keys)), keys)
        tests = Cells(self._asked, [_BLANK], axes, {}).test(on_parts(_BLANK, weights))
        is_unlikely = holm(tests["p_these_items"].to_numpy()) < UNEVEN_P
        # A few people can blank enough to decide a result, and then the test cannot tell.
        gaps = tests["estimate"].abs()
        return bool(((gaps >= LEAST_GAP) & is_unlikely | (gaps >= 5 * LEAST_GAP)).any())

    def bounds(self, test: Any) -> tuple[float, float] | None:
        """Return the least and the greatest value of b minus a, or None if the two lost alike."""
        if not (self.people_are_uneven or self.blanks_are_uneven) or self.measure.kind == "head to head":
            return None
        if np.isnan(test.difference):
            return None
        table = self.table
        kept = table["analysed"] / (table["started"] - table["working"]).clip(lower=1)
        kept *= table["answers"] / (table["answers"] + table["blanks"]).clip(lower=1)
        fuller, emptier = sorted((test.a, test.b), key=kept.__getitem__, reverse=True)
        if kept[fuller] - kept[emptier] < LEAST_GAP:
            return None
        values = np.sort(self._values_in(fuller))
        # The last value that is kept counts only in part.
        shares = (len(values) * kept[emptier] / kept[fuller] - np.arange(len(values))).clip(0, 1)
        shifts = [np.average(each, weights=shares) - values.mean() for each in (values, values[::-1])]
        lower, upper = sorted(test.difference + (shift if fuller == test.b else -shift) for shift in shifts)
        return lower, upper

    def _values_in(self, condition: str) -> np.ndarray:
        """Return what could have been lost: single answers, or else whole participants."""
        rows, axes = self.answers.rows, [Axis("condition", "condition", (condition,))]
        if self.blanks_are_uneven and not self.measure.minus:
            return observations(rows, self.measure, axes)["value"].to_numpy()
        return participant_means(rows, self.measure, axes).to_numpy()

    @cached_property
    def _asked(self) -> pd.DataFrame:
        """The rows in which the question was asked. A stage in which nobody answered it did not ask it."""
        rows = self.answers.rows[self.answers.rows.index > 0]
        is_blank = rows[self.measure.columns[0]].isna()
        stages = self.answers.table.frame.get("stage", pd.Series("", rows.index)).loc[rows.index]
        return rows.assign(is_blank=is_blank.astype(float))[~is_blank.groupby(stages).transform("all")]


def is_uneven(lost: Sequence[int], kept: Sequence[int]) -> bool:
    """Say whether the conditions lost clearly different shares of their participants, by a χ² test."""
    started = np.add(lost, kept)
    gone, sizes = np.asarray(lost)[started > 0], started[started > 0]
    if len(sizes) < 2 or np.ptp(gone / sizes) < LEAST_GAP:
        return False
    share = gone.sum() / sizes.sum()
    statistic = np.sum((gone - share * sizes) ** 2 / (sizes * share * (1 - share)))
    return bool(chdtrc(len(sizes) - 1, statistic) < UNEVEN_P)
