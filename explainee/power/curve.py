"""The result of a power analysis, as a table and in words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Generic, TypedDict

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from explainee.files import csv_text, write_files
from explainee.power.plan import HOURLY_COST, SCREEN_SECONDS, SomePlan
from explainee.power.plot import power_svg
from explainee.wording import counted

TARGET = 0.8


class Detections(TypedDict):
    """Of one simulated study."""

    participants: int
    tested: list[str]
    detected: list[str]


@dataclass(frozen=True, eq=False)
class PowerCurve(ABC, Generic[SomePlan]):
    """A subclass says how one kind of plan is simulated, and what its effects are called."""

    plan: SomePlan
    outcomes: list[Detections]

    @staticmethod
    @abstractmethod
    def simulate(plan: SomePlan, participants: int, rng: np.random.Generator) -> dict[str, float]:
        """Each effect's p-value in one study. One that cannot be tested is NaN, or left out."""

    @property
    @abstractmethod
    def effects(self) -> list[str]:
        """Their names in power.csv."""

    @abstractmethod
    def title(self, effect: str) -> str: ...

    @property
    @abstractmethod
    def criterion(self) -> str:
        """What counts as a detection. It completes “studies in which”."""

    @abstractmethod
    def assumptions(self) -> list[str]: ...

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
        notes = [
            f"Power is the share of {counted(plan.replicates, 'simulated study')} of each size in which "
            f"{self.criterion}. The 95% intervals cover the simulation's chance, not any doubt about the "
            "assumptions.",
            self._cost_note(),
        ]
        if len(plan.groups) > 1:
            notes.append(f"Each size is the whole study's, and is split into {len(plan.groups)} groups.")
        notes += self.assumptions()
        untested = self.table[self.table["tested"] < self.table["replicates"]]
        if len(untested):
            notes.append(
                "Some simulated studies had too few answers, or too little variety, to test "
                f"{', '.join(map(self.title, untested['effect'].unique()))}. They count as misses."
            )
        return notes

    def _cost_note(self) -> str:
        plan = self.plan
        note = f"A participant costs {plan.cost_of_one:,.2f}"
        if not plan.cost:
            screens = counted(plan.screens, "screen")
            note += f" (assumed: {HOURLY_COST:g} an hour, and {screens} of {SCREEN_SECONDS} seconds)"
        return note + (f", and {plan.excluded:.0%} of them are paid but replaced." if plan.excluded else ".")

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
