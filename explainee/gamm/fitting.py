"""From a ratings table to a finished fit."""

import platform
from collections.abc import Sequence
from importlib.metadata import version

import explainee
from explainee.errors import InputError
from explainee.gamm import builtin, mgcv
from explainee.gamm.checks import Checks, run_checks
from explainee.gamm.estimate import Estimate
from explainee.gamm.exclusions import MAX_SECONDS, MAX_WORD_LENGTH
from explainee.gamm.models import Model
from explainee.gamm.ratings import RatingsInput, read_ratings
from explainee.gamm.result import Fit
from explainee.gamm.settings import Settings
from explainee.gamm.specification import Specification
from explainee.progress import Progress, part, silent

ENGINES = ("mgcv", "builtin")


def fit(
    ratings: RatingsInput,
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
    """Find what biases the readers who gave these ratings.

    `ratings` is a CSV or .xlsx file, or a DataFrame, with a row for each rating. Several values of
    `visualization_condition` select the per-display model. The default `engine` is mgcv where R is
    installed, and otherwise builtin. A limit of 0 means none; `time_limit` is mgcv's, in seconds.
    `checks=False` skips stability, the fit with the excluded participants, and cross-validation.
    `remarks` join the report's notes. `progress` may raise to cancel. Unusable input raises InputError.
    """
    if engine not in (None, *ENGINES):
        raise InputError(f"The engine must be mgcv or builtin, not {engine!r}.")
    if not (seed >= 0 and time_limit >= 0):
        raise InputError("The seed and the time limit must not be negative.")
    progress(0, "Reading the ratings")
    data, settings = read_ratings(ratings), Settings(model, max_word_length, max_seconds, neighbours, seed)
    try:
        selection, specification = settings.prepare(data)
    except InputError as error:
        raise InputError(f"{data.name}: {error}") from error
    notes, share = list(remarks), 0.7 if checks else 1
    engine, estimate = _estimate(specification, engine, seed, time_limit, notes, part(progress, 0, share))
    checked = Checks()
    if checks:
        checked = run_checks(data, settings, specification, estimate, part(progress, share, 1))
    progress(1, "Fitted")
    return Fit(
        ratings=data,
        settings=settings,
        exclusions=selection.exclusions,
        specification=specification,
        engine=engine,
        estimate=estimate,
        versions=_versions() | estimate.versions,
        checks=checked,
        title=title,
        remarks=tuple(notes),
    )


def _estimate(
    specification: Specification,
    engine: str | None,
    seed: int,
    time_limit: float,
    notes: list[str],
    progress: Progress,
) -> tuple[str, Estimate]:
    if engine == "mgcv" or (engine is None and mgcv.is_installed()):
        try:
            return "mgcv", mgcv.fit_model(specification, progress=progress, time_limit=time_limit)
        except mgcv.NoSolution:
            if engine:
                raise
            notes.append("mgcv found no solution for these ratings, so the built-in engine fitted them.")
    return "builtin", builtin.fit_model(specification, seed=seed, progress=progress)


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "pandas")}
    return {"explainee": explainee.__version__, "python": platform.python_version(), **libraries}
