"""What biases these readers, in which direction, and by how much: in plain language."""

from explainee.perception.columns import ORDER, SALIENCY
from explainee.perception.report.phrases import amount, direction, display_name, interval
from explainee.perception.results import Results
from explainee.report.content import Point, Text
from explainee.stats.differences import Change, Comparison
from explainee.stats.findings import Finding, size_of
from explainee.stats.significance import ALPHA
from explainee.wording import capitalised, listed, number

_CHANGES: dict[Change, str] = {
    "removed": "Removed the bias from {}.",
    "not detected": "No bias is detected from {}, but the evidence is too weak to call it removed.",
    "remains": "The bias from {} remains.",
    "changed": "The bias from {} remains, in another shape or size.",
    "reversed": "Reversed the bias from {}.",
    "introduced": "Introduced a bias from {}.",
    "appears": "A bias from {} appears, without a clear difference from the {reference}.",
}


def answer(fit: Results) -> list[Text | Point]:
    """The headline, the biases from the largest down, and remarks. All are of the reference display."""
    reference = fit.effects.conditions[0]
    findings = [finding for finding in fit.findings if finding.condition == reference]
    candidates = [finding for finding in findings if finding.is_bias]
    biases = [finding for finding in candidates if finding.significant]
    biases.sort(key=lambda finding: -finding.size.points)
    saliency = next(finding for finding in findings if finding.covariate == SALIENCY)
    unbiased = [finding for finding in candidates if not finding.significant]
    remarks = [_saliency(fit, saliency), *_unbiased(fit, unbiased), *_carry_over(fit)]
    headline = Text(_headline(fit, biases, candidates, reference), "headline")
    return [headline, *(_bias(fit, bias) for bias in biases), *map(Text, remarks)]


def display_changes(fit: Results) -> list[Point]:
    """What each other display does to the reference's biases."""
    return [_display(fit, fit.frame.conditions[0], display) for display in fit.frame.conditions[1:]]


def _names(fit: Results, findings: list[Finding], conjunction: str = "and") -> str:
    return listed((fit.specification.label(finding.covariate) for finding in findings), conjunction)


def _headline(fit: Results, biases: list[Finding], candidates: list[Finding], display: str | None) -> str:
    readers = "these simulated readers" if fit.ratings.simulated else "these readers"
    where = f"with the {display_name(fit.specification, display)}, " if display else ""
    firm = [bias for bias in biases if bias.p_holm < ALPHA]
    weak = [bias for bias in biases if bias not in firm]
    if not candidates:
        return "The model holds saliency alone, so it can show no bias. The notes say why."
    if not firm:
        hint = f" There are weak signs of one from {_names(fit, weak)}." if weak else ""
        return capitalised(f"{where}no clear bias was found in {readers}.{hint}")
    hint = f" There are weaker signs for {_names(fit, weak)}." if weak else ""
    return capitalised(f"{where}{readers} are biased by {_names(fit, firm)}.{hint}")


def _hangs_on_exclusions(fit: Results, finding: Finding) -> bool:
    pairs = fit.checks.sensitivity.pairs if fit.checks.sensitivity else []
    return any(
        without.term == finding.term and finding.significant == without.significant != everyone.significant
        for without, everyone in pairs
    )


def _bias(fit: Results, finding: Finding) -> Point:
    covariate = fit.specification.covariate(finding.covariate)
    detail = amount(covariate, finding)
    if finding.partners:
        detail += f" The size depends on {listed(map(fit.specification.label, finding.partners))}."
    doubts = {
        "not significant after Holm's adjustment": finding.p_holm >= ALPHA,
        "fragile": fit.checks.verdict(finding.term) == "fragile",
        "depends on the exclusions": _hangs_on_exclusions(fit, finding),
    }
    marks = tuple(mark for mark, applies in doubts.items() if applies)
    return Point(detail, direction(covariate, finding), marks)


def _saliency(fit: Results, finding: Finding) -> str:
    size = amount(fit.specification.covariate(SALIENCY), finding)
    if not finding.significant:
        return "Saliency itself has no detectable effect: check that the readers understood the task."
    if finding.shape != "rises":
        return f"Ratings do not rise steadily with saliency, as they should. {size}"
    return f"For scale, saliency itself does what it should. {size}"


def _unbiased(fit: Results, findings: list[Finding]) -> list[str]:
    joint = [finding for finding in findings if finding.partners]
    alone = [finding for finding in findings if not finding.partners]
    fragile = [finding for finding in findings if fit.checks.verdict(finding.term) == "fragile"]
    remarks = []
    if joint:
        remarks.append(f"Significant only in combination with something else: {_names(fit, joint)}.")
    if alone:
        remarks.append(
            f"No bias was detected from {_names(fit, alone, 'or')}. That does not prove there is none."
        )
    if fragile:
        remarks.append(f"An equally good fit does find an effect of {_names(fit, fragile, 'or')}.")
    if hidden := [finding for finding in findings if _hangs_on_exclusions(fit, finding)]:
        remarks.append(f"With the excluded participants, there is an effect of {_names(fit, hidden)}.")
    return remarks


def _display(fit: Results, reference: str, display: str) -> Point:
    reference_name = display_name(fit.specification, reference)
    comparisons = [each for each in fit.comparisons if each.other.condition == display and each.other.is_bias]
    sentences = [
        wording.format(listed(names), reference=reference_name)
        for outcome, wording in _CHANGES.items()
        if (names := [_name_with_doubt(fit, each) for each in comparisons if each.outcome == outcome])
    ]
    levels = fit.effects.levels_of_conditions()
    size = size_of(fit.effects, levels, levels.nearest(display), 0)
    sentences.append(
        f"Overall, ratings differ from the {reference_name} by {number(size.points, signed=True)} "
        f"points (95% interval {interval(size)})."
    )
    return Point(" ".join(sentences), f"{capitalised(fit.specification.condition_label(display))}:")


def _name_with_doubt(fit: Results, comparison: Comparison) -> str:
    both = (comparison.reference, comparison.other)
    doubts = {
        "weak": any(finding.significant and finding.p_holm >= ALPHA for finding in both),
        "fragile": any(fit.checks.verdict(finding.term) == "fragile" for finding in both),
    }
    marks = ", ".join(mark for mark, applies in doubts.items() if applies)
    return fit.specification.label(comparison.other.covariate) + (f" ({marks})" if marks else "")


def _carry_over(fit: Results) -> list[str]:
    found = [finding for finding in fit.findings if finding.covariate == ORDER and finding.significant]
    names = [display_name(fit.specification, str(finding.condition)) for finding in found]
    if not names:
        return []
    return [f"The order in which the displays came changes the ratings given to the {listed(names)}."]
