"""The report from top to bottom: which tables and figures it has, and the text that explains them."""

from explainee.comparison import verdict_blocks
from explainee.comparison.people import people_chart
from explainee.perception.report import check_charts, effect_charts, grids
from explainee.perception.report.answers import answer, display_changes, firm_biases, lead
from explainee.perception.report.phrases import display_name
from explainee.perception.report.prose import engine_name, methods
from explainee.perception.results import Results
from explainee.report.canvas import styled
from explainee.report.content import Block, Point, Report, Section, Text
from explainee.stats.people import each_participants_size
from explainee.wording import counted

CREDIT = (
    "Schuff, Jacovi, Adel, Goldberg and Vu (2022), “Human Interpretation of Saliency-based Explanation Over "
    "Text”."
)


def build_report(fit: Results) -> Report:
    conditions = fit.frame.conditions
    reference = display_name(fit.specification, conditions[0]) if conditions else ""
    with styled():
        sections = [
            Section("answer", "What biases these readers?", _answer(fit)),
            Section("notes", "Notes on this analysis", [Point(note) for note in fit.notes]),
            Section("displays", "How well is each display read?", _displays(fit), "Displays"),
            Section("verdicts", "Verdicts", _verdicts(fit), "Verdicts"),
            Section("readers", "How the readers differ", _readers(fit), "Readers"),
            Section("differences", f"Differences from the {reference}", _differences(fit)),
            Section("tests", "The paper's model: tests of its terms", _tests(fit), "Terms"),
            Section("estimates", "Estimates", _estimates(fit), "Estimates"),
            Section(
                "effects",
                "The displays compared" if conditions else "Partial effects",
                _effects(fit),
                "Plots",
            ),
            Section("significant-interactions", "Significant interactions", _interactions(fit)),
            Section("data", "Which ratings were used", _data(fit), "Exclusions"),
            Section("validation", "Does it hold for new readers?", check_charts.validation(fit)),
            Section("diagnostics", "Diagnostics", list(check_charts.diagnostics(fit)), "Diagnostics"),
        ]
    return Report(
        title=fit.title or fit.ratings.name,
        facts=f"{counted(fit.n_used, 'rating')} from {counted(fit.n_participants, 'participant')} · "
        f"{fit.frame.model} model · fitted by {engine_name(fit)}",
        simulated=fit.ratings.simulated,
        lead=lead(fit),
        sections=sections,
        methods=methods(fit),
        credit=CREDIT,
        provenance={
            "Data": f"{fit.ratings.name}, SHA-256 {fit.ratings.sha256}",
            "Engine": fit.engine,
            "Seed": str(fit.settings.seed),
        },
        versions=fit.versions,
    )


def _answer(fit: Results) -> list[Block]:
    blocks: list[Block] = list(answer(fit))
    key = (
        f"Points are steps of the {len(fit.specification.outcomes[0].scale)}-point scale, with saliency and "
        "everything else held equal. A bias is named only if it is firm: its p-value stays below 0.05 after "
        "Holm's adjustment, with participants and sentences as the sample."
    )
    if changes := display_changes(fit):
        blocks += [Text("Which display removed which bias?", "subheading"), *changes, grids.displays(fit)]
    return [*blocks, Text(key, "aside")]


def _displays(fit: Results) -> list[Block]:
    if not fit.frame.conditions:
        return []
    named = fit.specification.condition_label
    return [
        *verdict_blocks.tracking_blocks(fit.tracking, named),
        verdict_blocks.level_grid("conditions", "Mean ratings, for the same words", fit.means.table, named),
        verdict_blocks.pair_grid("comparisons", "Differences in mean rating", fit.means.comparisons, named),
    ]


def _verdicts(fit: Results) -> list[Block]:
    text = (
        "A number is compared between its usual ends, unless its effect clearly turns between them. Where "
        "the two values were picked for their gap, the interval is widened to allow for that."
    )
    return [Text(text), grids.sizes(fit), grids.interaction_verdicts(fit)]


def _readers(fit: Results) -> list[Block]:
    """The firm biases; without any, the one that comes closest."""
    tested = [each for each in fit.findings if each.is_bias and each.p_value <= 1]
    charts = [
        people_chart(
            f"readers-{finding.covariate}",
            verdict_blocks.subject(fit.specification, finding) + ("" if finding.firm else " (not firm)"),
            sizes,
            "reader",
            "Bias in rating points",
        )
        for finding in firm_biases(fit) or sorted(tested, key=lambda each: each.p_value)[:1]
        if (sizes := each_participants_size(fit.tests, finding))
    ]
    text = "Each dot is one reader's own bias, with its 95% interval. The dashed line is their mean."
    return [Text(text), *charts] if charts else []


def _tests(fit: Results) -> list[Block]:
    terms = counted(len(fit.frame.terms), "term")
    text = (
        f"Bold rows have p below 0.05. Holm's adjustment allows for testing {terms} at once. A smooth's edf "
        "is near 0 for a flat line, near 1 for a straight one, and higher the more it bends. Its shape is "
        "chosen on the same ratings. "
    )
    if fit.engine == "mgcv":
        text += "mgcv does not allow for that, so its p leans small, the more so in a small study."
    else:
        text += "Its p allows for that, and is about twice what mgcv would give."
    if fit.checks.stability:
        text += f" {fit.checks.stability.describe()}"
    warning = Text("The fit did not converge, so the model's figures are rough.", "warning")
    return [
        Text(verdict_blocks.WHY_TERMS_DIFFER),
        *([] if fit.estimate.converged else [warning]),
        Text(text),
        grids.terms(fit, "smooth-terms", "Smooth terms", "smooth"),
        grids.terms(fit, "parametric-terms", "Parametric terms", "factor", "linear"),
        grids.terms(fit, "interactions", "Pairwise interactions", "interaction"),
        grids.terms(fit, "random-effects", "Random effects", "random"),
    ]


def _estimates(fit: Results) -> list[Block]:
    text = (
        "The model places each word on a latent scale of importance, which the cut points divide into "
        "ratings."
    )
    if fit.frame.conditions:
        text += (
            " A display's coefficient is its offset where all of its curves are zero. The overall difference "
            "in the answer averages over the rated words, so the two need not match."
        )
    return [Text(text), grids.cut_points(fit), grids.coefficients(fit)]


def _effects(fit: Results) -> list[Block]:
    text = (
        "How each covariate moves a word on the latent scale, relative to the average rated word, with 95% "
        "intervals for these very readers. Ticks show where the ratings lie. Each plot has its own scale."
    )
    if fit.frame.conditions:
        text += " The saliency curves also keep the displays' overall levels apart."
    if fit.frame.interactions:
        text += " The dashed line adds the covariate's interactions, averaged over the rated words."
    return [Text(text), *effect_charts.partial_effects(fit)]


def _differences(fit: Results) -> list[Block]:
    text = (
        "Bands are 95% intervals. Where two curves firmly differ in shape, orange marks the stretches in "
        "which the band leaves zero."
    )
    charts = list(effect_charts.differences(fit))
    return [Text(text), *charts] if charts else []


def _interactions(fit: Results) -> list[Block]:
    text = (
        "What two covariates do together, beyond their own curves, on the latent scale. Red looks more "
        "important and blue less; grey is far from any rating. Single interactions are the least dependable "
        "part of the model: check the verdicts on pairs."
    )
    if charts := list(effect_charts.interactions(fit)):
        return [Text(text), *charts]
    return [Text("No interaction is significant.")] if fit.frame.interactions else []


def _data(fit: Results) -> list[Block]:
    blocks: list[Block] = [grids.exclusions(fit)]
    if sensitivity := fit.checks.sensitivity:
        text = (
            f"With the excluded participants there are {counted(sensitivity.ratings, 'rating')}. That "
            f"changes {len(sensitivity.changed)} of the {counted(len(sensitivity.pairs), 'verdict')}."
        )
        blocks += [Text(text), grids.excluded_participants(fit, sensitivity)]
    elif not any(exclusion.participants for exclusion in fit.exclusions):
        blocks.append(Text("The file marks no participant as excluded."))
    return blocks
