"""An outcome's report, section by section."""

from collections.abc import Iterator

from explainee.comparison import verdict_blocks
from explainee.comparison.people import people_chart, people_sentences
from explainee.outcomes import sentences
from explainee.outcomes.results import OutcomeResults
from explainee.outcomes.sentences import quoted
from explainee.report.canvas import ACCENT, MUTED, Chart, label, new_chart, styled
from explainee.report.content import Block, Grid, Point, Report, Row, Section, Text
from explainee.stats.effects import Z_95, Effects
from explainee.stats.people import each_participants_size
from explainee.wording import capitalised, counted, number, p_text

MODEL_SCALES = {"binary": "log odds", "ordinal": "latent scale", "continuous": "outcome's scale"}
AXIS_LENGTH = 40


def build_report(fit: OutcomeResults) -> Report:
    facts = f"{counted(fit.n_used, 'answer')} by {counted(fit.n_participants, 'participant')}"
    if fit.n_items:
        facts += f" on {counted(fit.n_items, 'item')}"
    with styled():
        sections = [
            Section("answer", f"What moves {fit.specification.outcomes[0].label}?", sentences.answer(fit)),
            Section("notes", "Notes on this analysis", [Point(note) for note in fit.notes]),
            Section("conditions", "Conditions", _conditions(fit), "Conditions"),
            Section("verdicts", "Covariates", _covariates(fit), "Covariates"),
            Section("people", "How people differ", list(_people(fit)), "People"),
            Section("model", "The mixed model", _model(fit), "Model"),
        ]
    return Report(
        title=f"{fit.title} (exploratory)" if fit.exploratory else fit.title,
        facts=f"{facts} · {fit.family} outcome",
        simulated=fit.answers.simulated,
        sections=sections,
        methods=sentences.methods(fit),
        credit="",
        provenance={"Data": f"{fit.answers.name}, SHA-256 {fit.answers.sha256}", "Engine": fit.engine},
        versions=fit.versions,
    )


def _conditions(fit: OutcomeResults) -> list[Block]:
    if not fit.frame.conditions:
        return []
    measure = sentences.measure(fit)
    caption = f"The {measure} in each condition" + (", at the same covariates" if fit.findings else "")
    axis = label(capitalised(measure), AXIS_LENGTH)
    return [
        verdict_blocks.level_chart(
            "conditions", f"{caption}, with 95% intervals", axis, fit.conditions, quoted
        ),
        verdict_blocks.level_grid("condition-means", caption, fit.conditions, quoted),
        verdict_blocks.pair_grid("comparisons", f"Differences in the {measure}", fit.comparisons, quoted),
    ]


def _covariates(fit: OutcomeResults) -> list[Block]:
    if not fit.findings:
        return []
    return [
        Text(f"Each size is a difference in the {sentences.measure(fit)}.", "aside"),
        verdict_blocks.verdict_grid(fit.specification, fit.findings, "Size"),
    ]


def _people(fit: OutcomeResults) -> Iterator[Block]:
    charts = []
    for place, finding in enumerate(fit.findings, start=1):
        if finding.firm and (sizes := each_participants_size(fit.tests, finding)):
            name = fit.specification.label(finding.covariate)
            yield Point(people_sentences(sizes, "participant"), f"{name}:")
            caption = f"Each participant's own effect of {name}, with 95% intervals. The dashes are the mean."
            charts.append(people_chart(f"people-{place}", caption, sizes, "participant", "Size"))
    yield from charts


def _model(fit: OutcomeResults) -> list[Block]:
    if not fit.frame.terms:
        return []
    return [Text(verdict_blocks.WHY_TERMS_DIFFER, "aside"), *_curves(fit), _terms(fit), _coefficients(fit)]


def _curves(fit: OutcomeResults) -> Iterator[Chart]:
    effects = Effects(fit.frame, fit.estimate)
    smooths = [term.covariates[0] for term in fit.frame.terms if term.kind == "smooth"]
    for place, column in enumerate(smooths, start=1):
        covariate, effect = fit.specification.covariate(column), effects.of(column)
        caption = f"The model's curve for {covariate.label}, with its 95% band"
        unit = f"Effect ({MODEL_SCALES[fit.family]})"
        chart, axes = new_chart(f"effect-{place}", caption, covariate.axis_label, unit)
        margins = Z_95 * effect.errors
        axes.fill_between(
            effect.at, effect.values - margins, effect.values + margins, color=ACCENT, alpha=0.2, lw=0
        )
        axes.plot(effect.at, effect.values, color=ACCENT)
        axes.axhline(0, color=MUTED, linewidth=0.6, zorder=0)
        yield chart


def _terms(fit: OutcomeResults) -> Grid:
    rows = [
        Row([row.term, number(row.edf), number(row.statistic), p_text(row.p_value), p_text(row.p_holm)])
        for row in fit.terms.itertuples()
    ]
    return Grid("terms", "The model's terms", ["Term", "edf", "F", "p", "p (Holm)"], "lrrrr", rows)


def _coefficients(fit: OutcomeResults) -> Grid:
    names, references = ["(Intercept)"], []
    for term in fit.frame.terms:
        if term.kind == "factor":
            reference, *others = fit.frame.levels(term.label)
            names += [f"{term.label}: {level}" for level in others]
            references.append(f"{term.label} = {reference}")
        elif term.parametric:
            names.append(term.label)
    rows = []
    for name, row in zip(names, fit.coefficients.itertuples(), strict=True):
        decimals = max(2, verdict_blocks.decimals_for(row.estimate, row.std_error))
        figures = [number(row.estimate, decimals, signed=True), number(row.std_error, decimals)]
        interval = verdict_blocks.interval_text(row.lower, row.upper, decimals)
        rows.append(Row([name, *figures, interval, p_text(row.p_value)]))
    caption = f"Coefficients ({MODEL_SCALES[fit.family]})"
    if references:
        caption += f", relative to {', '.join(references)}"
    return Grid(
        "coefficients", caption, ["Coefficient", "Estimate", "SE", "95% interval", "p"], "lrrrr", rows
    )
