"""The planned comparisons, with which a report opens."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from explainee.comparison.findings import MAX_PAIRS_TOLD
from explainee.comparison.grids import TEST_HEADER, few_named, row_of_test, shown, shown_difference
from explainee.report.content import Block, Grid, Point, Text
from explainee.stats.significance import ALPHA
from explainee.stats.specification import AnalysisPlan, Outcome
from explainee.wording import capitalised, counted, either

MAX_HEADLINE_SENTENCES = 3
EXPLORATORY = (
    "The rest is exploratory. It was not planned, and each measure is adjusted on its own, so among many "
    "tests a clear difference can be chance. Confirm it in a new study."
)


@dataclass(frozen=True)
class PlannedComparisons:
    plan: AnalysisPlan
    outcome: Outcome
    labels: Mapping[str, str]
    """Of all the design's conditions, also those without answers."""
    comparisons: pd.DataFrame
    """The rows of comparisons.csv."""
    levels_in: Callable[[str, str], tuple[float, float]]
    """The outcome in the two conditions of a pair."""
    claim: str = ""
    """A headline's sentence about {others} and a {reference}, if the outcome's `change` makes a poor one."""

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row for each pair, in the plan's order and direction. It is blank if a side has no answers."""
        rows = self.comparisons[self.comparisons["planned"]]
        turned = rows.assign(
            a=rows["b"], b=rows["a"], difference=-rows["difference"], low=-rows["high"], high=-rows["low"]
        )
        pairs = pd.DataFrame(list(self.plan.pairs), columns=["a", "b"], dtype=object)
        tests = pairs.merge(pd.concat([rows, turned]), how="left", on=["a", "b"])
        return tests.assign(p_holm=tests["p_planned"])

    def findings(self) -> list[Text | Point]:
        tests = self.tests if len(self.tests) <= MAX_PAIRS_TOLD else self.tests[:0]
        return [Text(self._headline(), "headline"), *map(self._finding, tests.itertuples())]

    def blocks(self) -> list[Block]:
        rows = [
            row_of_test([f"{self.labels[test.b]} − {self.labels[test.a]}"], test, self.outcome)
            for test in self.tests.itertuples()
        ]
        caption = f"Planned comparisons: {self.outcome.label}"
        grid = Grid("planned", caption, ["Comparison", *TEST_HEADER], "lrrrr", rows, "wide")
        return [*self.findings(), grid, Text(self.method(), "aside")]

    def method(self) -> str:
        count = len(self.tests)
        text = f"The plan names “{self.outcome.label}” as the primary outcome"
        if count < 2:
            return (
                f"{text}, and {'one comparison, whose p needs no adjustment' if count else 'no comparison'}."
            )
        text += f". Holm's adjustment covers exactly its {count} comparisons; the intervals are not adjusted."
        if self.tests["p_holm"].isna().any():
            text += " One that could not be tested still counts towards that number."
        return text

    def _headline(self) -> str:
        tests, name = self.tests, f"“{self.outcome.label}”"
        untested = tests["p_holm"].isna().sum()
        if tests.empty:
            return f"The plan compares no conditions on {name}."
        if untested == len(tests):
            return "There are too few answers, or too little variation among them, for the planned tests."
        clear = tests[tests["p_holm"] < ALPHA]
        alike = clear.groupby(["a", clear["difference"] > 0], sort=False)["b"]
        if clear.empty:
            text = f"No planned comparison shows a clear difference in {name}."
            text += " That does not show that there is none."
        elif alike.ngroups > MAX_HEADLINE_SENTENCES:
            text = f"{len(clear)} of the {len(tests)} planned comparisons show a clear difference in {name}."
        else:
            text = " ".join(self._sentence(a, list(others), is_higher) for (a, is_higher), others in alike)
        return f"{text} {counted(untested, 'planned comparison')} could not be tested." if untested else text

    def _sentence(self, reference_key: str, other_keys: list[str], is_higher: bool) -> str:
        others = few_named([self.labels[key] for key in other_keys])
        reference = f"“{self.labels[reference_key]}”"
        if self.claim:
            return either(self.claim, second=is_higher).format(others=others, reference=reference)
        claim = f"“{capitalised(self.outcome.label)}” was {'higher' if is_higher else 'lower'}"
        if self.outcome.change:
            claim = f"People {either(self.outcome.change, second=is_higher)}"
        return f"{claim} with {others} than with {reference}."

    def _finding(self, test: Any) -> Point:
        lead = f"“{self.labels[test.b]}” against “{self.labels[test.a]}”:"
        if math.isnan(test.difference):
            return Point("there are no answers to compare.", lead)
        verdict = "a clear difference" if test.p_holm < ALPHA else "no clear difference"
        if math.isnan(test.p_holm):
            verdict = "but the answers are too few or too uniform for a test"
        first, second = (shown(level, self.outcome) for level in self.levels_in(test.a, test.b))
        gap = shown_difference(test.difference, self.outcome)
        return Point(f"{second} against {first} ({gap}), {verdict}.", lead)
