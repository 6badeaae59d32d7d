"""The report's tables as text, which the page and the LaTeX files both print."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from explainee.gamm.columns import DISPLAY, ORDER, PLAIN_NAMES, display_name
from explainee.gamm.findings import Finding
from explainee.gamm.report.phrases import counted, interval, number, sentence_case, short_number
from explainee.gamm.tables import ALPHA, p_text

if TYPE_CHECKING:
    from explainee.gamm.result import Fit

_TERM_GROUPS = {
    "parametric-terms": ("Parametric terms", ("factor", "linear")),
    "smooth-terms": ("Smooth terms", ("smooth",)),
    "interactions": ("Pairwise interactions", ("interaction",)),
    "random-effects": ("Random effects", ("random",)),
}


@dataclass(frozen=True)
class Grid:
    caption: str
    header: list[str]
    alignment: str
    """l or r for each column."""
    rows: list[list[str]]
    strong: frozenset[int] = frozenset()
    """The rows that are significant before adjustment."""


def all_grids(fit: "Fit") -> dict[str, Grid]:
    grids = {
        "exclusions": _exclusions(fit),
        "effect-sizes": _sizes(fit),
        "displays": _displays(fit),
        **{name: _terms(fit, *group) for name, group in _TERM_GROUPS.items()},
        "coefficients": _coefficients(fit),
        "cut-points": _cut_points(fit),
        "excluded-participants": _sensitivity(fit),
    }
    return {name: grid for name, grid in grids.items() if grid.rows}


def _significant(p_values: list[float]) -> frozenset[int]:
    return frozenset(row for row, p_value in enumerate(p_values) if p_value < ALPHA)


def _subject(finding: Finding) -> str:
    where = f", {display_name(finding.display)}" if finding.display else ""
    return sentence_case(PLAIN_NAMES[finding.covariate]) + where


def _compared(finding: Finding) -> str:
    if finding.shape == "flat":
        return "flat"
    values = (finding.highest, finding.lowest)
    return " vs ".join(value if isinstance(value, str) else short_number(value) for value in values)


def _exclusions(fit: "Fit") -> Grid:
    rows = [["In the file", f"{len(fit.ratings.table):,}"]]
    for exclusion in fit.exclusions:
        people = f" ({counted(exclusion.participants, 'participant')})" if exclusion.participants else ""
        rows.append([exclusion.rule + people, f"−{exclusion.ratings:,}" if exclusion.ratings else "0"])
    rows.append(["Used in the model", f"{fit.n_used:,}"])
    return Grid("Exclusions, in the order in which they were applied", ["Rule", "Ratings"], "lr", rows)


def _sizes(fit: "Fit") -> Grid:
    findings = [finding for finding in fit.findings if finding.covariate != ORDER]
    findings.sort(key=lambda finding: fit.effects.covariates.index(finding.covariate))
    rows = [
        [
            _subject(finding),
            _compared(finding),
            number(finding.size.points),
            "–" if finding.shape == "flat" else interval(finding.size),
            p_text(finding.p_value),
        ]
        for finding in findings
    ]
    return Grid(
        "Effect sizes in rating points, between the usual values that are rated highest and lowest",
        ["Covariate", "Compared", "Points", "95% interval", "p of the term"],
        "llrrr",
        rows,
        _significant([finding.p_value for finding in findings]),
    )


def _displays(fit: "Fit") -> Grid:
    def size(finding: Finding) -> str:
        return number(finding.size.points) if finding.significant else "none found"

    rows: dict[str, list[str]] = {}
    for comparison in fit.comparisons:
        if comparison.is_bias:
            name, other = sentence_case(PLAIN_NAMES[comparison.other.covariate]), comparison.other
            cell = "none found" if comparison.outcome == "absent" else comparison.outcome
            row = rows.setdefault(name, [name, size(comparison.reference)])
            row.append(f"{size(other)}, {cell}" if other.significant else cell)
    header = ["Bias", *(sentence_case(display_name(display)) for display in fit.specification.displays)]
    return Grid("Each bias in each display, in rating points", header, "l" * len(header), list(rows.values()))


def _terms(fit: "Fit", caption: str, kinds: tuple[str, ...]) -> Grid:
    parametric = "factor" in kinds
    chosen = fit.terms[[term.kind in kinds for term in fit.specification.terms]]
    rows = [
        [
            row.term.replace(f":{DISPLAY}", ": "),
            *([] if parametric else [number(row.edf, 3)]),
            number(fit.estimate.terms[row.term].reference_df, 0),
            number(row.statistic),
            p_text(row.p_value),
            p_text(row.p_holm),
            *filter(None, [fit.checks.verdict(row.term)]),
        ]
        for row in chosen.itertuples()
    ]
    figures = [*(["df"] if parametric else ["edf", "Ref. df"]), "F", "p", "p (Holm)"]
    verdict = ["Verdict"] if fit.checks.stability else []
    alignment = "l" + "r" * len(figures) + "l" * len(verdict)
    return Grid(caption, ["Term", *figures, *verdict], alignment, rows, _significant(list(chosen["p_value"])))


def _coefficients(fit: "Fit") -> Grid:
    factors = [term.label for term in fit.specification.terms if term.kind == "factor"]
    references = ", ".join(f"{name} = {fit.specification.levels(name)[0]}" for name in factors)
    table, rows = fit.coefficients.sort_values("term"), []
    for row in table.itertuples():
        factor = next((name for name in factors if row.term.startswith(name)), None)
        rows.append(
            [
                f"{factor}: {row.term.removeprefix(factor)}" if factor else row.term,
                number(row.estimate, signed=True),
                number(row.std_error),
                f"{number(row.lower)} to {number(row.upper)}",
                p_text(row.p_value),
            ]
        )
    return Grid(
        "Coefficients on the latent scale" + (f", relative to {references}" if factors else ""),
        ["Coefficient", "Estimate", "SE", "95% interval", "p"],
        "lrrrr",
        rows,
        _significant(list(table["p_value"])),
    )


def _cut_points(fit: "Fit") -> Grid:
    scale = fit.specification.scale_points
    header = ["Between ratings", *(f"{low} and {high}" for low, high in pairwise(scale))]
    row = ["Latent value", *map(number, fit.cut_points)]
    return Grid("Cut points", header, "l" + "r" * len(fit.cut_points), [row])


def _sensitivity(fit: "Fit") -> Grid:
    rows = [
        [
            _subject(without),
            number(without.size.points),
            p_text(without.p_value),
            number(everyone.size.points),
            p_text(everyone.p_value),
            "same" if without.significant == everyone.significant else "changes",
        ]
        for without, everyone in (fit.checks.sensitivity.pairs if fit.checks.sensitivity else [])
    ]
    return Grid(
        "Results without and with the excluded participants, both by the built-in engine",
        ["Covariate", "Points without", "p without", "Points with", "p with", "Verdict"],
        "lrrrrl",
        rows,
    )
