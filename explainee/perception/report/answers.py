"""What biases these readers, in which direction, and by how much: in plain language."""

import math

from explainee.comparison.people import people_sentences
from explainee.comparison.verdict_blocks import tracking_sentences
from explainee.perception.columns import ORDER, SALIENCY
from explainee.perception.report.phrases import amount, direction, display_name, interval
from explainee.perception.results import Results
from explainee.report.content import Point, Text
from explainee.stats.differences import Change
from explainee.stats.findings import Finding, Size
from explainee.stats.people import each_participants_size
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


def lead(fit: Results) -> list[Text]:
    """How well people read the scores at all, which matters more than any bias."""
    return [Text(" ".join(tracking_sentences(fit.tracking, fit.specification.condition_label)))]


def firm_biases(fit: Results) -> list[Finding]:
    """Of the reference display, from the largest down."""
    biases = [finding for finding in _of_reference(fit) if finding.is_bias and finding.firm]
    return sorted(biases, key=lambda finding: -finding.size.points)


def answer(fit: Results) -> list[Text | Point]:
    """The headline, the biases and remarks. All are of the reference display."""
    findings, biases = _of_reference(fit), firm_biases(fit)
    saliency = next(finding for finding in findings if finding.covariate == SALIENCY)
    if all(math.isnan(finding.p_value) for finding in findings):
        return [Text("There are too few participants to say what holds for people at large.", "headline")]
    others = [finding for finding in findings if finding.is_bias and not finding.firm]
    remarks = [_saliency(fit, saliency), *_not_firm(fit, others), *_carry_over(fit)]
    return [Text(_headline(fit), "headline"), *(_bias(fit, bias) for bias in biases), *map(Text, remarks)]


def display_changes(fit: Results) -> list[Point]:
    """What each other display does to the reference's biases."""
    return [_display(fit, fit.frame.conditions[0], display) for display in fit.frame.conditions[1:]]


def _names(fit: Results, findings: list[Finding], conjunction: str = "and") -> str:
    return listed((fit.specification.label(finding.covariate) for finding in findings), conjunction)


def _of_reference(fit: Results) -> list[Finding]:
    return [finding for finding in fit.findings if finding.condition == fit.tests.conditions[0]]


def _headline(fit: Results) -> str:
    readers = "these simulated readers" if fit.ratings.simulated else "these readers"
    display = fit.tests.conditions[0]
    where = f"with the {display_name(fit.specification, display)}, " if display else ""
    if not any(finding.is_bias for finding in fit.findings):
        return "The model holds saliency alone, so it can show no bias. The notes say why."
    if biases := firm_biases(fit):
        return capitalised(f"{where}{readers} are biased by {_names(fit, biases)}.")
    return capitalised(f"{where}no clear bias was found in {readers}.")


def _hangs_on_exclusions(fit: Results, finding: Finding) -> bool:
    changed = fit.checks.sensitivity.changed if fit.checks.sensitivity else []
    return any((each.covariate, each.condition) == (finding.covariate, finding.condition) for each in changed)


def _bias(fit: Results, finding: Finding) -> Point:
    covariate = fit.specification.covariate(finding.covariate)
    sentences = [amount(covariate, finding)]
    if finding.partners:
        sentences.append(f"The size depends on {listed(map(fit.specification.label, finding.partners))}.")
    if sizes := each_participants_size(fit.tests, finding):
        sentences.append(people_sentences(sizes, "reader"))
    marks = ("depends on the exclusions",) if _hangs_on_exclusions(fit, finding) else ()
    return Point(" ".join(sentences), direction(covariate, finding), marks)


def _saliency(fit: Results, finding: Finding) -> str:
    size = amount(fit.specification.covariate(SALIENCY), finding)
    if not finding.significant:
        return "Saliency itself has no detectable effect: check that the readers understood the task."
    if finding.shape != "rises":
        return f"Ratings do not rise steadily with saliency, as they should. {size}"
    return f"For scale, saliency itself does what it should. {size}"


def _not_firm(fit: Results, findings: list[Finding]) -> list[str]:
    untested = [finding for finding in findings if math.isnan(finding.p_value)]
    weak = [finding for finding in findings if finding.significant]
    joint = [finding for finding in findings if finding.partners]
    absent = [finding for finding in findings if finding not in untested + weak + joint]
    hidden = [finding for finding in findings if _hangs_on_exclusions(fit, finding)]
    remarks = [
        (weak, "and", "Weak signs, which do not survive Holm's adjustment and may be chance: {}."),
        (joint, "and", "Firm only in combination with something else: {}."),
        (absent, "or", "No bias was detected from {}. That does not prove there is none."),
        (untested, "or", "Too few participants or sentences bear on {} for a test."),
        (hidden, "and", "With the excluded participants, there is an effect of {}."),
    ]
    return [text.format(_names(fit, found, conjunction)) for found, conjunction, text in remarks if found]


def _display(fit: Results, reference: str, display: str) -> Point:
    reference_name = display_name(fit.specification, reference)
    comparisons = [each for each in fit.comparisons if each.other.condition == display and each.other.is_bias]
    sentences = [
        wording.format(_names(fit, found), reference=reference_name)
        for outcome, wording in _CHANGES.items()
        if (found := [each.other for each in comparisons if each.outcome == outcome])
    ]
    gap = fit.means.comparisons.set_index(["a", "b"]).loc[reference, display]
    if math.isfinite(gap["difference"]):
        sentences.append(
            f"Overall, ratings differ from the {reference_name} by {number(gap['difference'], signed=True)} "
            f"points (95% interval {interval(Size(*gap[['difference', 'lower', 'upper']]))})."
        )
    return Point(" ".join(sentences), f"{capitalised(fit.specification.condition_label(display))}:")


def _carry_over(fit: Results) -> list[str]:
    found = [finding for finding in fit.findings if finding.covariate == ORDER and finding.firm]
    names = [display_name(fit.specification, str(finding.condition)) for finding in found]
    if not names:
        return []
    return [f"The order in which the displays came changes the ratings given to the {listed(names)}."]
