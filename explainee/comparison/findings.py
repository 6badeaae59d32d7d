"""How the conditions differ, in plain words."""

from itertools import combinations

import pandas as pd

from explainee.comparison.grids import shown
from explainee.report.content import Point
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Specification
from explainee.wording import capitalised, either, listed


def levels(specification: Specification, measures: pd.DataFrame) -> list[Point]:
    estimates = measures.set_index(["measure", "condition"])["estimate"].dropna()
    points = []
    for outcome in specification.outcomes:
        values = [
            f"{shown(estimates[outcome.column, key], outcome)} in “{label}”"
            for key, label in specification.conditions.items()
            if (outcome.column, key) in estimates
        ]
        points.append(Point(f"{listed(values or ['no answers'])}.", f"{capitalised(outcome.label)}:"))
    return points


def differences(
    specification: Specification, measures: pd.DataFrame, comparisons: pd.DataFrame, baseline_phrase: str
) -> list[Point]:
    """Each condition against the baseline; without one, every pair of conditions."""
    labels, baseline = specification.conditions, specification.baseline
    pairs = list(combinations(labels, 2))
    if baseline is not None and baseline in labels:
        pairs = [(baseline, other) for other in labels if other != baseline]
    estimates = measures.set_index(["measure", "condition"])["estimate"]
    points = []
    for reference, other in pairs:
        of_pair = comparisons[["first", "second"]].isin([reference, other]).all(axis=1)
        p_holm = comparisons[of_pair].set_index("measure")["p_holm"]
        clear = []
        for outcome in specification.outcomes:
            if p_holm[outcome.column] < ALPHA:
                own, base = estimates[outcome.column, other], estimates[outcome.column, reference]
                unphrased = f"scored {'higher' if own > base else 'lower'} on “{outcome.label}”"
                change = either(outcome.change, second=own > base) or unphrased
                clear.append(f"{change} ({shown(own, outcome)} against {shown(base, outcome)})")
        if p_holm.isna().all():
            verdict = "there are too few answers for a test."
        elif clear:
            verdict = f"people {listed(clear)}."
        else:
            verdict = "no clear difference, which does not show that there is none."
        against = baseline_phrase if baseline_phrase and reference == baseline else f"“{labels[reference]}”"
        points.append(Point(verdict, f"{capitalised(labels[other])}, compared with {against}:"))
    return points
