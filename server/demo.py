"""The demo's studies: finished ones of simulated participants, and open ones to try."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib.auth.models import User

from analysis.services.reports import analyse_now
from annotation.services.simulation import fill_with_simulated
from paradigms.decision.sample import demo_study
from recruiting.services import lifecycle
from studies.models import Job, Study
from studies.registry import task_of, template_named
from studies.services import consent

DEMO_LAB = {
    "name": "whoever started this demo",
    "contact": "the person who started this demo",
    "retention": "until this demo is deleted",
}


def advice_report(owner: User) -> Job:
    draft = partial(_sample_draft, template="advice", items=24, places=24)
    return _report(owner, "Demo: which explanation helps people decide?", draft)


def word_rating_report(owner: User) -> Job:
    draft = partial(_sample_draft, template="sentiment-en", items=150, places=30)
    return _report(owner, "Demo: what biases readers?", draft, engine="builtin")


def decision_report(owner: User) -> Job:
    return _report(owner, "Demo: do justifications help?", partial(demo_study, places=24))


def open_study(owner: User, template: str, title: str, *, items: int) -> Study:
    earlier = Study.objects.filter(title=title, owner=owner, simulated=False, state=Study.State.OPEN)
    return earlier.first() or _launch(
        _sample_draft(owner, template, items, title=title, min_median_seconds=0)
    )


def _report(owner: User, title: str, draft: Callable[..., Study], **options: Any) -> Job:
    """The report of a closed study of simulated participants. A second demo finds the first one's."""
    earlier = Job.objects.filter(
        study__simulated=True, study__title=title, study__owner=owner, answers_erased=False
    )
    if report := earlier.filter(files__name="report.html").first():
        return report
    study = _launch(draft(owner, title=title, simulated=True))
    fill_with_simulated(study, careless=2)
    lifecycle.close(study, owner)
    return analyse_now(study, owner, options)


def _sample_draft(owner: User, template: str, items: int, **fields: Any) -> Study:
    study = template_named(template).create(owner, **fields)
    task_of(study).template.use_sample_material(items)
    return study


def _launch(study: Study) -> Study:
    details = consent.with_usual_details(DEMO_LAB, study.language)
    study.stages.consent.text = consent.filled(study.stages.consent.text, details)
    study.save(update_fields=["stages"])
    lifecycle.launch(study, study.owner)
    return study
