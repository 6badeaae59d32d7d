"""Tables, charts and sentences on covariates and on the mixed model, for any outcome and for word ratings."""

import math
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from explainee.analysis.figures import Numbers, interval_chart
from explainee.analysis.model_fit import ModelFit
from explainee.report.canvas import ACCENT, MUTED, SIGNAL, Chart, new_chart
from explainee.report.content import Cell, Grid, Row
from explainee.stats.findings import Finding
from explainee.stats.people import net_of_noise
from explainee.stats.regression import ALPHA, Estimates
from explainee.stats.specification import Specification
from explainee.wording import capitalised, counted, number, p_text, short_pair

STRONGEST_SHARE = 0.1
SCALES = {"binary": "log odds", "ordinal": "latent scale", "continuous": "outcome's scale"}
WHY_TERMS_DIFFER = (
    "These are the model's own tests, which were asked for. The model allows for few of the ways in which "
    "people differ, so its p-values and intervals are too small for a claim about people at large. Report "
    "the tests of the conditions and covariates instead."
)
WITHOUT_TESTS = (
    "The model describes these very people. Its own tests are left out, because their p-values are too small "
    "for a claim about people at large."
)


def subject(specification: Specification, finding: Finding) -> str:
    where = f", {specification.condition_label(finding.condition)}" if finding.condition else ""
    return capitalised(specification.label(finding.covariate)) + where


def not_significant(model: ModelFit, findings: list[Finding], noun: str) -> list[str]:
    """Return sentences on those of the findings that are not significant, or that could not be tested."""
    item = model.specification.item.label
    groups = [
        (
            [each for each in findings if each.p_value < ALPHA and not each.is_significant],
            "and",
            "These are significant only before Holm's adjustment, and may be chance: {}.",
        ),
        (
            [each for each in findings if each.p_value >= ALPHA and not each.partners],
            "or",
            f"No {noun} of {{}} was found. A small one may still exist.",
        ),
        (
            [each for each in findings if each.partners and not each.is_significant],
            "and",
            "These matter only in an interaction: {}.",
        ),
        (
            [each for each in findings if math.isnan(each.p_value)],
            "and",
            f"Not tested, because too few participants or {item}s bear on it, or it repeats another column: "
            "{}.",
        ),
    ]
    return [text.format(model.names(found, conjunction)) for found, conjunction, text in groups if found]


def verdict_grid(model: ModelFit, unit: str) -> Grid:
    """Return the table of the covariates' sizes and tests. `unit` heads the column of sizes."""
    findings, rows = model.findings, []
    numbers = Numbers.for_values([each.size.points for each in findings])
    order = list(dict.fromkeys(finding.covariate for finding in findings))
    for finding in sorted(findings, key=lambda finding: order.index(finding.covariate)):
        ends = short_pair(finding.highest, finding.lowest)
        size = finding.size
        cells = [subject(model.specification, finding), " vs ".join(ends), numbers.bare(size.points)]
        cells += [
            numbers.span(size.lower, size.upper, signed=False),
            p_text(finding.p_value),
            p_text(finding.p_holm),
        ]
        rows.append(Row(cells, strong=finding.is_significant))
    caption = (
        "Effects of the covariates, with participants and items as the sample. Bold rows are significant"
    )
    return Grid(
        "effect-sizes", caption, ["Covariate", "Compared", unit, "95% CI", "p", "Holm's p"], "llrrrr", rows
    )


def size_chart(model: ModelFit, findings: list[Finding], unit: str) -> Chart | None:
    findings = sorted(
        (each for each in findings if math.isfinite(each.size.lower)), key=lambda each: -each.size.points
    )
    if not findings:
        return None
    table = pd.DataFrame([vars(each.size) for each in findings]).rename(columns={"points": "estimate"})
    names = [model.specification.label(each.covariate) for each in findings]
    colours = [ACCENT if each.is_significant else MUTED for each in findings]
    caption = (
        "Each covariate's effect across its usual range, with 95% confidence intervals. Blue is significant."
    )
    chart, axes = interval_chart("sizes", caption, unit, names, table, colours)
    axes.axvline(0, color=MUTED, linewidth=0.8)
    return chart


def term_grid(
    model: ModelFit,
    name: str,
    caption: str,
    kinds: Collection[str] = (),
    stability: Callable[[str], str] | None = None,
) -> Grid:
    """Return the table of the model's terms of these kinds, or of all. Their tests come only on request."""
    rows, has_tests = [], model.options.model_tests
    for term, row in zip(model.frame.terms, model.terms.itertuples(), strict=True):
        cells: list[str | Cell] = [
            row.term.replace(f":{term.by}", ": ") if term.by else row.term,
            number(row.edf, 3),
        ]
        if has_tests:
            reference_df = model.estimate.terms[row.term].reference_df
            cells += [
                number(reference_df, 0),
                number(row.statistic),
                p_text(row.p_value, 4),
                p_text(row.p_holm, 4),
            ]
        if stability:
            cells.append(Cell(stability(row.term), marked=stability(row.term) == "fragile"))
        if term.kind in kinds or not kinds:
            rows.append(Row(cells, strong=has_tests and row.p_value < ALPHA))
    figures = ["edf", *(["Ref. df", "F", "p", "Holm's p"] if has_tests else [])]
    last = ["Stability"] if stability else []
    caption += " (the model's own tests, which hold only for these people)" * has_tests
    return Grid(name, caption, ["Term", *figures, *last], "l" + "r" * len(figures) + "l" * len(last), rows)


def coefficient_grid(model: ModelFit) -> Grid:
    names, references, has_tests = ["(Intercept)"], [], model.options.model_tests
    for term in model.frame.terms:
        if term.kind == "factor":
            reference, *others = model.frame.levels(term.label)
            names += [f"{term.label}: {level}" for level in others]
            references.append(f"{term.label} = {reference}")
        elif term.parametric:
            names.append(term.label)
    rows = []
    for name, row in zip(names, model.coefficients.itertuples(), strict=True):
        numbers = Numbers(max(2, Numbers.for_values([row.estimate]).decimals))
        cells = [name, numbers.difference(row.estimate)]
        if has_tests:
            cells += [numbers.bare(row.std_error), numbers.span(row.lower, row.upper), p_text(row.p_value, 4)]
        rows.append(Row(cells))
    caption = (
        f"Coefficients ({SCALES[model.frame.family]})"
        + f", relative to {', '.join(references)}" * bool(references)
    )
    caption += " (the model's own tests, which hold only for these people)" * has_tests
    header = ["Coefficient", "Estimate", *(["SE", "95% CI", "p"] if has_tests else [])]
    return Grid("coefficients", caption, header, "l" + "r" * (len(header) - 1), rows)


def people_sentences(sizes: Estimates, noun: str) -> str:
    """`sizes` has each person's effect, in the direction in which the average one is positive."""
    values, margins = sizes.values, sizes.margins()
    with_it, against_it = (values > margins).sum(), (values < -margins).sum()
    count = math.ceil(STRONGEST_SHARE * len(values))
    mean, rest = values.mean(), np.sort(net_of_noise(sizes))[:-count].mean()
    carriers = "A few carry most of it" if rest < mean / 2 else "It does not rest on a few"
    strongest = "strongest" if count == 1 else f"{count} strongest"
    return (
        f"Of {counted(len(values), noun)}, {(values > 0).sum()} lean this way. Taken alone, "
        f"{with_it or 'none'} clearly {'shows' if with_it < 2 else 'show'} it and {against_it or 'none'} the "
        f"opposite. {carriers}: without the {strongest}, it is about {Numbers.for_values([mean]).bare(rest)}."
    )


def people_chart(name: str, caption: str, sizes: Estimates, noun: str, unit: str) -> Chart:
    order = np.argsort(sizes.values)
    values, margins = sizes.values[order], sizes.margins()[order]
    chart, axes = new_chart(name, caption, f"Each {noun}, from the least to the most", unit)
    places = 1 + np.arange(len(values))
    axes.vlines(places, values - margins, values + margins, color=ACCENT, alpha=0.3, linewidth=1)
    axes.plot(places, values, "o", color=ACCENT, ms=2.5)
    axes.axhline(0, color=MUTED, linewidth=0.6, zorder=0)
    axes.axhline(values.mean(), color=SIGNAL, linewidth=1, linestyle="--")
    axes.set_xticks([])
    return chart
