"""The dashboard's effect curves, refreshed as participants finish."""

from typing import Any

from django.db.models import Count, Sum

from annotation.services.exports import ratings_source
from explainee.errors import InputError
from studies.models import Job, Study
from studies.services import jobs
from studies.services.job_runner import RunningJob

CURVES = "interim.svg"


def latest_curves(study: Study) -> Job | None:
    """The newest finished job. If the usable participants have changed since, another is started.

    Asked by the dashboard, so nothing is computed for a study that nobody watches.
    """
    own = study.jobs.filter(kind="interim")
    usable = study.participants.usable().aggregate(count=Count("pk"), ids=Sum("pk"))
    if usable["count"] and not own.filter(state__in=Job.PENDING).exists():
        key = f"interim/{study.key}/{usable['count']}/{usable['ids']}"
        if not own.filter(key=key).exists():
            jobs.start("interim", "Interim curves", study=study, key=key)
    return own.filter(state=Job.State.FINISHED, answers_erased=False).first() if usable["count"] else None


@jobs.handles("interim", queue="short", uses_answers=True, listed=False)
def draw_curves(work: RunningJob) -> dict[str, Any]:
    from explainee.perception.interim import interim_curves

    study = Study.objects.get(pk=work.job.study_id or 0)
    work.on_finish(study.jobs.filter(kind="interim", pk__lt=work.job.pk).delete)
    try:
        work.attach({CURVES: interim_curves(ratings_source(study))})
    except InputError as lack:
        return {"lacking": str(lack)}
    return {}
