"""From a table to a finished fit: the paper's for word ratings, and otherwise that of any outcome."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, cast

from explainee.arguments import as_list, checks_options
from explainee.errors import InputError
from explainee.files.frames import frame_or_file
from explainee.outcomes.engines import EngineChoice
from explainee.outcomes.exports import is_export
from explainee.outcomes.fitting import fit_outcome
from explainee.outcomes.outcome_fit import OutcomeFit
from explainee.outcomes.roles import Roles
from explainee.outcomes.tables import TableInput, is_table
from explainee.perception.exclusions import MAX_SECONDS, MAX_WORD_LENGTH
from explainee.perception.fit_files import Fit
from explainee.perception.own_study import read_own_study
from explainee.perception.ratings import Ratings, open_ratings, ratings_in
from explainee.perception.report.planned import BIASES, COMPARED
from explainee.perception.settings import Settings
from explainee.progress import Progress, part, silent
from explainee.report.publication import software_versions
from explainee.stats import mgcv
from explainee.stats.checks import Checks, checking
from explainee.stats.frame import ModelFrame
from explainee.stats.models import Model
from explainee.stats.specification import EXCLUSION, AnalysisPlan, Covariate, Family
from explainee.wording import listed


@checks_options
def fit(
    ratings: TableInput | Ratings,
    model: Model = "main",
    engine: str | None = None,
    *,
    outcome: str | None = None,
    participant: str | None = None,
    item: str | None = None,
    condition: str | None = None,
    covariates: Sequence[str] = (),
    family: Family | None = None,
    max_word_length: int = MAX_WORD_LENGTH,
    max_seconds: float = MAX_SECONDS,
    neighbours: bool = False,
    seed: int = 0,
    checks: bool = True,
    time_limit: float = mgcv.TIME_LIMIT,
    title: str = "",
    remarks: Sequence[str] = (),
    progress: Progress = silent,
) -> Fit | OutcomeFit:
    """Find what moves an outcome: by default, what biases word ratings. Unusable input raises InputError.

    Naming any column or the family selects one additive mixed model of that outcome, and so does the export
    of a study that is not word rating. `model`, the limits, `neighbours` and `checks` are for word ratings.

    Args:
        ratings: A table with a row for each answer: a CSV or .xlsx file, by its path or opened, a
            DataFrame, a dict of columns or a list of records.
        model: "main", or "interactions" to add every pair of numeric covariates. Several values of
            `visualization_condition` select the per-display model instead.
        engine: "mgcv" or "builtin". By default mgcv, where R is installed.
        outcome: The column to analyse. An export of Explainee's supplies this and the next three.
        participant: The column that says who answered.
        item: The column that says what they answered about. "" means that there is none.
        condition: The column whose values are compared. "" means that there is none.
        covariates: Columns of numbers or categories that may move the outcome.
        family: "binary", "ordinal" or "continuous". By default the outcome's values decide.
        max_word_length: Longer words are excluded. 0 means no limit.
        max_seconds: Ratings that took this long or longer are excluded. 0 means no limit.
        neighbours: Add the saliency of the words to the left and right.
        seed: For the built-in engine's starts, the folds and the simulated bands.
        checks: Assess stability, refit with the excluded participants, and cross-validate.
        time_limit: The seconds that mgcv may take. 0 means no limit.
        title: The report's heading. By default the file's name.
        remarks: Sentences that join the report's notes.
        progress: Called with the share done and the activity. It may raise to cancel.
    """
    engines = EngineChoice(engine, seed, time_limit)
    settings = Settings(model, max_word_length, max_seconds, neighbours, seed)
    named = (covariates,) if isinstance(covariates, str) else _names(covariates)
    roles = Roles(outcome, participant, item, condition, named, family)
    progress(0, "Reading the ratings")
    if isinstance(ratings, Ratings):
        if roles != Roles():
            raise InputError("Columns can be named only for a file or a DataFrame.")
        return _fit_ratings(ratings, settings, engines, checks, title, remarks, progress)
    ratings = frame_or_file(ratings)
    if roles == Roles() and (data := _word_ratings(ratings)):
        return _fit_ratings(data, settings, engines, checks, title, remarks, progress)
    _refuse_word_options(settings)
    return fit_outcome(ratings, roles, engines, title=title, remarks=remarks, progress=progress)


def _names(covariates: Any) -> tuple[str, ...]:
    if isinstance(covariates, Collection) and not hasattr(covariates, "ndim"):
        covariates = list(covariates)
    return () if covariates is None else tuple(map(str, as_list(covariates, "covariates")))


def _word_ratings(ratings: TableInput) -> Ratings | None:
    """None for the export of another kind of study."""
    try:
        table = open_ratings(ratings)
    except InputError as error:
        if is_export(ratings):
            return None
        if not is_table(ratings):
            raise
        raise InputError(f"{error} To analyse other columns, name --outcome and --participant.") from error
    return ratings_in(table)


def _refuse_word_options(settings: Settings) -> None:
    """To ignore one would let a researcher report a rule that was never applied."""
    given = {
        "model": settings.model != "main",
        "max_word_length": settings.max_word_length not in (0, MAX_WORD_LENGTH),
        "max_seconds": settings.max_seconds not in (0, MAX_SECONDS),
        "neighbours": settings.neighbours,
    }
    if option := next((name for name, is_given in given.items() if is_given), None):
        raise InputError(f"The option {option} is only for the paper's model of word ratings. Leave it out.")


def _fit_ratings(
    data: Ratings,
    settings: Settings,
    engines: EngineChoice,
    checks: bool,
    title: str,
    remarks: Sequence[str],
    progress: Progress,
) -> Fit:
    try:
        selection, frame = settings.prepare(data.table, data.specification)
    except InputError as error:
        raise InputError(f"{data.name}: {error}") from error

    def with_excluded() -> ModelFrame:
        return settings.prepare(data.table.drop(columns=EXCLUSION), data.specification)[1]

    everyone = with_excluded if EXCLUSION in data.table else None
    share = 0.9 if checks else 1
    with checking(frame, everyone, settings.seed) if checks else nullcontext() as check:
        engine, estimate, engine_notes = engines.fit(frame, part(progress, 0, share))
        checked = check(estimate, part(progress, share, 1)) if check else Checks()
    progress(1, "Fitted")
    return Fit(
        ratings=data,
        settings=settings,
        exclusions=selection.exclusions,
        frame=frame,
        engine=engine,
        estimate=estimate,
        versions=software_versions() | estimate.versions,
        checks=checked,
        title=title,
        remarks=(*remarks, *engine_notes),
    )


def fit_study(
    ratings: TableInput,
    *,
    conditions: Mapping[str, str],
    own_covariates: Sequence[Covariate] = (),
    plan: AnalysisPlan | None = None,
    **options: Any,
) -> Fit:
    """`fit` for a study with conditions and token covariates of its own, in any language.

    Args:
        ratings: The study's ratings export.
        conditions: Each condition's label by its key. The others are compared with the paper's heatmap,
            whose key is "saliency", or without it with the first.
        own_covariates: Further columns, each of which becomes a term. A number with two values is
            treated as a category.
        plan: What was fixed before launch. Its outcome is "biases", "tracking" or "rating".
        options: The keyword arguments of `fit`.
    """
    if plan and plan.outcome not in (BIASES, *COMPARED):
        raise InputError(f"The plan's outcome must be {listed([BIASES, *COMPARED], 'or')}.")
    data = read_own_study(ratings, conditions, own_covariates)
    planned = replace(data, specification=replace(data.specification, plan=plan))
    return cast(Fit, fit(planned, **options))
