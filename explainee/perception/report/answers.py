"""What biases these readers, in which direction, and by how much: in plain language."""

import math

from explainee.analysis.model_blocks import not_significant
from explainee.perception.columns import ORDER, SALIENCY
from explainee.perception.report.phrases import amount, direction, display_name
from explainee.perception.results import Results
from explainee.report.content import Point
from explainee.stats.differences import Change
from explainee.stats.findings import Finding
from explainee.stats.regression import ALPHA
from explainee.wording import capitalised, listed

_CHANGES: dict[Change, str] = {
    "removed": "Removed the bias from {}.",
    "not detected": "No bias is detected from {}, but the evidence is too weak to call it removed.",
    "remains": "The bias from {} remains.",
    "changed": "The bias from {} remains, in another shape or size.",
    "reversed": "Reversed the bias from {}.",
    "introduced": "Introduced a bias from {}.",
    "appears": "A bias from {} appears, without a significant difference from the {reference}.",
    "not tested": "Not tested: {}.",
}


def of_reference(fit: Results) -> list[Finding]:
    return [finding for finding in fit.findings if finding.condition == fit.tests.conditions[0]]


def significant_biases(fit: Results) -> list[Finding]:
    """Return those of the reference display, from the largest down."""
    biases = [finding for finding in of_reference(fit) if finding.is_bias and finding.is_significant]
    return sorted(biases, key=lambda finding: -finding.size.points)


def headline(fit: Results) -> str:
    """Return which biases the reference display has."""
    readers = "these simulated readers" if fit.ratings.simulated else "these readers"
    display, biases = fit.tests.conditions[0], [each for each in of_reference(fit) if each.is_bias]
    where = f"with the {display_name(fit.specification, display)}, " if display else ""
    untested = [each for each in biases if math.isnan(each.p_value)]
    if not biases:
        return "The model holds saliency alone, so it can show no bias. The notes say why."
    if untested == biases:
        return "No bias was tested, because there are too few participants or sentences."
    if found := significant_biases(fit):
        return capitalised(f"{where}{readers} are biased by {fit.names(found)}.")
    text = capitalised(f"{where}no significant bias was found in {readers}.")
    return f"{text} Not tested: {fit.names(untested)}." if untested else text


def bias_point(fit: Results, finding: Finding) -> Point:
    covariate = fit.specification.covariate(finding.covariate)
    detail = amount(covariate, finding)
    if finding.partners:
        detail += f" The size depends on {listed(map(fit.specification.label, finding.partners))}."
    marks = ("depends on the exclusions",) if _hangs_on_exclusions(fit, finding) else ()
    return Point(detail, direction(covariate, finding), marks)


def remarks(fit: Results) -> list[Point]:
    """Return what else there is to say of the reference display, and what the others do to its biases."""
    findings = of_reference(fit)
    others = [finding for finding in findings if finding.is_bias and not finding.is_significant]
    texts = [*_saliency(fit, next(each for each in findings if each.covariate == SALIENCY))]
    texts += not_significant(fit, others, "biasing effect")
    if hidden := [finding for finding in others if _hangs_on_exclusions(fit, finding)]:
        texts.append(f"With the excluded participants, there is an effect of {fit.names(hidden)}.")
    carried = [each for each in fit.findings if each.covariate == ORDER and each.is_significant]
    if names := [display_name(fit.specification, str(finding.condition)) for finding in carried]:
        texts.append(
            f"The order in which the displays came changes the ratings given to the {listed(names)}."
        )
    changes = [_display(fit, display) for display in fit.frame.conditions[1:]]
    return [*map(Point, texts), *(point for point in changes if point.detail)]


def _hangs_on_exclusions(fit: Results, finding: Finding) -> bool:
    changed = fit.checks.sensitivity.changed if fit.checks.sensitivity else []
    return any((each.covariate, each.condition) == (finding.covariate, finding.condition) for each in changed)


def _saliency(fit: Results, finding: Finding) -> list[str]:
    size = amount(fit.specification.covariate(SALIENCY), finding)
    if math.isnan(finding.p_value):
        return []
    if finding.p_value >= ALPHA:
        return ["Saliency itself has no detectable effect: check that the readers understood the task."]
    if finding.shape != "rises":
        return [f"Ratings do not rise steadily with saliency, as they should. {size}"]
    return [f"For scale, saliency itself does what it should. {size}"]


def _display(fit: Results, display: str) -> Point:
    reference = display_name(fit.specification, fit.frame.conditions[0])
    comparisons = [each for each in fit.comparisons if each.other.condition == display and each.other.is_bias]
    sentences = [
        wording.format(fit.names(found), reference=reference)
        for outcome, wording in _CHANGES.items()
        if (found := [each.other for each in comparisons if each.outcome == outcome])
    ]
    return Point(" ".join(sentences), f"{capitalised(fit.specification.condition_label(display))}:")
