"""An outcome's results in words: the answer, and the methods."""

import math
from typing import Any

from explainee import __version__
from explainee.comparison.verdict_blocks import METHOD, MOST_PAIRS_TOLD, decimals_for, interval_text
from explainee.outcomes.results import OutcomeResults
from explainee.report.content import Point, Text
from explainee.stats.findings import Finding, Size, Value
from explainee.stats.significance import ALPHA
from explainee.wording import capitalised, counted, listed, number, p_text

EXPLORATORY = (
    "This analysis is exploratory: its columns were chosen after the answers came in, and its p-values do "
    "not allow for other analyses that were tried."
)
UNTESTABLE = (
    "too few participants or items differ in it, it repeats another column, or no answers vary with it"
)
COURSES = {
    "rises": "rises with",
    "falls": "falls with",
    "peak": "peaks at a middle value of",
    "trough": "dips at a middle value of",
}
MODELS = {"binary": "logistic", "ordinal": "cumulative logit", "continuous": "Gaussian"}


def quoted(text: str) -> str:
    return f"“{text}”"


def measure(fit: OutcomeResults) -> str:
    """What conditions.csv estimates."""
    name, reading = fit.specification.outcomes[0].label, fit.answers.outcome
    return f"share of {quoted(reading.counted)} in {name}" if _is_share(fit) else f"mean of {name}"


def answer(fit: OutcomeResults) -> list[Text | Point]:
    """The headline speaks of one family of tests only, so that Holm's adjustment covers it."""
    opening: list[Text | Point] = [Text(EXPLORATORY, "warning")] if fit.exploratory else []
    if fit.frame.conditions:
        return [Text(_conditions_headline(fit), "headline"), *opening, *_conditions(fit), *_covariates(fit)]
    (level,) = fit.conditions.itertuples()
    overall = f"The {measure(fit)} is {_level(fit, level)}."
    if not fit.findings:
        return [Text(overall, "headline"), *opening]
    return [Text(_covariates_headline(fit), "headline"), *opening, *_covariates(fit), Point(overall)]


def methods(fit: OutcomeResults) -> str:
    specification, frame = fit.specification, fit.frame
    sample = counted(fit.n_participants, "participant")
    if fit.n_items:
        sample += f" on {counted(fit.n_items, 'item')}"
    sentences = [
        f"We analysed {counted(fit.n_used, 'answer')} by {sample} with Explainee {__version__}.",
        f"The outcome {specification.outcomes[0].label} was {fit.family} ({fit.answers.outcome.meaning}).",
    ]
    if frame.conditions:
        sentences.append(f"We compared every two {_conditions_named(fit)}.")
    if fit.findings:
        names = listed(specification.label(finding.covariate) for finding in fit.findings)
        sentences.append(f"We tested {names}, each allowing for the rest of the model.")
    sentences.append(METHOD)
    if frame.conditions and fit.findings:
        sentences.append("The comparisons are one family for that adjustment, and the covariates another.")
    engine = "R's mgcv" if fit.engine == "mgcv" else "Explainee's built-in engine"
    terms = f"the terms {listed(term.label for term in frame.terms)}" if frame.terms else "only an intercept"
    sentences.append(f"We also fitted a {MODELS[fit.family]} additive mixed model with {terms}, by {engine}.")
    return " ".join([*sentences, EXPLORATORY] if fit.exploratory else sentences)


def _conditions_named(fit: OutcomeResults) -> str:
    header = fit.specification.condition.column
    return "conditions" if header.casefold().endswith("condition") else f"conditions of {quoted(header)}"


def _conditions_headline(fit: OutcomeResults) -> str:
    outcome, p_values = fit.specification.outcomes[0].label, fit.comparisons["p_holm"]
    conditions = f"the {_conditions_named(fit)}"
    if (p_values < ALPHA).any():
        return f"{outcome} differs between {conditions}."
    if p_values.isna().all():
        return f"These answers cannot tell whether {outcome} differs between {conditions}."
    return f"No firm difference in {outcome} was found between {conditions}."


def _covariates_headline(fit: OutcomeResults) -> str:
    outcome = fit.specification.outcomes[0].label
    if firm := [finding for finding in fit.findings if finding.firm]:
        return f"{outcome} varies with {_names(fit, firm)}."
    if tested := [finding for finding in fit.findings if math.isfinite(finding.p_value)]:
        return f"No firm link was found between {outcome} and {_names(fit, tested, 'or')}."
    return f"These answers cannot tell whether {outcome} varies with {_names(fit, fit.findings, 'or')}."


def _conditions(fit: OutcomeResults) -> list[Point]:
    levels = fit.conditions.dropna(subset="estimate").sort_values("estimate", ascending=False)
    points = []
    if len(levels):
        told = levels if len(levels) <= MOST_PAIRS_TOLD else levels.iloc[[0, -1]]
        figures = [f"{_level(fit, row)} for {quoted(row.condition)}" for row in told.itertuples()]
        span = f"is {listed(figures)}" if told is levels else f"ranges from {figures[1]} to {figures[0]}"
        allowing = ", allowing for the covariates" if fit.findings else ""
        points.append(Point(f"The {measure(fit)} {span}{allowing}."))
    pairs = fit.comparisons
    firm = pairs[pairs["p_holm"] < ALPHA].sort_values("p_holm")
    for row in firm.head(MOST_PAIRS_TOLD).itertuples():
        higher, lower, size = row.b, row.a, Size(row.difference, row.lower, row.upper)
        if row.difference < 0:
            higher, lower, size = row.a, row.b, Size(-row.difference, -row.upper, -row.lower)
        lead = f"{quoted(higher)} is above {quoted(lower)}"
        points.append(Point(f"by {_size(fit, size, row.p_holm)}.", lead))
    untested = pairs["p_holm"].isna().sum()
    if len(firm) > MOST_PAIRS_TOLD:
        points.append(
            Point(f"The table has {counted(len(firm) - MOST_PAIRS_TOLD, 'further firm difference')}.")
        )
    if len(firm) + untested < len(pairs):
        other = "other " if len(firm) else ""
        points.append(
            Point(f"No {other}difference is firm. The intervals show how large one could still be.")
        )
    if untested:
        points.append(Point(f"{counted(untested, 'pair')} of conditions could not be tested: {UNTESTABLE}."))
    return points


def _covariates(fit: OutcomeResults) -> list[Point]:
    firm = sorted((each for each in fit.findings if each.firm), key=lambda each: each.p_holm)
    points = [_firm_finding(fit, finding) for finding in firm]
    if hints := [each for each in fit.findings if each.significant and not each.firm]:
        detail = f"p is below {ALPHA} only before Holm's adjustment, so this may be chance."
        points.append(Point(f"Not firm: {_names(fit, hints)}. {detail}"))
    if nothing := [each for each in fit.findings if each.p_value >= ALPHA]:
        points.append(
            Point(f"No effect was found of {_names(fit, nothing, 'or')}. A small one may still exist.")
        )
    for finding in fit.findings:
        if math.isnan(finding.p_value):
            points.append(Point(f"{capitalised(_names(fit, [finding]))} could not be tested: {UNTESTABLE}."))
    return points


def _firm_finding(fit: OutcomeResults, finding: Finding) -> Point:
    """A direction is claimed only where the size's interval bears it out."""
    has_direction = finding.size.lower > 0
    course = COURSES.get(finding.shape, "varies with") if has_direction else "varies with"
    between = f"{_value(finding.highest)} than at {_value(finding.lowest)}"
    detail = f"The {measure(fit)} is higher at {between} by {_size(fit, finding.size, finding.p_holm)}."
    if not has_direction:
        detail += " The test weighs all of its values, and these two alone do not differ clearly."
    return Point(detail, f"{fit.specification.outcomes[0].label} {course} {_names(fit, [finding])}.")


def _is_share(fit: OutcomeResults) -> bool:
    return fit.answers.outcome.family == "binary"


def _names(fit: OutcomeResults, findings: list[Finding], conjunction: str = "and") -> str:
    return listed((fit.specification.label(finding.covariate) for finding in findings), conjunction)


def _value(value: Value) -> str:
    return quoted(value) if isinstance(value, str) else f"{value:,.6g}".replace("-", "−")


def _level(fit: OutcomeResults, row: Any) -> str:
    """`row` is one of conditions.csv."""
    if _is_share(fit):
        return f"{row.estimate:.0%} (95% interval {interval_text(100 * row.lower, 100 * row.upper, 0)})"
    decimals = max(decimals_for(row.estimate), decimals_for(10 * (row.upper - row.lower)))
    return f"{number(row.estimate, decimals)} (95% interval {interval_text(row.lower, row.upper, decimals)})"


def _size(fit: OutcomeResults, size: Size, p_holm: float) -> str:
    factor, unit = (100, " percentage points") if _is_share(fit) else (1, "")
    decimals = 1 if _is_share(fit) else decimals_for(size.points)
    interval = interval_text(factor * size.lower, factor * size.upper, decimals)
    p_value = p_text(p_holm) if p_text(p_holm).startswith("<") else f"= {p_text(p_holm)}"
    return f"{number(factor * size.points, decimals)}{unit} (95% interval {interval}; Holm's p {p_value})"
