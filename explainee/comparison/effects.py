"""Two crossed factors in a report: their main effects and interaction, in words and tables."""

from typing import Any

import pandas as pd

from explainee.comparison.grids import TEST_HEADER, row_of_test, shown_size
from explainee.report.content import Block, Grid, Point, Section, Text
from explainee.stats.factors import Crossing, crossing
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Outcome, Specification
from explainee.wording import capitalised

METHOD = (
    "A main effect is the difference between two levels of a factor, averaged with equal weights over the "
    "levels of the other. The interaction is the difference between two such differences. Where a factor has "
    "more than two levels, Holm's adjustment covers the contrasts of each effect on each measure."
)


def notes(specification: Specification) -> list[str]:
    if len(specification.factors) == 2 and not crossing(specification):
        return ["Main effects and the interaction need answers in every combination of the factors' levels."]
    return []


def findings(specification: Specification, effects: pd.DataFrame) -> list[Point]:
    """For each effect, the clearest contrast on each measure that has a clear one."""
    crossed = crossing(specification)
    if crossed is None:
        return []
    points = []
    for effect, heading in _headings(crossed).items():
        tests = effects[effects["effect"] == effect]
        clearest = tests[tests["p_holm"] < ALPHA].sort_values("p_value").drop_duplicates("measure")
        by_measure = {test.measure: test for test in clearest.itertuples()}
        sentences = [
            _sentence(by_measure[outcome.column], outcome, is_interaction=effect == crossed.interaction)
            for outcome in specification.outcomes
            if outcome.column in by_measure
        ]
        if tests["p_holm"].isna().all():
            sentences = ["there are too few answers for a test."]
        detail = " ".join(sentences) or "none is clear, which does not show that there is none."
        points.append(Point(detail, f"{heading}:"))
    return points


def section(specification: Specification, effects: pd.DataFrame) -> Section:
    blocks: list[Block] = []
    if crossed := crossing(specification):
        blocks.append(Text(METHOD))
        for number, (effect, heading) in enumerate(_headings(crossed).items(), start=1):
            tests = effects[effects["effect"] == effect]
            rows = [
                row_of_test([capitalised(outcome.label), _contrast(test)], test, outcome)
                for outcome in specification.outcomes
                for test in tests[tests["measure"] == outcome.column].dropna(subset="difference").itertuples()
            ]
            header = ["Measure", "Contrast", *TEST_HEADER]
            blocks.append(Grid(f"factor-effects-{number}", heading, header, "llrrrr", rows, "wide"))
    return Section("factor-effects", "Main effects and interaction", blocks, "Factors")


def _headings(crossed: Crossing) -> dict[str, str]:
    first, second = crossed.factors
    main_effects = {factor: f"Main effect of “{factor}”" for factor in crossed.factors}
    return main_effects | {crossed.interaction: f"Interaction of “{first}” and “{second}”"}


def _contrast(test: Any) -> str:
    gap = f"{test.second} − {test.first}"
    return f"({gap}) with {test.at_second}, minus the same with {test.at_first}" if test.at_first else gap


def _sentence(test: Any, outcome: Outcome, *, is_interaction: bool) -> str:
    size = f"{shown_size(test.difference, outcome)} {'higher' if test.difference > 0 else 'lower'}"
    if is_interaction:
        return (
            f"On “{outcome.label}”, “{test.second}” minus “{test.first}” was {size} with "
            f"“{test.at_second}” than with “{test.at_first}”."
        )
    return f"“{capitalised(outcome.label)}” was {size} with “{test.second}” than with “{test.first}”."
