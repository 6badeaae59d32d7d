"""The report's tables."""

import math
from itertools import pairwise

from explainee.analysis.model_blocks import subject
from explainee.perception.results import Results
from explainee.report.content import Cell, Grid, Row
from explainee.stats.checks import Sensitivity
from explainee.stats.regression import ALPHA
from explainee.wording import capitalised, counted, number, p_text


def exclusions(fit: Results) -> Grid:
    rows = [Row(["In the file", f"{len(fit.ratings.table):,}"])]
    for exclusion in fit.exclusions:
        people = (
            f" ({counted(exclusion.participants, 'participant')} with ratings)"
            if exclusion.participants
            else ""
        )
        rows.append(Row([exclusion.rule + people, f"−{exclusion.ratings:,}" if exclusion.ratings else "0"]))
    rows.append(Row(["Used in the model", f"{len(fit.frame.rows):,}"]))
    caption = "Exclusions, in the order in which they were applied"
    return Grid("exclusions", caption, ["Rule", "Ratings"], "lr", rows)


def interaction_verdicts(fit: Results) -> Grid:
    rows = []
    for test in fit.tests.interactions.sort_values("p_value").itertuples():
        pair = capitalised(" × ".join(map(fit.specification.label, (test.covariate, test.partner))))
        rows.append(Row([pair, p_text(test.p_value), p_text(test.p_holm)], strong=test.p_holm < ALPHA))
    caption = "Tests of pairs: does one's effect in rating points depend on the other?"
    return Grid("interaction-verdicts", caption, ["Pair", "p", "Holm's p"], "lrr", rows)


def displays(fit: Results) -> Grid:
    cells: dict[str, list[str]] = {}
    for comparison in fit.comparisons:
        other = comparison.other
        if other.is_bias:
            name = capitalised(fit.specification.label(other.covariate))
            change = "none found" if comparison.outcome == "absent" else comparison.outcome
            reference = comparison.reference
            first = number(reference.size.points) if reference.is_significant else "none found"
            first = "not tested" if math.isnan(reference.p_value) else first
            has_it = comparison.outcome not in ("absent", "removed", "not detected", "not tested")
            row = cells.setdefault(name, [name, first])
            row.append(f"{number(other.size.points)}, {change}" if has_it else change)
    header = ["Bias", *(capitalised(fit.specification.condition_label(key)) for key in fit.frame.conditions)]
    rows = [Row(row) for row in cells.values()]
    return Grid("displays", "Each bias in each display, in rating points", header, "l" * len(header), rows)


def cut_points(fit: Results) -> Grid:
    header = ["Between ratings", *(f"{low} and {high}" for low, high in pairwise(fit.frame.scale_points))]
    row = Row(["Latent value", *map(number, fit.cut_points)])
    return Grid("cut-points", "Cut points", header, "l" + "r" * len(fit.cut_points), [row])


def excluded_participants(fit: Results, sensitivity: Sensitivity) -> Grid:
    rows = []
    for without, everyone in sensitivity.pairs:
        cells: list[str | Cell] = [subject(fit.specification, without)]
        for finding in (without, everyone):
            cells += [number(finding.size.points), p_text(finding.p_holm)]
        cells.append(Cell("changes", marked=True) if without in sensitivity.changed else "same")
        rows.append(Row(cells))
    caption = "Results without and with the excluded participants, with Holm's p"
    header = ["Covariate", "Points without", "p without", "Points with", "p with", "Result"]
    return Grid("excluded-participants", caption, header, "lrrrrl", rows)
