"""The tables of an analysis: each measure in each condition, and every test between conditions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from explainee.analysis.answers import Answers
from explainee.analysis.catalogue import ACCURACY_GAIN, FINAL_ACCURACY, MODEL_ACCURACY
from explainee.analysis.cells import Adjusters, Axis, Cells, participant_means, untested
from explainee.analysis.design import AnalysisPlan
from explainee.analysis.measure import Measure
from explainee.stats.regression import holm

LABELS = {
    "measures": ["measure", "condition"],
    "comparisons": ["measure", "a", "b"],
    "effects": ["measure", "effect", "first", "second", "at_first", "at_second"],
    "team": ["condition", "against"],
    "split-measures": ["measure", "split", "condition"],
    "split-comparisons": ["measure", "split", "a", "b"],
}
"""The columns that say what a row is about, by the name of the table."""
FAMILIES = {"comparisons": ["measure"], "effects": ["measure", "effect"], "split-comparisons": ["measure"]}
"""The columns that the tests of one family for Holm's adjustment share. The team's tests are all one."""
Weights = Mapping[Any, np.ndarray]
"""Each test's weights on the cells, by the tuple of its labels."""


@dataclass(frozen=True, eq=False)
class Block:
    """Rows of one table that come from one regression. analysis.R repeats each."""

    table: str
    cells: Cells
    labels: pd.DataFrame
    weights: np.ndarray


class Comparisons:
    """Tables of tests have the columns of `Cells.test`, and `p_adjusted`, by which a result is judged."""

    def __init__(self, answers: Answers, adjusters: Adjusters) -> None:
        self.answers, self.design, self.adjusters = answers, answers.design, adjusters
        self.by_condition = Axis("condition", "condition", tuple(answers.labels))
        self._fitted: dict[tuple, Cells] = {}
        self._variances: dict[tuple[str, bool], tuple[dict, dict]] = {}

    @cached_property
    def blocks(self) -> list[Block]:
        return [block for block in self._blocks() if len(block.labels)]

    @cached_property
    def levels(self) -> pd.DataFrame:
        """The rows of measures.csv."""
        return self._levels("measures")

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The rows of comparisons.csv. The difference is b minus a."""
        table, plan = self._tests("comparisons"), self.design.plan
        sds = [self._sd(row.measure, row.a, row.b) for row in table.itertuples()]
        table = table.assign(cohens_d=table["difference"] / np.array(sds))
        return self._judged(table, planned_pairs(table, plan), len(plan.pairs) if plan else 0)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Level `second` minus `first`. For an interaction, that difference `at_second` minus `at_first`."""
        table, plan = self._tests("effects"), self.design.plan
        table = table.assign(
            cohens_d=table["difference"] / np.array([self._sd(key) for key in table["measure"]])
        )
        planned = np.zeros(len(table), dtype=bool)
        if plan and plan.interaction:
            planned = (table["measure"] == plan.outcome) & (table["effect"] == ":".join(self.design.factors))
        return self._judged(table, planned, planned.sum())

    @cached_property
    def split_levels(self) -> pd.DataFrame:
        return self._levels("split-measures")

    @cached_property
    def split_pairs(self) -> pd.DataFrame:
        table = self._tests("split-comparisons")
        sds = [self._sd(row.measure, row.a, row.b, split=row.split) for row in table.itertuples()]
        return table.assign(cohens_d=table["difference"] / np.array(sds))

    @cached_property
    def team(self) -> pd.DataFrame:
        """Accuracy with advice, minus that of people alone and minus the model's, in each advised condition.

        Where people alone are those of another condition, the test is that comparison of the two, with the
        adjustment that it has there. A second family would give one contrast two verdicts.
        """
        tables = [self._tests("team")]
        for key in self.alone_elsewhere:
            row = self.between(FINAL_ACCURACY.key, [(self.unadvised[0], key)])
            tables.append(row.assign(condition=key, against="alone", p_holm=row["p_adjusted"]))
        table = pd.concat([each for each in tables if len(each)] or tables)[list(tables[0])]
        order = table["condition"].map(self.by_condition.levels.index) + 0.5 * (table["against"] == "model")
        return table.iloc[np.argsort(order.to_numpy(float))].reset_index(drop=True)

    @cached_property
    def advised(self) -> list[str]:
        """The conditions in which people with advice can be set against the model."""
        if FINAL_ACCURACY not in self.answers.measures:
            return []
        rows = self.answers.rows
        shown = set(rows["condition"][rows["advised"] == 1])
        return [key for key in self.answers.conditions_of(MODEL_ACCURACY) if key in shown]

    @property
    def unadvised(self) -> list[str]:
        return [key for key in self.answers.labels if self.advised and key not in self.advised]

    @property
    def alone_elsewhere(self) -> list[str]:
        """The advised conditions without answers alone, if another condition has no advice."""
        own = self.answers.conditions_of(ACCURACY_GAIN) if self.unadvised else self.advised
        return [key for key in self.advised if key not in own]

    @cached_property
    def main_tests(self) -> pd.DataFrame:
        """The tests on which the headline rests: the planned ones, or all pairs on the main measure."""
        plan, key = self.design.plan, self.answers.main.key
        if plan and plan.interaction:
            return self.effects[self.effects["planned"]]
        if plan and plan.pairs:
            return self.between(key, plan.pairs)
        return self.between(key, self.ordered_pairs(self.answers.main))

    def ordered_pairs(self, measure: Measure) -> list[tuple[str, str]]:
        """Return the pairs that have the measure, with the baseline as the first of each that it is in."""
        keys = sorted(self.answers.conditions_of(measure), key=lambda key: key != self.design.baseline)
        return list(combinations(keys, 2))

    def between(self, measure: str, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
        """Return a row for each pair, in its own direction. It is blank if a side has no answers."""
        rows = self.pairs[self.pairs["measure"] == measure]
        turned = rows.assign(a=rows["b"], b=rows["a"])
        for name, opposite in _OPPOSITES.items():
            turned[name] = -rows[opposite]
        wanted = pd.DataFrame(list(pairs), columns=["a", "b"], dtype=object).assign(measure=measure)
        return wanted.merge(pd.concat([rows, turned]), how="left", on=["measure", "a", "b"])

    def _judged(self, table: pd.DataFrame, planned: np.ndarray, family_size: int) -> pd.DataFrame:
        """Add the plan's columns and the test of equivalence."""
        # The family was fixed in advance, so a pair that could not be tested still counts towards its size.
        p_planned = holm(np.where(planned, table["p_value"], np.nan), family_size)
        is_main = planned
        if not self.design.plan:
            is_main = (table["measure"] == self.answers.main.key) & ("a" in table)
        # Two one-sided tests (Schuirmann, 1987), of which the one against the nearer margin decides.
        beyond = (table["difference"].abs() - (self.design.smallest_effect or np.nan)) / table["se"]
        p_equivalence = np.where(is_main, stdtr(table["df"].to_numpy(), beyond.to_numpy()), np.nan)
        return table.assign(
            planned=planned,
            p_planned=p_planned,
            p_adjusted=np.where(planned, p_planned, table["p_holm"]),
            p_these_items=np.where(
                planned,
                holm(np.where(planned, table["p_given"], np.nan), family_size),
                table["p_these_items"],
            ),
            p_equivalence=holm(p_equivalence, family_size),
        )

    def _table(self, name: str) -> pd.DataFrame:
        blocks = [block for block in self.blocks if block.table == name]
        if not blocks:
            return pd.DataFrame(columns=LABELS[name], dtype=object).join(untested(0))
        return pd.concat(
            [block.labels.join(block.cells.test(block.weights)) for block in blocks], ignore_index=True
        )

    def _levels(self, name: str) -> pd.DataFrame:
        table = self._table(name)
        measures = [self.answers.measure(key) for key in table["measure"]]
        is_share = np.array([each.kind == "share" and not each.minus for each in measures], dtype=bool)
        reach = np.array([1 if each.kind == "tracking" else np.inf for each in measures])
        estimate = table["estimate"].mask(is_share, table["estimate"].round(12).clip(0, 1))
        table = table.assign(estimate=estimate)
        lower, upper = _wilson(table[is_share])
        return table.assign(
            lower=(estimate - table["margin"]).clip(lower=-reach).mask(is_share, lower),
            upper=(estimate + table["margin"]).clip(upper=reach).mask(is_share, upper),
        )

    def _tests(self, name: str) -> pd.DataFrame:
        table = self._table(name).rename(columns={"estimate": "difference", "p_these_items": "p_given"})
        families = table.groupby(FAMILIES.get(name) or np.zeros(len(table)), sort=False)
        adjusted = {
            new: families[old].transform(lambda each: holm(each.to_numpy())).astype(float)
            for new, old in {"p_holm": "p_value", "p_these_items": "p_given"}.items()
        }
        difference = table["difference"]
        return table.assign(
            **adjusted,
            p_adjusted=adjusted["p_holm"],
            t=difference / table["se"],
            lower=difference - table["margin"],
            upper=difference + table["margin"],
            lower_these_items=difference - table["margin_these_items"],
            upper_these_items=difference + table["margin_these_items"],
        )

    def _blocks(self) -> Iterator[Block]:
        answers, axis = self.answers, self.by_condition
        for measure in answers.with_baselines:
            keys = answers.conditions_of(measure)
            if measure.kind != "head to head":
                yield self._block("measures", measure, [axis], {(key,): axis.at(key) for key in keys})
        for measure in answers.measures:
            if measure.is_compared:
                axes, weights = pair_weights(measure, axis, answers.conditions_of(measure))
                yield self._block("comparisons", measure, axes, weights)
            if measure.kind != "head to head":
                yield from self._effects(measure)
                yield from self._split(measure)
        own_alone = [key for key in self.advised if key in answers.conditions_of(ACCURACY_GAIN)]
        for against, parts, keys in [
            ("alone", ACCURACY_GAIN.parts, own_alone),
            ("model", (FINAL_ACCURACY, MODEL_ACCURACY), self.advised),
        ]:
            if keys:
                labels = pd.DataFrame({"condition": keys, "against": against})
                yield Block(
                    "team", self._cells(parts), labels, np.kron([1, -1], [axis.at(key) for key in keys])
                )

    def _effects(self, measure: Measure) -> Iterator[Block]:
        """Each effect is a family of single contrasts.

        A joint Wald test would need a whole clustered covariance matrix, which a few dozen participants or
        items estimate too poorly.
        """
        if crossed := self.answers.crossed:
            first, second = crossed
            means = [np.mean([axis.at(level) for level in axis.levels], axis=0) for axis in crossed]
            weights = {(first.name, *pair, "", ""): np.kron(gap, means[1]) for pair, gap in _gaps(first)}
            weights |= {(second.name, *pair, "", ""): np.kron(means[0], gap) for pair, gap in _gaps(second)}
            yield self._block("effects", measure, crossed, weights)
        for first, second in self.answers.interactions:
            if second == self.answers.split and not self._can_be_split(measure):
                continue
            weights = {
                (f"{first.name}:{second.name}", *pair, *at): np.kron(gap, at_gap)
                for (pair, gap), (at, at_gap) in product(_gaps(first), _gaps(second))
            }
            yield self._block("effects", measure, [first, second], weights)

    def _split(self, measure: Measure) -> Iterator[Block]:
        split, axis = self.answers.split, self.by_condition
        if split is None or not self._can_be_split(measure):
            return
        keys = self.answers.conditions_of(measure)
        levels = self.answers.rows[split.column][measure.values(self.answers.rows).notna()].unique()
        shown = [level for level in split.levels if level in levels]
        means = {(level, key): np.kron(axis.at(key), split.at(level)) for level, key in product(shown, keys)}
        yield self._block("split-measures", measure, [axis, split], means)
        gaps = {
            (level, a, b): means[level, b] - means[level, a]
            for level, (a, b) in product(shown, combinations(keys, 2))
        }
        yield self._block("split-comparisons", measure, [axis, split], gaps if measure.is_compared else {})

    def _can_be_split(self, measure: Measure) -> bool:
        """A change since the first test, for one, has no value within a later test."""
        rows, split = self.answers.rows, self.answers.split
        assert split
        is_within = rows[split.column].notna() if split.is_number else rows[split.column].isin(split.levels)
        return all(part.values(rows)[is_within].notna().any() for part in measure.parts)

    def _block(self, table: str, measure: Measure, axes: Sequence[Axis], weights: Weights) -> Block:
        labels = pd.DataFrame([(measure.key, *each) for each in weights], columns=LABELS[table], dtype=object)
        return Block(table, self._cells(measure.parts, axes), labels, on_parts(measure, weights))

    def _cells(self, parts: Sequence[Measure], axes: Sequence[Axis] = ()) -> Cells:
        key = (tuple(parts), tuple(axes) or (self.by_condition,))
        if key not in self._fitted:
            self._fitted[key] = Cells(self.answers.rows, *key, self.adjusters)
        return self._fitted[key]

    def _sd(self, key: str, *conditions: str, split: str | None = None) -> float:
        """Return the SD of the participants' means, pooled over these conditions, or else over all."""
        measure = self.answers.measure(key)
        axes = pair_weights(measure, self.by_condition, ())[0]
        axes = [self.answers.split, *axes] if self.answers.split and split is not None else axes
        if (key, split is None) not in self._variances:
            means = participant_means(self.answers.rows, measure, axes)
            groups = means.groupby(level=list(range(len(axes))))
            self._variances[key, split is None] = groups.var().to_dict(), (groups.size() - 1).to_dict()
        variances, dfs = self._variances[key, split is None]
        cells: list = list(conditions) or list(dfs)
        if measure.kind == "head to head":
            cells = [conditions]
        elif split is not None:
            cells = [(split, each) for each in conditions]
        cells = [each for each in cells if dfs.get(each)]
        variance = sum(variances[each] * dfs[each] for each in cells) / (
            sum(dfs[each] for each in cells) or 1
        )
        return np.sqrt(variance) if variance > 1e-20 else np.nan


_OPPOSITES = {name: name for name in ("difference", "t", "cohens_d")} | {
    f"{one}{ending}": f"{other}{ending}"
    for ending in ("", "_these_items")
    for one, other in (("lower", "upper"), ("upper", "lower"))
}


def pair_weights(measure: Measure, axis: Axis, keys: Sequence[str]) -> tuple[list[Axis], Weights]:
    """Return the axes and the weights of b minus a, for every pair of these conditions."""
    pairs = combinations(keys, 2)
    if measure.kind == "head to head":
        rival = Axis("rival", "rival", axis.levels)
        return [axis, rival], {(a, b): np.kron(axis.at(b), rival.at(a)) for a, b in pairs}
    return [axis], {(a, b): axis.at(b) - axis.at(a) for a, b in pairs}


def on_parts(measure: Measure, weights: Weights) -> np.ndarray:
    """Return the weights as a matrix, where a change has them again for the measure that it subtracts."""
    return np.kron([1, -1][: len(measure.parts)], np.array(list(weights.values()), ndmin=2))


def planned_pairs(table: pd.DataFrame, plan: AnalysisPlan | None) -> np.ndarray:
    """Return which rows of a table of comparisons the plan names."""
    rows = table[["measure", "a", "b"]].to_numpy()
    return np.array([bool(plan and key == plan.outcome and plan.compares(a, b)) for key, a, b in rows], bool)


def _gaps(axis: Axis) -> list[tuple[tuple[str, str], np.ndarray]]:
    return [((one, other), axis.at(other) - axis.at(one)) for one, other in combinations(axis.levels, 2)]


def _wilson(shares: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return Wilson's interval at the effective sample size. If all answers agree, a cluster counts once."""
    share = shares["estimate"]
    variance = share * (1 - share)
    size = np.minimum((variance / shares["se"] ** 2).where(variance > 0, shares["clusters"]), shares["n"])
    shrink = stdtrit(shares["df"], 0.975) ** 2 / size
    centre, half = share + shrink / 2, np.sqrt(shrink * variance + shrink**2 / 4)
    return ((centre - half) / (1 + shrink)).clip(lower=0), ((centre + half) / (1 + shrink)).clip(upper=1)
