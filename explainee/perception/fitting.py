"""From a ratings table to a finished fit."""

from collections.abc import Mapping, Sequence
from typing import Any

from explainee.errors import InputError
from explainee.perception.exclusions import MAX_SECONDS, MAX_WORD_LENGTH
from explainee.perception.fit_files import Fit
from explainee.perception.own_study import read_own_study
from explainee.perception.ratings import Ratings, RatingsInput, read_ratings
from explainee.perception.settings import Settings
from explainee.progress import Progress, part, silent
from explainee.report.publication import software_versions
from explainee.stats import builtin, mgcv
from explainee.stats.checks import Checks, run_checks
from explainee.stats.frame import ModelFrame
from explainee.stats.models import Model
from explainee.stats.specification import EXCLUSION, Covariate


def fit(
    ratings: RatingsInput | Ratings,
    model: Model = "main",
    engine: str | None = None,
    *,
    max_word_length: int = MAX_WORD_LENGTH,
    max_seconds: float = MAX_SECONDS,
    neighbours: bool = False,
    seed: int = 0,
    checks: bool = True,
    time_limit: float = mgcv.TIME_LIMIT,
    title: str = "",
    remarks: Sequence[str] = (),
    progress: Progress = silent,
) -> Fit:
    """Find what biases the readers who gave these ratings. Unusable input raises InputError.

    Args:
        ratings: A CSV or .xlsx file, or a DataFrame, with a row for each rating.
        model: "main", or "interactions" to add every pair of numeric covariates. Several values of
            `visualization_condition` select the per-display model instead.
        engine: "mgcv" or "builtin". By default mgcv, where R is installed.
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
    if engine not in (None, "mgcv", "builtin"):
        raise InputError(f"The engine must be mgcv or builtin, not {engine!r}.")
    if not (seed >= 0 and time_limit >= 0):
        raise InputError("The seed and the time limit must not be negative.")
    progress(0, "Reading the ratings")
    data = ratings if isinstance(ratings, Ratings) else read_ratings(ratings)
    settings = Settings(model, max_word_length, max_seconds, neighbours, seed)
    try:
        selection, frame = settings.prepare(data.table, data.specification)
    except InputError as error:
        raise InputError(f"{data.name}: {error}") from error

    notes = list(remarks)
    share = 0.7 if checks else 1
    estimate = None
    if engine == "mgcv" or (engine is None and mgcv.is_installed()):
        try:
            estimate = mgcv.fit_model(frame, progress=part(progress, 0, share), time_limit=time_limit)
        except mgcv.NoSolution:
            if engine:
                raise
            notes.append("mgcv found no solution for these ratings, so the built-in engine fitted them.")
    engine = "mgcv" if estimate else "builtin"
    estimate = estimate or builtin.fit_model(frame, seed=seed, progress=part(progress, 0, share))

    def with_excluded() -> ModelFrame:
        return settings.prepare(data.table.drop(columns=EXCLUSION), data.specification)[1]

    checked = Checks()
    if checks:
        everyone = with_excluded if EXCLUSION in data.table else None
        checked = run_checks(frame, estimate, everyone, seed, part(progress, share, 1))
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
        remarks=tuple(notes),
    )


def fit_study(
    ratings: RatingsInput,
    *,
    conditions: Mapping[str, str],
    own_covariates: Sequence[Covariate] = (),
    **options: Any,
) -> Fit:
    """`fit` for a study with conditions and token covariates of its own, in any language.

    Args:
        ratings: The study's ratings export.
        conditions: Each condition's label by its key. The others are compared with the paper's heatmap,
            whose key is "saliency", or without it with the first.
        own_covariates: Further columns, each of which becomes a term. A number with two values is
            treated as a category.
        options: The keyword arguments of `fit`.
    """
    return fit(read_own_study(ratings, conditions, own_covariates), **options)
