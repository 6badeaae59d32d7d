"""Fitting a study's ratings in a worker."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

import explainee
from annotation.services.publishing import take_snapshot
from explainee.errors import InputError
from explainee.gamm.simulation import TYPICAL
from studies.models import Job, Study, visible_to
from studies.services import jobs
from studies.services.job_runner import Work

# What says nothing about any one participant.
SUMMARIES = ("report.html", "terms.csv", "model.json")


def start_fit(study: Study, owner: Any, options: Mapping[str, Any]) -> Job:
    """`options` are keyword arguments of `explainee.fit`."""
    if not study.participants.usable().exists():
        raise InputError("No usable participant has finished yet.")
    title = f"Analysis ({options.get('model', 'main')} model)"
    return jobs.start("fit", title, owner=owner, study=study, arguments=options)


def finished_fits(user: Any) -> QuerySet[Job]:
    return visible_to(user, Job).filter(kind="fit", state=Job.State.FINISHED).select_related("study")


@jobs.handles("fit", uses_answers=True, outlasts_erasure=SUMMARIES)
def fit_study(work: Work) -> dict[str, Any]:
    study = Study.objects.get(pk=work.job.study_id or 0)
    snapshot = take_snapshot(study)
    remarks = [TYPICAL.describe()] if study.simulated else []
    fit = explainee.fit(
        snapshot.ratings, title=study.title, remarks=remarks, progress=work.progress, **work.arguments
    )
    work.progress(1, "Drawing the report")
    files = fit.files()
    work.attach(files | snapshot.bundle(files | fit.publication_files(), fit.methods()))
    summary = fit.summary()
    kept = (
        "engine",
        "model",
        "n_used",
        "n_participants",
        "answer",
        "data_sha256",
        "specification",
        "seed",
        "versions",
    )
    return {name: summary[name] for name in kept}
