"""`explainee.fit`: from any table of answers to its analysis."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from explainee.analysis.answers import Answers
from explainee.analysis.catalogue import RATING, WORD_RATING
from explainee.analysis.design import AnalysisDesign
from explainee.analysis.model import Model
from explainee.analysis.model_fit import ModelOptions
from explainee.analysis.reading import read_answers
from explainee.analysis.result import Analysis
from explainee.analysis.roles import PARTICIPANT, Roles, design_of, open_for
from explainee.analysis.tables import AnswerTable, TableInput
from explainee.arguments import as_list, checks_options
from explainee.errors import InputError
from explainee.files import column_key
from explainee.files.frames import frame_or_file
from explainee.perception import columns
from explainee.perception.exclusions import MAX_SECONDS, MAX_WORD_LENGTH
from explainee.perception.fitting import answers_of, bias_model, fit_and_check
from explainee.perception.ratings import open_ratings
from explainee.perception.settings import Settings
from explainee.progress import Progress, silent
from explainee.stats import mgcv, models
from explainee.stats.specification import Family


@checks_options
def fit(
    ratings: TableInput,
    model: models.Model = "main",
    engine: str | None = None,
    *,
    outcome: str | None = None,
    participant: str | None = None,
    item: str | None = None,
    condition: str | Sequence[str] | None = None,
    covariates: Sequence[str] = (),
    family: Family | None = None,
    truth: str | None = None,
    prediction: str | None = None,
    first_answer: str | None = None,
    time: str | None = None,
    split: str | None = None,
    interaction: Sequence[str] = (),
    missing: Sequence[str | float] | None = None,
    smallest_effect: float | None = None,
    model_tests: bool = False,
    max_word_length: int | None = None,
    max_seconds: float = MAX_SECONDS,
    neighbours: bool = False,
    seed: int = 0,
    checks: bool = True,
    time_limit: float = mgcv.TIME_LIMIT,
    title: str = "",
    remarks: Sequence[str] = (),
    progress: Progress = silent,
) -> Analysis:
    """Analyse a table of answers. Input that cannot be used raises `InputError`.

    A study's ratings.csv needs no option, and gives that study's measures and tests. For any other table,
    name at least the outcome. `model`, the limits, `neighbours` and `checks` are for word ratings.

    Args:
        ratings: A table with a row for each answer: a CSV or .xlsx file, by its path or opened, a
            DataFrame, a dict of columns or a list of records.
        model: "main", or "interactions" to add every pair of numeric covariates. Several values of
            `visualization_condition` select the per-display model instead.
        engine: "mgcv" or "builtin", to fit the additive mixed model with. Word ratings always get that
            model, by default from mgcv where R is installed.
        outcome: The column to analyse, or one of a study's measures.
        participant: The column that says who answered. "" means that each row is another person.
        item: The column that says what they answered about. "" means that there is none.
        condition: The column whose values are compared, or two that are crossed. "" means that there is none.
        covariates: Columns of numbers or categories that may move the outcome.
        family: "binary", "ordinal" or "continuous". By default the outcome's values decide.
        truth: The column of right answers. With this or the next two, the outcome is the final answer, and
            the analysis gives the advice measures.
        prediction: The column of the model's advice.
        first_answer: The column of the answers before that advice.
        time: The column of the seconds that each answer took.
        split: A column within each value of which the conditions are also compared, or "model_right".
        interaction: Two columns whose interaction is tested.
        missing: The codes that stand for "no answer", such as [-99].
        smallest_effect: Also test the main comparisons for equivalence within this margin.
        model_tests: Also show the mixed model's own tests, whose p-values are too small.
        max_word_length: Longer words are excluded. 0 means no limit. By default 19, or the study's own.
        max_seconds: Ratings that took this long or longer are excluded. 0 means no limit.
        neighbours: Add the saliency of the words to the left and right.
        seed: For the built-in engine's starts, the folds and the simulated bands.
        checks: Repeat the tests with the excluded participants, and cross-validate.
        time_limit: The seconds that mgcv may take. 0 means no limit.
        title: The report's heading. By default the file's name.
        remarks: Sentences that join the report's notes.
        progress: Called with the share done and the activity. It may raise to cancel.

    Returns:
        The analysis, which shows its report in a notebook. `measures`, `conditions`, `comparisons`,
        `effects`, `attrition`, `verdicts`, `terms` and `coefficients` are DataFrames of the result files of
        those names. `summary()` gives fit.json, `methods()` a methods paragraph, and `files()` and
        `publication_files()` all files by name. `save(folder, publication=False)` writes them. It also has
        `family`, `notes`, `n_used` and `engine`.

    Example:
        >>> table = {"group": ["plain"] * 4 + ["heatmap"] * 4, "seconds": [9, 11, 8, 12, 14, 16, 13, 17]}
        >>> analysis = explainee.fit(table, outcome="seconds", condition="group", family="continuous")
        >>> analysis.conditions.set_index("condition")["estimate"].round(1).sort_index().to_dict()
        {'heatmap': 15.0, 'plain': 10.0}
    """
    options = ModelOptions(engine, seed, time_limit, bool(model_tests))
    roles = Roles(
        outcome,
        participant,
        item,
        None if condition is None else tuple(filter(None, _names(condition, "conditions"))),
        _names(covariates, "covariates"),
        family,
        truth,
        prediction,
        first_answer,
        time,
        split,
        _names(interaction, "columns of the interaction"),
        None if missing is None else _names(missing, "codes"),
    )
    if smallest_effect is not None and not 0 < smallest_effect < float("inf"):
        raise InputError("The smallest effect of interest must be above 0.")
    progress(0, "Reading the ratings")
    table, design = _opened(frame_or_file(ratings), roles)
    if max_word_length is None:
        max_word_length = MAX_WORD_LENGTH if design.max_word_length is None else design.max_word_length
    settings = Settings(model, max_word_length, max_seconds, neighbours)
    further = roles.without_defaults(table.headers)
    measure = RATING.key if column_key(outcome or "") == columns.RATING and design.conditions else outcome
    is_own = not measure or column_key(measure) in [column_key(each.key) for each in design.measures]

    if design.measure_set is WORD_RATING and is_own and replace(further, outcome=None) == Roles():
        word_model = bias_model(
            table, design, settings, options, is_reported=not measure or options.asks_for_a_fit
        )
        if word_model.is_reported:
            fit_and_check(word_model, checks=checks and not measure, progress=progress)
        analysis = Analysis(answers_of(word_model, table, design, measure), word_model)
    elif design.task == "heatmap-variants" and further == Roles():
        # Its own measures take every rating. The paper's model stands beside them where it is asked for.
        is_asked_for = options.asks_for_a_fit or _word_option(settings) is not None

        def make_model() -> Model:
            return bias_model(table, design, settings, options, is_reported=True)

        analysis = Analysis(
            read_answers(table, roles, design), make_model() if is_asked_for else None, make_model
        )
    else:
        if option := _word_option(settings):
            # To ignore it would let a researcher report a rule that was never applied.
            raise InputError(
                f"The option {option} is only for the paper's model of word ratings. Leave it out."
            )
        if design.measure_set is WORD_RATING and not outcome:
            saliency = () if columns.SALIENCY in roles.columns else (columns.SALIENCY,)
            roles = replace(roles, outcome=columns.RATING, covariates=(*saliency, *roles.covariates))
        answers = read_answers(table, roles, design)
        has_model = options.asks_for_a_fit or bool(roles.covariates)
        analysis = Analysis(
            answers, _model_of(answers, options) if has_model else None, lambda: _model_of(answers, options)
        )
    if analysis.model and analysis.model.is_reported:
        analysis.model.fit(progress)
    if smallest_effect:
        design = analysis.answers.design.model_copy(update={"smallest_effect": smallest_effect})
        analysis = replace(analysis, answers=replace(analysis.answers, design=design))
    progress(1, "Fitted")
    return replace(analysis, title=title, remarks=remarks, seed=seed)


def _names(given: Any, what: str) -> tuple[str, ...]:
    if isinstance(given, str | int | float):
        return (str(given),)
    if isinstance(given, Collection) and not hasattr(given, "ndim"):
        given = list(given)
    return () if given is None else tuple(map(str, as_list(given, what)))


def _opened(given: TableInput, roles: Roles) -> tuple[AnswerTable, AnalysisDesign]:
    table = open_for(given, roles)
    design = design_of(table)
    if not (roles.outcome or design.task or design.conditions):
        # Word ratings are the likeliest table to come without any option, so say what they would lack.
        try:
            open_ratings(given)
        except InputError as error:
            advice = "name --outcome" if PARTICIPANT in table else "name --outcome and --participant"
            raise InputError(f"{error} To analyse other columns, {advice}.") from error
    return table, design


def _word_option(settings: Settings) -> str | None:
    """Return the name of an option that was given, and that only the paper's model has."""
    given = {
        "model": settings.model != "main",
        "max_word_length": settings.max_word_length not in (0, MAX_WORD_LENGTH),
        "max_seconds": settings.max_seconds not in (0, MAX_SECONDS),
        "neighbours": settings.neighbours,
    }
    return next((name for name, is_given in given.items() if is_given), None)


def _model_of(answers: Answers, options: ModelOptions) -> Model:
    rows = answers.covariates.dropna(subset=answers.specification.outcome.column)
    try:
        return Model(models.model_frame(answers.specification, rows), options, options.asks_for_a_fit)
    except InputError as error:
        raise InputError(f"{answers.table.source.name}: {error}") from error
