"""The result of a power analysis, as a table and in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TypedDict

import pandas as pd
from scipy.stats import binomtest

from explainee.files import csv_text, write_files
from explainee.perception.columns import CATEGORICAL, PLAIN_NAMES
from explainee.perception.power.plan import HOURLY_COST, RATING_SECONDS, Plan
from explainee.perception.power.plot import power_svg
from explainee.wording import counted

TARGET = 0.8


class Detections(TypedDict):
    """Of one simulated study. It tests nothing if its ratings could not be fitted."""

    participants: int
    tested: list[str]
    detected: list[str]


def effect_name(covariates: Sequence[str]) -> str:
    return ":".join(covariates)


@dataclass(frozen=True, eq=False)
class PowerCurve:
    plan: Plan
    outcomes: list[Detections]

    @cached_property
    def effects(self) -> list[str]:
        """The model's covariates, then its interactions if the analysis tests those."""
        pairs = [term.covariates for term in self.plan.model.terms if len(term.covariates) == 2]
        return [
            *self.plan.covariates,
            *map(effect_name, pairs if self.plan.analysis == "interactions" else []),
        ]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each effect and size. `low` and `high` are Wilson's 95% interval."""
        rows = []
        for effect in self.effects:
            for size in self.plan.participants:
                runs = [outcome for outcome in self.outcomes if outcome["participants"] == size]
                detected = sum(effect in outcome["detected"] for outcome in runs)
                low, high = binomtest(detected, len(runs)).proportion_ci(method="wilson")
                cost = round(size * self.plan.cost_of_usable, 2)
                tested = sum(effect in outcome["tested"] for outcome in runs)
                rows.append((effect, size, cost, detected / len(runs), low, high, len(runs), tested))
        names = ["effect", "participants", "cost", "power", "low", "high", "replicates", "tested"]
        return pd.DataFrame(rows, columns=names).round({"low": 4, "high": 4})

    def title(self, effect: str) -> str:
        scales = self.plan.factors
        return " × ".join(
            PLAIN_NAMES[name] + (f" (scaled by {scales[name]:g})" if scales.get(name, 1) != 1 else "")
            for name in effect.split(":")
        )

    def enough(self, effect: str) -> int | None:
        """The smallest size from which on the power stays at the target or above."""
        rows = self.table[self.table["effect"] == effect]
        reached = rows["power"][::-1].cummin() >= TARGET
        return int(rows["participants"][reached].min()) if reached.any() else None

    def overview(self) -> pd.DataFrame:
        """The table as people read it: an effect in each row, and a size in each column."""
        cells = self.table.assign(
            cell=[
                f"{row.power:.0%} ({row.low * 100:.0f}–{row.high * 100:.0f})"
                for row in self.table.itertuples()
            ]
        )
        overview = cells.pivot(index="effect", columns="participants", values="cell").loc[self.effects]
        overview.columns = [
            f"{size} (cost {size * self.plan.cost_of_usable:,.0f})" for size in overview.columns
        ]
        overview[f"{TARGET:.0%} power from"] = [
            str(self.enough(effect) or "not reached") for effect in self.effects
        ]
        return overview.rename(index=self.title).rename_axis(index=None, columns="participants")

    def notes(self) -> list[str]:
        plan = self.plan
        adjusted = " after Holm's adjustment" if plan.holm else ""
        notes = [
            f"Power is the share of {counted(plan.replicates, 'simulated study')} of each size, with "
            f"{plan.trials} ratings a participant, in which the {plan.analysis} model gives "
            f"p < {plan.alpha:g}{adjusted}. The 95% intervals cover the simulation's chance, not any doubt "
            "about the assumed effects.",
            f"A participant costs {plan.cost_of_one:,.2f}"
            + ("" if plan.cost else f" (assumed: {HOURLY_COST:g} an hour, {RATING_SECONDS} seconds a rating)")
            + (f", and {plan.excluded:.0%} of them are paid but replaced." if plan.excluded else "."),
        ]
        if not plan.words:
            notes.append("The sentences are made up to resemble the model's. Yours give a closer answer.")
        if factors := [PLAIN_NAMES[name] for name in CATEGORICAL if plan.factors.get(name)]:
            notes.append(
                f"Power is overstated for {' and '.join(factors)}: the model's estimate for each level "
                "is taken as true, its noise included."
            )
        if plan.model.simulated:
            notes.append("The model was itself fitted on simulated participants.")
        if 0 in plan.factors.values():
            notes.append("For an effect that is scaled by 0, the curve is the rate of false alarms.")
        untested = self.table[self.table["tested"] < self.table["replicates"]]
        if len(untested):
            notes.append(
                "Some simulated studies had too few ratings, or too little variety, to test "
                f"{', '.join(map(self.title, untested['effect'].unique()))}. They count as misses."
            )
        return notes

    def files(self) -> dict[str, str]:
        return {
            "power.csv": csv_text(self.table),
            "power.svg": self._repr_svg_(),
            "plan.json": self.plan.model_dump_json() + "\n",
        }

    def save(self, folder: str | PathLike[str]) -> None:
        write_files(folder, self.files())

    def _repr_svg_(self) -> str:
        titles = [self.title(effect) for effect in self.effects]
        return power_svg(self.plan, self.table, titles, TARGET)
