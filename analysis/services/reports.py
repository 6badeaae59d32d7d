"""Analysing a study in a worker. Its paradigm does the statistics, and all the rest is shared."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.timezone import localtime

from annotation.services.publishing import take_snapshot
from explainee.errors import InputError
from studies.models import Job, Study, visible_to
from studies.registry import paradigm_of
from studies.services import jobs
from studies.services.job_runner import RunningJob

# What says nothing about any one participant.
SUMMARIES = ("report.html", "terms.csv", "model.json")
# What the job's result keeps of an analysis's summary.
RESULT = (
    *("answer", "answers", "n_used", "n_participants", "data_sha256"),
    *("engine", "model", "specification", "seed", "versions"),
)


def start_analysis(study: Study, owner: User, options: Mapping[str, Any], *, send: bool = True) -> Job:
    """`options` are the values of the paradigm's `analysis_form`."""
    _require_answers(study)
    title = f"Analysis ({options['model']} model)" if "model" in options else "Analysis"
    kind = paradigm_of(study).analysis_job
    return jobs.start(kind, title, owner=owner, study=study, arguments=options, send=send)


def analyses_of(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(kind=paradigm_of(study).analysis_job)


def finished_fits(user: User) -> QuerySet[Job]:
    """The analyses that hold a perception model."""
    return visible_to(user, Job).filter(kind="fit", files__name="model.json").select_related("study")


def fit_name(fit: Job) -> str:
    name = f"{fit}, {localtime(fit.created_at):%Y-%m-%d %H:%M}"
    return f"{fit.study}: {name}" if fit.study else name


# Stored jobs and the API know the first two paradigms' analyses under kinds of their own.
@jobs.handles("fit", uses_answers=True, outlasts_erasure=SUMMARIES)
@jobs.handles("decision-report", queue="short", uses_answers=True, outlasts_erasure=SUMMARIES)
@jobs.handles("report", queue="short", uses_answers=True, outlasts_erasure=SUMMARIES)
def analyse_study(work: RunningJob) -> dict[str, Any]:
    study = Study.objects.get(jobs=work.job)
    _require_answers(study)
    snapshot = take_snapshot(study)
    analysis = paradigm_of(study).analyse(snapshot.ratings, work.arguments, work.progress)
    work.progress(1, "Drawing the report")
    files = analysis.files()
    work.attach(files | snapshot.bundle(files | analysis.publication_files(), analysis.methods()))
    return {name: value for name, value in analysis.summary().items() if name in RESULT}


def _require_answers(study: Study) -> None:
    if not study.participants.usable().exists():
        raise InputError("No usable participant has finished, so there are no usable answers yet.")
