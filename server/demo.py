"""The demo's studies: finished ones of simulated participants, and open ones to try."""

from typing import Any

from annotation.services.simulation import fill_with_simulated
from explainee.errors import InputError
from studies.kinds import kind_of, template_named
from studies.models import Job, Study
from studies.services import job_runner, jobs, lifecycle

DEMO_CONTACT = {
    "[[your name and institution]]": "whoever started this demo",
    "[[your contact address]]": "them",
}


def finished_study(owner: Any, template: str, title: str, *, places: int, items: int, **options: Any) -> Job:
    """The report of a closed study of simulated participants. A second demo finds the first one's."""
    earlier = Job.objects.filter(study__simulated=True, study__title=title, study__owner=owner, stale=False)
    if report := earlier.filter(files__name="report.html").first():
        return report
    study = _launched(owner, template, items, title=title, places=places, simulated=True)
    fill_with_simulated(study, careless=2)
    lifecycle.close(study, owner)
    report = jobs.start(
        kind_of(study).report_job, "Analysis", owner=owner, study=study, arguments=options, send=False
    )
    # Here and now, because the demo promises its report before any worker runs.
    job_runner.run(report.pk)
    report.refresh_from_db()
    if report.state != Job.State.FINISHED:
        raise InputError(f"The demo's analysis failed: {report.error}")
    return report


def open_study(owner: Any, template: str, title: str, *, items: int) -> Study:
    earlier = Study.objects.filter(title=title, owner=owner, simulated=False, state=Study.State.OPEN)
    return earlier.first() or _launched(owner, template, items, title=title, min_median_seconds=0)


def _launched(owner: Any, template: str, items: int, **fields: Any) -> Study:
    study = template_named(template).create(owner, seed=1, **fields)
    for blank, filling in DEMO_CONTACT.items():
        study.consent = study.consent.replace(blank, filling)
    study.save()
    kind_of(study).use_sample_material(study, items)
    lifecycle.launch(study, owner)
    return study
