"""Analysing columns of a study's export that the researcher chooses after the fact."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User

from analysis.services.reports import EXPLORATION, FREE_TEXT, require_answers, store_analysis
from annotation.services.public import free_text_columns
from annotation.services.publishing import BUNDLE, take_snapshot
from explainee.errors import InputError
from explainee.files import column_key
from explainee.outcomes import exports
from explainee.outcomes.roles import Roles
from studies.models import Job, Study
from studies.registry import paradigm_of
from studies.services import columns, jobs
from studies.services.job_runner import RunningJob

# Any of these options asks for an exploration, and not for the study's own analysis.
CHOICES = ("outcome", "participant", "item", "condition", "covariates", "family")
NEVER_ANALYSED = ("worker_id", "comment", "sentence", "exclusion_reason", "simulated")
NO_BUNDLE = (
    f"This report reads typed answers and may quote them, so it comes without {BUNDLE}. Once you have read "
    "them for names, analyse again and choose to include them."
)


def columns_of(study: Study) -> list[str]:
    """Those of the ratings export that can be a condition, an item or a covariate."""
    return [name for name in dict(columns.of_ratings(paradigm_of(study))) if name not in NEVER_ANALYSED]


def outcomes_among(names: list[str]) -> list[str]:
    design = (*exports.ITEMS, *exports.CONDITIONS, "condition_order", exports.STAGE)
    return [*exports.derivable(names), *(name for name in names if name not in design)]


def check(study: Study, options: Mapping[str, Any]) -> None:
    """What can be refused before a job starts."""
    names, roles = columns_of(study), _roles(options)
    offered: dict[str, tuple[Sequence[str | None], Sequence[str]]] = {
        "outcome": ([roles.outcome], outcomes_among(names)),
        "participant": ([roles.participant], [exports.PARTICIPANT]),
        "item": ([roles.item], names),
        "condition": ([roles.condition], names),
        "covariate": (list(roles.covariates), names),
    }
    for role, (given, choices) in offered.items():
        for name in filter(None, given):
            if column_key(name) not in map(column_key, choices):
                raise InputError(f"{name!r} cannot be the {role}. Choose from: {', '.join(choices)}.")
    if roles.repeated:
        raise InputError(f"{roles.repeated} is chosen twice. A column can play only one part.")


def start(study: Study, owner: User, options: Mapping[str, Any]) -> Job:
    """`options` are the `CHOICES`, `engine` and `seed`, as `explainee.fit` takes them, and `FREE_TEXT`."""
    require_answers(study)
    check(study, options)
    outcome = options.get("outcome")
    title = f"Exploratory analysis of {outcome[:60]}" if outcome else "Exploratory analysis"
    return jobs.start(EXPLORATION, title, owner=owner, study=study, arguments=options)


# No file outlasts an erasure: a chosen column may hold what one person typed.
@jobs.handles(EXPLORATION, uses_answers=True)
def explore(work: RunningJob) -> dict[str, Any]:
    from explainee.outcomes.engines import EngineChoice
    from explainee.outcomes.fitting import fit_outcome

    study = Study.objects.get(jobs=work.job)
    require_answers(study)
    options = work.arguments
    chosen = set(map(column_key, _roles(options).columns))
    analysed = {name for name in columns_of(study) if column_key(name) in chosen}
    includes_text, reads_text = options.get(FREE_TEXT, False), bool(analysed & free_text_columns(study))
    snapshot = take_snapshot(study, free_text=includes_text or reads_text, analysed=analysed)
    analysis = fit_outcome(
        snapshot.ratings,
        _roles(options),
        EngineChoice(options.get("engine"), options.get("seed", 0)),
        title=study.title,
        exploratory=True,
        progress=work.progress,
    )
    work.progress(1, "Drawing the report")
    files = analysis.files()
    if reads_text and not includes_text:
        return store_analysis(work, snapshot, analysis, files) | {"notices": [NO_BUNDLE]}
    bundle = snapshot.bundle(files | analysis.publication_files(), analysis.methods(), "")
    return store_analysis(work, snapshot, analysis, files | {BUNDLE: bundle})


def _roles(options: Mapping[str, Any]) -> Roles:
    chosen = {name: options[name] for name in CHOICES if name in options}
    chosen["covariates"] = tuple(options.get("covariates", ()))
    return Roles(**chosen)
