"""The power to find each of a plan's differences."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from explainee.analysis.cells import Axis, Cells
from explainee.analysis.comparisons import on_parts, pair_weights
from explainee.analysis.measure import Measure
from explainee.power.conditions.assumptions import Spreads
from explainee.power.conditions.plan import ComparisonPlan
from explainee.power.conditions.study import add_answers, lay_out
from explainee.power.curve import TARGET, PowerCurve
from explainee.stats.regression import holm
from explainee.wording import counted, listed


class ComparisonCurve(PowerCurve[ComparisonPlan]):
    @staticmethod
    def simulate(plan: ComparisonPlan, participants: int, rng: np.random.Generator) -> dict[str, float]:
        trials = lay_out(plan, participants)
        if trials.empty:
            return {}
        # The same people and items for each difference, so that adding one leaves the others' curves alone.
        seed = rng.integers(2**63)
        found = {}
        for effect, difference in _differences(plan).items():
            answers = add_answers(plan, trials, difference, np.random.default_rng(seed))
            p_values = adjusted_p_values(plan, answers)
            if difference:
                found[effect] = p_values[frozenset((plan.first, plan.second))]
            else:
                found[effect] = np.fmin.reduce(list(p_values.values()))
        return found

    @property
    def effects(self) -> list[str]:
        return list(_differences(self.plan))

    def title(self, effect: str) -> str:
        difference = _differences(self.plan)[effect]
        if not difference:
            return "no difference (false alarms)"
        return f"a difference of {difference:+g}".replace("-", "−")

    @property
    def criterion(self) -> str:
        plan = self.plan
        first, second = plan.conditions[plan.first], plan.conditions[plan.second]
        pairs, kind = math.comb(len(plan.measured), 2), "pairs"
        if plan.is_planned:
            pairs, kind = len(plan.planned_pairs), "planned comparisons"
        adjusted = f", after Holm's adjustment for {pairs} {kind}" if pairs > 1 else ""
        return (
            f"the report's test of {self._measure_name} tells “{second}” from “{first}” at "
            f"p < {plan.alpha:g}{adjusted}"
        )

    @property
    def _measure_name(self) -> str:
        label = self.plan.measure.label
        return label[:1].lower() + label[1:]

    def aim(self, effect: str) -> str | None:
        is_none = not _differences(self.plan)[effect]
        return None if is_none else f"{self.title(effect)} in {self._measure_name}"

    def assumptions(self) -> list[str]:
        plan, measure = self.plan, self.plan.measure
        spreads = [
            f"{getattr(measure.spreads, name):g} {str(Spreads.model_fields[name].title).lower()}"
            for name in measure.spread_names
        ]
        level = (
            f" The level in “{plan.conditions[plan.first]}” is {measure.level:g}." if measure.level else ""
        )
        notes = [
            self._design_note(),
            f"Standard deviations: {'; '.join(spreads)}. They are {measure.basis}.{level}",
        ]
        if len(plan.measured) > 2:
            notes.append(f"The other conditions are taken to be like “{plan.conditions[plan.first]}”.")
        if 0 in plan.differences:
            pair = "planned comparison" if plan.is_planned else "pair"
            notes.append(f"A false alarm is a study that finds a difference in any {pair}.")
        unreached = [name for name, size in _differences(plan).items() if size and not self.enough(name)]
        if unreached and measure.spreads.item_in_condition:
            notes.append(
                f"No size reaches {TARGET:.0%} for {listed(map(self.title, unreached))}. Items are a sample "
                "too: where a curve levels off, more trials help and more participants do not."
            )
        return notes

    def _design_note(self) -> str:
        plan = self.plan
        group = next(group for group in plan.groups if plan.first in group)
        items = sum(
            stage.trials * sum(stage.counted) / len(stage.counted)
            for stage in plan.stages
            if not stage.is_before
        )
        return (
            f"The two are compared {'within' if plan.second in group else 'between'} subjects. A participant "
            f"gives {counted(round(items / len(group), 1), 'answer')} for this measure in each condition "
            "that they meet."
        )


def adjusted_p_values(plan: ComparisonPlan, answers: pd.DataFrame) -> dict[frozenset[str], float]:
    """Return Holm's p for each pair of the two conditions' family, by the code that tests them in a report.

    The simulated answers hold only what any covariates leave over, so the test needs none.
    """
    keys = np.array(list(plan.conditions), dtype=object)
    rows = answers.assign(**{name: keys[answers[name]] for name in ("condition", "rival") if name in answers})
    measure = {
        "share": Measure("answer", "", "", "answer"),
        "head to head": Measure("answer", "", "", "2 * answer - 1", "head to head"),
        "tracking": Measure("answer", "", "", "answer", "tracking", against="score", by_participant=True),
    }.get(plan.measure.kind, Measure("answer", "", "", "answer", "mean"))
    if measure.kind == "head to head":
        other_sides = rows.assign(condition=rows["rival"], rival=rows["condition"], answer=1 - rows["answer"])
        rows = pd.concat([rows, other_sides], ignore_index=True)
    if any(stage.is_before for stage in plan.stages):
        measure = replace(measure, among="1 - is_before", minus=replace(measure, among="1 * is_before"))
    axes, weights = pair_weights(measure, Axis("condition", "condition", tuple(plan.measured)), plan.measured)
    if plan.is_planned:
        weights = {pair: each for pair, each in weights.items() if set(pair) in map(set, plan.planned_pairs)}
    p_values = Cells(rows, measure.parts, axes, {}).test(on_parts(measure, weights))["p_value"].to_numpy()
    return dict(zip(map(frozenset, weights), holm(p_values, len(weights) * plan.is_planned), strict=True))


def _differences(plan: ComparisonPlan) -> dict[str, float]:
    """By their names in power.csv, such as accuracy+0.1."""
    return {f"{plan.measure.key}{difference:+g}": difference for difference in plan.differences}
