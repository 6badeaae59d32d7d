"""What biases these readers, in which direction, and by how much: in plain language."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from explainee.gamm.columns import PLAIN_NAMES, SALIENCY, display_name
from explainee.gamm.comparison import Outcome
from explainee.gamm.findings import Finding, size_of
from explainee.gamm.report.phrases import amount, direction, interval, listed, number, sentence_case
from explainee.gamm.tables import ALPHA

if TYPE_CHECKING:
    from explainee.gamm.result import Fit

_CHANGES: dict[Outcome, str] = {
    "removed": "Removed the bias from {}.",
    "not detected": "No bias is detected from {}, but no difference from the {reference} is shown either.",
    "remains": "The bias remains from {}.",
    "changed": "The bias remains, in another shape or size, from {}.",
    "introduced": "Introduced a bias from {}.",
    "appears": "A bias appears from {}, though no difference from the {reference} is shown.",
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
    reference, *others = fit.specification.displays or [None]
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


def _marks(fit: "Fit", finding: Finding) -> tuple[str, ...]:
    sensitivity = fit.checks.sensitivity
    doubts = {
        "not significant after Holm's adjustment": finding.p_holm >= ALPHA,
        "fragile": fit.checks.verdict(finding.term) == "fragile",
        "depends on the exclusions": sensitivity and finding.term in [f.term for f in sensitivity.changed],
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
    return remarks


def _display(fit: "Fit", reference: str, display: str) -> Point:
    comparisons = [each for each in fit.comparisons if each.other.display == display and each.is_bias]
    sentences = [
        wording.format(_names(found), reference=display_name(reference))
        for outcome, wording in _CHANGES.items()
        if (found := [each.other for each in comparisons if each.outcome == outcome])
    ]
    levels = fit.effects.levels_of_displays()
    size = size_of(fit.effects, levels, levels.nearest(display), 0)
    sentences.append(
        f"On average, the same word and score is rated {number(size.points, signed=True)} points relative "
        f"to the {display_name(reference)} (95% interval {interval(size)})."
    )
    return Point(f"{sentence_case(display_name(display))}:", " ".join(sentences))
