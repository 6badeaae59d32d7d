"""A report's tables, charts and sentences on verdicts, conditions and tracking."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from explainee.report.canvas import ACCENT, HEIGHT, Chart, label, new_chart
from explainee.report.content import Grid, Row
from explainee.stats.findings import Finding, Size
from explainee.stats.significance import ALPHA
from explainee.stats.specification import Specification
from explainee.stats.tracking import Tracking
from explainee.wording import capitalised, listed, number, p_text, short_number

Namer = Callable[[str], str]
"""From a condition's key to its label."""

METHOD = (
    "Verdicts, sizes and comparisons of conditions come from least squares on the outcome's own scale, in "
    "which each numeric covariate has a broken line with knots spread evenly through its values. Standard "
    "errors are jackknifed over participants and over items, and t has one degree of freedom fewer than the "
    "effective number of either, whichever is less. A result is called firm where its p-value stays below "
    f"{ALPHA} after Holm's adjustment."
)
WHY_TERMS_DIFFER = (
    "The verdicts ask whether an effect holds for people at large, who differ in it. The model's terms "
    "allow for fewer such differences, so their p-values are often smaller, and hold only for these people."
)
TRACKING = "Tracking is the participants' mean Spearman correlation of their ratings with the scores."
MOST_PAIRS_TOLD = 6


def interval_text(lower: float, upper: float, decimals: int = 2) -> str:
    return f"{number(lower, decimals)} to {number(upper, decimals)}" if math.isfinite(lower) else "unknown"


def decimals_for(*values: float) -> int:
    """Two, unless the largest value is far from 1."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=1) or 1
    return 2 if 0.1 <= largest < 10 else max(0, 2 - math.floor(math.log10(largest)))


def subject(specification: Specification, finding: Finding) -> str:
    where = f", {specification.condition_label(finding.condition)}" if finding.condition else ""
    return capitalised(specification.label(finding.covariate)) + where


def verdict_grid(specification: Specification, findings: list[Finding], unit: str) -> Grid:
    """`unit` heads the column of sizes."""
    decimals = decimals_for(*(finding.size.points for finding in findings))
    order = list(dict.fromkeys(finding.covariate for finding in findings))
    rows = []
    for finding in sorted(findings, key=lambda finding: order.index(finding.covariate)):
        ends = [
            end if isinstance(end, str) else short_number(end) for end in (finding.highest, finding.lowest)
        ]
        cells = [subject(specification, finding), " vs ".join(ends), *_size_cells(finding.size, decimals)]
        rows.append(Row([*cells, p_text(finding.p_value), p_text(finding.p_holm)], strong=finding.firm))
    caption = "Verdicts and effect sizes, with participants and items as the sample. Bold rows are firm."
    header = ["Covariate", "Compared", unit, "95% interval", "p", "p (Holm)"]
    return Grid("effect-sizes", caption, header, "llrrrr", rows)


def level_grid(name: str, caption: str, levels: pd.DataFrame, named: Namer) -> Grid:
    """`levels` has the columns of conditions.csv."""
    decimals = decimals_for(*levels["estimate"])
    rows = [
        Row(
            [
                capitalised(named(row.condition)),
                *_size_cells(Size(row.estimate, row.lower, row.upper), decimals),
            ]
        )
        for row in levels.itertuples()
    ]
    return Grid(name, caption, ["Condition", "Estimate", "95% interval"], "lrr", rows)


def pair_grid(name: str, caption: str, pairs: pd.DataFrame, named: Namer) -> Grid:
    """`pairs` has the columns of comparisons.csv."""
    decimals = decimals_for(*pairs["difference"])
    rows = []
    for row in pairs.itertuples():
        cells = [
            f"{named(row.b)} − {named(row.a)}",
            *_size_cells(Size(row.difference, row.lower, row.upper), decimals),
        ]
        rows.append(Row([*cells, p_text(row.p_value), p_text(row.p_holm)], strong=row.p_holm < ALPHA))
    return Grid(name, caption, ["Pair", "Difference", "95% interval", "p", "p (Holm)"], "lrrrr", rows)


def level_chart(name: str, caption: str, axis: str, levels: pd.DataFrame, named: Namer) -> Chart:
    names = [label(capitalised(named(key))) for key in levels["condition"]]
    left = min(0.06 + 0.019 * max(map(len, names)), 0.6)
    chart, axes = new_chart(
        name, caption, axis, "", height=max(HEIGHT / 2, 0.8 + 0.3 * len(names)), left=left
    )
    places = -np.arange(len(names))
    axes.hlines(places, levels["lower"], levels["upper"], color=ACCENT)
    axes.plot(levels["estimate"], places, "o", color=ACCENT, ms=4)
    axes.set_yticks(places, names)
    axes.set_ylim(places[-1] - 0.6, 0.6)
    return chart


def tracking_sentences(tracking: Tracking, named: Namer) -> list[str]:
    levels = tracking.table.dropna(subset="estimate").sort_values("estimate", ascending=False)
    figures = [
        number(row.estimate)
        + (f" for “{named(row.condition)}”" if len(tracking.keys) > 1 else "")
        + f" (95% interval {interval_text(row.lower, row.upper)})"
        for row in levels.itertuples()
    ]
    if not figures:
        return ["Nobody rated enough words to tell how well they read the scores."]
    sentences = [f"The ratings follow the scores with a mean rank correlation of {listed(figures)}."]
    pairs = tracking.comparisons
    firm = pairs[pairs["p_holm"] < ALPHA].sort_values("p_holm")
    for row in firm.head(MOST_PAIRS_TOLD).itertuples():
        better, worse = (row.b, row.a) if row.difference > 0 else (row.a, row.b)
        sentences.append(f"People read “{named(better)}” better than “{named(worse)}”.")
    if len(firm) > MOST_PAIRS_TOLD:
        sentences.append("The table has further firm differences.")
    elif len(firm) < len(pairs):
        sentences.append(f"No {'other ' if len(firm) else ''}difference between the displays is firm.")
    return sentences


def tracking_blocks(tracking: Tracking, named: Namer) -> list[Chart | Grid]:
    """For one condition, the sentence says it all."""
    if len(tracking.keys) == 1:
        return []
    return [
        level_chart("tracking", f"{TRACKING} Lines are 95% intervals.", "Tracking", tracking.table, named),
        pair_grid("tracking", "Differences in tracking", tracking.comparisons, named),
    ]


def _size_cells(size: Size, decimals: int) -> list[str]:
    points = number(size.points, decimals) if math.isfinite(size.points) else "–"
    return [points, interval_text(size.lower, size.upper, decimals)]
