"""The sections that word ratings add to a report: tables, figures and the text that explains them."""

from explainee.analysis import model_blocks
from explainee.perception.report import check_charts, effect_charts, grids
from explainee.perception.report.answers import significant_biases
from explainee.perception.report.phrases import display_name
from explainee.perception.results import Results
from explainee.report.content import Block, Point, Section, Text
from explainee.stats.people import each_participants_size
from explainee.wording import capitalised, counted


def sections(fit: Results) -> list[Section]:
    conditions = fit.frame.conditions
    reference = display_name(fit.specification, conditions[0]) if conditions else ""
    of_tests = [
        Section("verdicts", "Biases", _verdicts(fit)),
        Section("readers", "How the readers differ", _readers(fit)),
        Section("differences", f"Differences from the {reference}", _differences(fit)),
        Section("data", "Which ratings were used", _data(fit)),
    ]
    if not fit.is_reported:
        return of_tests
    return [
        *of_tests,
        Section("effects", "The paper's model: its curves", _effects(fit)),
        Section("significant-interactions", "The paper's model: its interactions", _interactions(fit)),
        Section("tests", "The paper's model: its terms", _terms(fit)),
        Section("estimates-of-model", "The paper's model: its estimates", _estimates(fit)),
        Section("validation", "Does the model hold for new readers?", check_charts.validation(fit)),
        Section("diagnostics", "Diagnostics", list(check_charts.diagnostics(fit))),
    ]


def _verdicts(fit: Results) -> list[Block]:
    text = (
        f"Points are steps of the {len(fit.specification.outcome.scale)}-point scale, with saliency and "
        "everything else held equal. A number is compared between its usual ends, unless its effect clearly "
        "turns between them. Where the two values were picked for their gap, the interval is widened to "
        "allow for that."
    )
    displays = [grids.displays(fit)] if fit.frame.conditions else []
    return [Text(text), *displays, model_blocks.verdict_grid(fit, "Points"), grids.interaction_verdicts(fit)]


def _readers(fit: Results) -> list[Block]:
    """Show the significant biases, or without any the one that comes closest."""
    tested = [each for each in fit.findings if each.is_bias and each.p_value <= 1]
    points, charts = [], []
    for finding in significant_biases(fit) or sorted(tested, key=lambda each: each.p_value)[:1]:
        if sizes := each_participants_size(fit.tests, finding):
            caption = model_blocks.subject(fit.specification, finding) + " (not significant)" * (
                not finding.is_significant
            )
            charts.append(
                model_blocks.people_chart(
                    f"readers-{finding.covariate}", caption, sizes, "reader", "Bias in rating points"
                )
            )
            if finding.is_significant:
                points.append(
                    Point(
                        model_blocks.people_sentences(sizes, "reader"),
                        f"{capitalised(fit.names([finding]))}:",
                    )
                )
    text = "Each dot is one reader's own bias, with its 95% interval. The dashed line is their mean."
    return [*points, Text(text), *charts] if charts else []


def _terms(fit: Results) -> list[Block]:
    text = (
        "A smooth's edf is near 0 for a flat line, near 1 for a straight one, and higher the more it bends."
    )
    if fit.options.model_tests:
        terms = counted(len(fit.frame.terms), "term")
        text += (
            f" Bold rows have p below 0.05. Holm's adjustment allows for testing {terms} at once. A smooth's "
            "shape is chosen on the same ratings. "
        )
        if fit.engine == "mgcv":
            text += "mgcv does not allow for that, so its p leans small, the more so in a small study."
        else:
            text += "Its p allows for that, and is about twice what mgcv would give."
    if fit.checks.stability:
        text += f" {fit.checks.stability.describe()}"
    warning = Text("The fit did not converge, so the model's figures are rough.", "warning")
    stability = fit.checks.verdict if fit.checks.stability else None
    return [
        Text(model_blocks.WHY_TERMS_DIFFER if fit.options.model_tests else model_blocks.WITHOUT_TESTS),
        *([] if fit.estimate.converged else [warning]),
        Text(text),
        model_blocks.term_grid(fit, "smooth-terms", "Smooth terms", ["smooth"], stability),
        model_blocks.term_grid(fit, "parametric-terms", "Parametric terms", ["factor", "linear"], stability),
        model_blocks.term_grid(fit, "interactions", "Pairwise interactions", ["interaction"], stability),
        model_blocks.term_grid(fit, "random-effects", "Random effects", ["random"], stability),
    ]


def _estimates(fit: Results) -> list[Block]:
    text = (
        "The model places each word on a latent scale of importance, which the cut points divide into "
        "ratings."
    )
    if fit.frame.conditions:
        text += (
            " A display's coefficient is its offset where all of its curves are zero. The difference in "
            "the mean rating averages over the rated words, so the two need not match."
        )
    return [Text(text), grids.cut_points(fit), model_blocks.coefficient_grid(fit)]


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
        "Bands are 95% intervals. Where two curves differ significantly in shape, orange marks the "
        "stretches in which the band leaves zero."
    )
    charts = list(effect_charts.differences(fit))
    return [Text(text), *charts] if charts else []


def _interactions(fit: Results) -> list[Block]:
    text = (
        "What two covariates do together, beyond their own curves, on the latent scale. Red looks more "
        "important and blue less; grey is far from any rating. Single interactions are the least dependable "
        "part of the model: check the tests of pairs."
    )
    if charts := list(effect_charts.interactions(fit)):
        return [Text(text), *charts]
    return [Text("No interaction is significant.")] if fit.frame.interactions else []


def _data(fit: Results) -> list[Block]:
    blocks: list[Block] = [grids.exclusions(fit)]
    if sensitivity := fit.checks.sensitivity:
        text = (
            f"With the excluded participants there are {counted(sensitivity.ratings, 'rating')}. That "
            f"changes {len(sensitivity.changed)} of the {counted(len(sensitivity.pairs), 'result')}."
        )
        blocks += [Text(text), grids.excluded_participants(fit, sensitivity)]
    elif not any(exclusion.participants for exclusion in fit.exclusions):
        blocks.append(Text("The file marks no participant as excluded."))
    return blocks
