"""The result of a power analysis, as a table and in words."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Generic, TypedDict

import numpy as np
import pandas as pd
from scipy.special import ndtri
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
        """A row for each effect and size. `lower` and `upper` are Wilson's 95% interval."""
        rows = []
        for effect in self.effects:
            for size in self.plan.participants:
                runs = [outcome for outcome in self.outcomes if outcome["participants"] == size]
                detected = sum(effect in outcome["detected"] for outcome in runs)
                lower, upper = binomtest(detected, len(runs)).proportion_ci(method="wilson")
                cost = round(size * self.plan.cost_of_usable, 2)
                tested = sum(effect in outcome["tested"] for outcome in runs)
                rows.append((effect, size, cost, detected / len(runs), lower, upper, len(runs), tested))
        names = ["effect", "participants", "cost", "power", "lower", "upper", "replicates", "tested"]
        return pd.DataFrame(rows, columns=names).round({"lower": 4, "upper": 4})

    def aim(self, effect: str) -> str | None:
        """Return what completes "to find", or None for an effect that is not there to be found."""
        return f"the effect of {self.title(effect)}"

    def enough(self, effect: str) -> int | None:
        """Return the smallest size that reaches the target, or None if no size that was tried does.

        The probit of power rises about linearly with the root of the size, so it is read off that line
        between the sizes on either side. Below the smallest, the line starts from chance at nobody.
        """
        rows, plan = self.table[self.table["effect"] == effect], self.plan
        reached = (rows["power"][::-1].cummin() >= TARGET)[::-1].to_numpy()
        if not reached.any():
            return None
        sizes, last = np.r_[0, rows["participants"]], reached.argmax()
        # Finite replicates cannot show a power of exactly 0 or 1.
        least = min(0.5 / plan.replicates, 1 - TARGET)
        probits = ndtri(np.r_[plan.alpha / 2, rows["power"].clip(least, 1 - least)])
        size = np.interp(ndtri(TARGET), probits[last : last + 2], np.sqrt(sizes[last : last + 2])) ** 2
        step = max(1, len(plan.groups))
        return int(min(sizes[last + 1], step * math.ceil(round(size, 6) / step)))

    def answer(self) -> list[str]:
        """Return a sentence for each effect, with the smallest sample that suffices for it."""
        plan, sentences = self.plan, []
        for effect in self.effects:
            aim, size = self.aim(effect), self.enough(effect)
            largest = self.table[self.table["effect"] == effect].iloc[-1]
            if aim and size:
                count = len(plan.groups)
                groups = f" ({size // count} in each group)" if count > 1 and size % count == 0 else ""
                text = (
                    f"You need about {counted(size, 'participant')}{groups} for {TARGET:.0%} power to find "
                    f"{aim}, at a cost of about {size * plan.cost_of_usable:,.0f}."
                )
                sentences.append(
                    text + " That is below the sizes tried, so try it too." * (size < plan.participants[0])
                )
            elif aim:
                sentences.append(
                    f"No size that was tried gives {TARGET:.0%} power to find {aim}: "
                    f"{counted(largest['participants'], 'participant')} give {largest['power']:.0%}."
                )
        return sentences

    def overview(self) -> pd.DataFrame:
        """The table as people read it: an effect in each row, and a size in each column."""
        cells = self.table.assign(
            cell=[
                f"{row.power:.0%} ({row.lower * 100:.0f}–{row.upper * 100:.0f})"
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
