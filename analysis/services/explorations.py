"""Analysing columns of a study's export that the researcher chooses after the fact."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User

from analysis.services.reports import EXPLORATION, FREE_TEXT, analysis_of, require_answers, store_analysis
from annotation.services.public import free_text_columns
from annotation.services.publishing import BUNDLE, complete_bundle, take_snapshot
from explainee.analysis import roles
from explainee.analysis.design import DESIGN_COLUMN
from explainee.errors import InputError
from explainee.files import column_key
from explainee.wording import capitalised
from studies.models import Job, Study
from studies.registry import task_of
from studies.services import columns, jobs, plans
from studies.services.job_runner import RunningJob

# Any of these options asks for an exploration, and not for the study's own analysis.
CHOICES = ("outcome", "participant", "item", "condition", "covariates", "family", "split", "interaction")
NEVER_ANALYSED = ("worker_id", "comment", "sentence", "exclusion_reason", "simulated", DESIGN_COLUMN)
NO_BUNDLE = (
    f"This report reads typed answers and may quote them, so it comes without {BUNDLE}. Once you have read "
    "them for names, analyse again and choose to include them."
)


def columns_of(study: Study) -> list[str]:
    """Those of the ratings export that can be a condition, an item or a covariate."""
    return [name for name in dict(columns.of_ratings(task_of(study))) if name not in NEVER_ANALYSED]


def outcomes_of(study: Study) -> dict[str, str]:
    """Return the study's measures and then its columns, each with what a list of choices calls it."""
    task = task_of(study)
    measures = [*plans.measures(task), *plans.measured_design(task).measure_set.on_request]
    design = (*roles.ITEMS, *roles.CONDITIONS, "condition_order", roles.STAGE)
    names = {name: name for name in columns_of(study) if name not in design}
    return {each.key: f"{capitalised(each.label)} ({each.key})" for each in measures} | {
        name: name for name in names if name not in [each.key for each in measures]
    }


def splits_of(study: Study) -> list[str]:
    names = columns_of(study)
    return [roles.MODEL_RIGHT, *names] if "prediction" in names else names


def check(study: Study, options: Mapping[str, Any]) -> None:
    """Refuse what can be refused before a job starts."""
    names, chosen = columns_of(study), _roles(options)
    offered: dict[str, tuple[Sequence[str | None], Sequence[str]]] = {
        "outcome": ([chosen.outcome], list(outcomes_of(study))),
        "participant": ([chosen.participant], [roles.PARTICIPANT]),
        "item": ([chosen.item], names),
        "condition": (chosen.condition or (), names),
        "covariate": (chosen.covariates, names),
        "column to split by": ([chosen.split], splits_of(study)),
        "column of an interaction": (chosen.interaction, splits_of(study)),
    }
    for role, (given, choices) in offered.items():
        for name in filter(None, given):
            if column_key(name) not in map(column_key, choices):
                raise InputError(f"{name!r} cannot be the {role}. Choose from: {', '.join(choices)}.")
    if chosen.repeated:
        raise InputError(f"{chosen.repeated} is chosen twice. Use each column for one purpose only.")


def start(study: Study, owner: User, options: Mapping[str, Any]) -> Job:
    """`options` are `FREE_TEXT`, and for `explainee.fit` the `CHOICES`, engine, seed and model_tests."""
    require_answers(study)
    check(study, options)
    outcome = options.get("outcome")
    title = f"Exploratory analysis of {outcome[:60]}" if outcome else "Exploratory analysis"
    return jobs.start(EXPLORATION, title, owner=owner, study=study, arguments=options)


# No file outlasts an erasure: a chosen column may hold what one person typed.
@jobs.handles(EXPLORATION, uses_answers=True, completes=complete_bundle)
def explore(work: RunningJob) -> dict[str, Any]:
    study = Study.objects.get(jobs=work.job)
    require_answers(study)
    chosen = set(_roles(work.arguments).columns)
    analysed = {name for name in columns_of(study) if column_key(name) in chosen}
    includes_text, reads_text = (
        work.arguments.get(FREE_TEXT, False),
        bool(analysed & free_text_columns(study)),
    )
    snapshot = take_snapshot(study, free_text=includes_text or reads_text, analysed=analysed)
    analysis = replace(analysis_of(work, snapshot), exploratory=True)
    if reads_text and not includes_text:
        return store_analysis(work, snapshot, analysis, with_bundle=False) | {"notices": [NO_BUNDLE]}
    return store_analysis(work, snapshot, analysis)


def _roles(options: Mapping[str, Any]) -> roles.Roles:
    chosen = {name: options[name] for name in CHOICES if name in options}
    chosen |= {name: tuple(options.get(name, ())) for name in ("covariates", "interaction")}
    if "condition" in chosen:
        chosen["condition"] = tuple(filter(None, [chosen["condition"]]))
    return roles.Roles(**chosen)
