"""The report's tables."""

from itertools import pairwise

from explainee.comparison.verdict_blocks import subject, verdict_grid
from explainee.perception.results import Results
from explainee.report.content import Cell, Grid, Row
from explainee.stats.checks import Sensitivity
from explainee.stats.significance import ALPHA
from explainee.wording import capitalised, counted, number, p_text


def exclusions(fit: Results) -> Grid:
    rows = [Row(["In the file", f"{len(fit.ratings.table):,}"])]
    for exclusion in fit.exclusions:
        people = f" ({counted(exclusion.participants, 'participant')})" if exclusion.participants else ""
        rows.append(Row([exclusion.rule + people, f"−{exclusion.ratings:,}" if exclusion.ratings else "0"]))
    rows.append(Row(["Used in the model", f"{fit.n_used:,}"]))
    caption = "Exclusions, in the order in which they were applied"
    return Grid("exclusions", caption, ["Rule", "Ratings"], "lr", rows)


def sizes(fit: Results) -> Grid:
    return verdict_grid(fit.specification, fit.findings, "Points")


def interaction_verdicts(fit: Results) -> Grid:
    rows = []
    for test in fit.tests.interactions.sort_values("p_value").itertuples():
        pair = capitalised(" × ".join(map(fit.specification.label, (test.covariate, test.partner))))
        rows.append(Row([pair, p_text(test.p_value), p_text(test.p_holm)], strong=test.p_holm < ALPHA))
    caption = "Verdicts on pairs: does one's effect in rating points depend on the other?"
    return Grid("interaction-verdicts", caption, ["Pair", "p", "p (Holm)"], "lrr", rows)


def displays(fit: Results) -> Grid:
    cells: dict[str, list[str]] = {}
    for comparison in fit.comparisons:
        other = comparison.other
        if other.is_bias:
            name = capitalised(fit.specification.label(other.covariate))
            change = "none found" if comparison.outcome == "absent" else comparison.outcome
            first = number(comparison.reference.size.points) if comparison.reference.firm else "none found"
            has_it = comparison.outcome not in ("absent", "removed", "not detected")
            row = cells.setdefault(name, [name, first])
            row.append(f"{number(other.size.points)}, {change}" if has_it else change)
    header = ["Bias", *(capitalised(fit.specification.condition_label(key)) for key in fit.frame.conditions)]
    rows = [Row(row) for row in cells.values()]
    return Grid("displays", "Each bias in each display, in rating points", header, "l" * len(header), rows)


def terms(fit: Results, name: str, caption: str, *kinds: str) -> Grid:
    parametric = "factor" in kinds
    rows = []
    for term in fit.terms[[term.kind in kinds for term in fit.frame.terms]].itertuples():
        cells: list[str | Cell] = [
            term.term.replace(f":{fit.specification.condition.column}", ": "),
            *([] if parametric else [number(term.edf, 3)]),
            number(fit.estimate.terms[term.term].reference_df, 0),
            number(term.statistic),
            p_text(term.p_value),
            p_text(term.p_holm),
        ]
        if verdict := fit.checks.verdict(term.term):
            cells.append(Cell(verdict, marked=verdict == "fragile"))
        rows.append(Row(cells, strong=term.p_value < ALPHA))
    figures = [*(["df"] if parametric else ["edf", "Ref. df"]), "F", "p", "p (Holm)"]
    verdicts = ["Verdict"] if fit.checks.stability else []
    alignment = "l" + "r" * len(figures) + "l" * len(verdicts)
    return Grid(name, caption, ["Term", *figures, *verdicts], alignment, rows)


def coefficients(fit: Results) -> Grid:
    factors = [term.label for term in fit.frame.terms if term.kind == "factor"]
    references = ", ".join(f"{name} = {fit.frame.levels(name)[0]}" for name in factors)
    rows = []
    for each in fit.coefficients.sort_values("term").itertuples():
        factor = next((name for name in factors if each.term.startswith(name)), None)
        cells = [
            f"{factor}: {each.term.removeprefix(factor)}" if factor else each.term,
            number(each.estimate, signed=True),
            number(each.std_error),
            f"{number(each.lower)} to {number(each.upper)}",
            p_text(each.p_value),
        ]
        rows.append(Row(cells, strong=each.p_value < ALPHA))
    caption = "Coefficients on the latent scale" + (f", relative to {references}" if factors else "")
    return Grid(
        "coefficients", caption, ["Coefficient", "Estimate", "SE", "95% interval", "p"], "lrrrr", rows
    )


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
    header = ["Covariate", "Points without", "p without", "Points with", "p with", "Verdict"]
    return Grid("excluded-participants", caption, header, "lrrrrl", rows)
