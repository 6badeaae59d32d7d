"""What biases these readers, in which direction, and by how much: in plain language."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from explainee.gamm.columns import ORDER, PLAIN_NAMES, SALIENCY, display_name
from explainee.gamm.comparison import Comparison, Outcome
from explainee.gamm.findings import Finding, size_of
from explainee.gamm.report.phrases import amount, direction, interval, listed, number, sentence_case
from explainee.gamm.tables import ALPHA

if TYPE_CHECKING:
    from explainee.gamm.result import Fit

_CHANGES: dict[Outcome, str] = {
    "removed": "Removed the bias from {}.",
    "not detected": "No bias is detected from {}, but the evidence is too weak to call it removed.",
    "remains": "The bias from {} remains.",
    "changed": "The bias from {} remains, in another shape or size.",
    "reversed": "Reversed the bias from {}.",
    "introduced": "Introduced a bias from {}.",
    "appears": "A bias from {} appears, without a clear difference from the {reference}.",
}


@dataclass(frozen=True)
class Point:
    lead: str
    detail: str
    marks: tuple[str, ...] = ()
    """Reasons for doubt."""


@dataclass(frozen=True)
class Answer:
    headline: str
    biases: list[Point]
    """The largest first."""
    remarks: list[str]
    displays: list[Point]

    def sentences(self) -> list[str]:
        def text(point: Point) -> str:
            return " ".join([point.lead, point.detail, *(f"[{mark}]" for mark in point.marks)])

        return [self.headline, *map(text, self.biases), *self.remarks, *map(text, self.displays)]


def answer(fit: "Fit") -> Answer:
    """With several displays, the biases are those of the reference, and the others are compared with it."""
    reference, *others = fit.effects.displays
    findings = [finding for finding in fit.findings if finding.display == reference]
    candidates = [finding for finding in findings if finding.is_bias]
    biases = sorted(
        (found for found in candidates if found.significant), key=lambda found: -found.size.points
    )
    saliency = next(finding for finding in findings if finding.covariate == SALIENCY)
    return Answer(
        headline=_headline(fit, biases, candidates, reference),
        biases=[Point(direction(bias), _detail(bias), _marks(fit, bias)) for bias in biases],
        remarks=[
            _saliency(saliency),
            *_unbiased(fit, [found for found in candidates if found not in biases]),
            *_carry_over(fit),
        ],
        displays=[_display(fit, str(reference), str(display)) for display in others],
    )


def _names(findings: list[Finding], conjunction: str = "and") -> str:
    return listed((PLAIN_NAMES[finding.covariate] for finding in findings), conjunction)


def _headline(fit: "Fit", biases: list[Finding], candidates: list[Finding], display: str | None) -> str:
    readers = "these simulated readers" if fit.ratings.simulated else "these readers"
    where = f"with the {display_name(display)}, " if display else ""
    firm = [bias for bias in biases if bias.p_holm < ALPHA]
    weak = [bias for bias in biases if bias not in firm]
    if not candidates:
        return "The model holds saliency alone, so it can show no bias. The notes say why."
    if not firm:
        hint = f" There are weak signs of one from {_names(weak)}." if weak else ""
        return sentence_case(f"{where}no clear bias was found in {readers}.{hint}")
    hint = f" There are weaker signs for {_names(weak)}." if weak else ""
    return sentence_case(f"{where}{readers} are biased by {_names(firm)}.{hint}")


def _detail(finding: Finding) -> str:
    partners = [PLAIN_NAMES[name] for name in finding.partners]
    return amount(finding) + (f" The size depends on {listed(partners)}." if partners else "")


def _hangs_on_exclusions(fit: "Fit", finding: Finding) -> bool:
    pairs = fit.checks.sensitivity.pairs if fit.checks.sensitivity else []
    return any(
        without.term == finding.term and finding.significant == without.significant != everyone.significant
        for without, everyone in pairs
    )


def _marks(fit: "Fit", finding: Finding) -> tuple[str, ...]:
    doubts = {
        "not significant after Holm's adjustment": finding.p_holm >= ALPHA,
        "fragile": fit.checks.verdict(finding.term) == "fragile",
        "depends on the exclusions": _hangs_on_exclusions(fit, finding),
    }
    return tuple(mark for mark, applies in doubts.items() if applies)


def _saliency(finding: Finding) -> str:
    if not finding.significant:
        return "Saliency itself has no detectable effect: check that the readers understood the task."
    if finding.shape != "rises":
        return f"Ratings do not rise steadily with saliency, as they should. {amount(finding)}"
    return f"For scale, saliency itself does what it should. {amount(finding)}"


def _unbiased(fit: "Fit", findings: list[Finding]) -> list[str]:
    joint = [finding for finding in findings if finding.partners]
    alone = [finding for finding in findings if not finding.partners]
    fragile = [finding for finding in findings if fit.checks.verdict(finding.term) == "fragile"]
    remarks = []
    if joint:
        remarks.append(f"Significant only in combination with something else: {_names(joint)}.")
    if alone:
        remarks.append(f"No bias was detected from {_names(alone, 'or')}. That does not prove there is none.")
    if fragile:
        remarks.append(f"An equally good fit does find an effect of {_names(fragile, 'or')}.")
    if hidden := [finding for finding in findings if _hangs_on_exclusions(fit, finding)]:
        remarks.append(f"With the excluded participants, there is an effect of {_names(hidden)}.")
    return remarks


def _display(fit: "Fit", reference: str, display: str) -> Point:
    comparisons = [each for each in fit.comparisons if each.other.display == display and each.is_bias]
    sentences = [
        wording.format(listed(names), reference=display_name(reference))
        for outcome, wording in _CHANGES.items()
        if (names := [_name_with_doubt(fit, each) for each in comparisons if each.outcome == outcome])
    ]
    levels = fit.effects.levels_of_displays()
    size = size_of(fit.effects, levels, levels.nearest(display), 0)
    sentences.append(
        f"Overall, ratings differ from the {display_name(reference)} by {number(size.points, signed=True)} "
        f"points (95% interval {interval(size)})."
    )
    return Point(f"{sentence_case(display_name(display))}:", " ".join(sentences))


def _name_with_doubt(fit: "Fit", comparison: Comparison) -> str:
    both = (comparison.reference, comparison.other)
    doubts = {
        "weak": any(finding.significant and finding.p_holm >= ALPHA for finding in both),
        "fragile": any(fit.checks.verdict(finding.term) == "fragile" for finding in both),
    }
    marks = ", ".join(mark for mark, applies in doubts.items() if applies)
    return PLAIN_NAMES[comparison.other.covariate] + (f" ({marks})" if marks else "")


def _carry_over(fit: "Fit") -> list[str]:
    found = [finding for finding in fit.findings if finding.covariate == ORDER and finding.significant]
    names = [display_name(str(finding.display)) for finding in found]
    return (
        [f"The order in which the displays came changes the ratings given to the {listed(names)}."]
        if names
        else []
    )
