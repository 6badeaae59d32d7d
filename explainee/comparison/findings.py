"""How the conditions differ, in plain words."""

import math
from itertools import combinations

import pandas as pd

from explainee.comparison.grids import shown
from explainee.report.content import Point
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Specification
from explainee.wording import capitalised, counted, either, listed

MAX_PAIRS_TOLD = 15
TOO_FEW = "there are too few answers for a test."
NOT_CLEAR = "no clear difference, which does not show that there is none."


def levels(specification: Specification, measures: pd.DataFrame) -> list[Point]:
    estimates = measures.set_index(["measure", "condition"])["estimate"].dropna()
    points = []
    for outcome in specification.outcomes:
        values = [
            f"{shown(estimates[outcome.column, key], outcome)} in “{label}”"
            for key, label in specification.conditions.items()
            if (outcome.column, key) in estimates
        ]
        lead = capitalised(outcome.label) + ("" if outcome.label.endswith("?") else ":")
        points.append(Point(f"{listed(values or ['no answers'])}.", lead))
    return points


def differences(
    specification: Specification, measures: pd.DataFrame, comparisons: pd.DataFrame, baseline_phrase: str
) -> list[Point]:
    """Each condition against the baseline; without one, every pair. Planned tests are told elsewhere."""
    is_planned = [
        specification.is_planned(*row) for row in comparisons[["measure", "first", "second"]].values
    ]
    comparisons = comparisons.loc[[not each for each in is_planned]]
    if comparisons.empty:
        return []
    labels, baseline = specification.conditions, specification.baseline
    pairs = list(combinations(labels, 2))
    if baseline is not None and baseline in labels:
        pairs = [(baseline, other) for other in labels if other != baseline]
    estimates = measures.set_index(["measure", "condition"])["estimate"]
    tests = {
        frozenset(pair): rows.set_index("measure")["p_holm"]
        for pair, rows in comparisons.groupby(["first", "second"])
    }
    pairs = [pair for pair in pairs if frozenset(pair) in tests]
    points = []
    if len(pairs) > MAX_PAIRS_TOLD:
        smallest_p = {pair: tests[frozenset(pair)].min() for pair in pairs}
        clear_pairs = sorted((pair for pair in pairs if smallest_p[pair] < ALPHA), key=smallest_p.__getitem__)
        points.append(_count_of_pairs(len(pairs), len(clear_pairs), pd.Series(smallest_p).count()))
        pairs = clear_pairs[:MAX_PAIRS_TOLD]
    for reference, other in pairs:
        p_holm = tests[frozenset((reference, other))]
        clear = []
        for outcome in specification.outcomes:
            if p_holm.get(outcome.column, math.nan) < ALPHA:
                own, base = estimates[outcome.column, other], estimates[outcome.column, reference]
                unphrased = f"scored {'higher' if own > base else 'lower'} on “{outcome.label}”"
                change = either(outcome.change, second=own > base) or unphrased
                clear.append(f"{change} ({shown(own, outcome)} against {shown(base, outcome)})")
        if p_holm.isna().all():
            verdict = TOO_FEW
        elif clear:
            verdict = f"people {listed(clear)}."
        else:
            verdict = NOT_CLEAR
        against = baseline_phrase if baseline_phrase and reference == baseline else f"“{labels[reference]}”"
        lead = f"{capitalised(labels[other])}, compared with {against}"
        if specification.plan and specification.plan.compares(reference, other):
            lead += ", on the other measures"
        points.append(Point(verdict, f"{lead}:"))
    return points


def _count_of_pairs(pairs: int, clear: int, tested: int) -> Point:
    detail = f"{tested:,} could be tested, and {clear or 'none'} of those showed a clear difference."
    if clear > MAX_PAIRS_TOLD:
        detail += f" The {MAX_PAIRS_TOLD} clearest follow, and the tables have all."
    return Point(detail, f"Of {counted(pairs, 'pair')} of conditions,")
