"""A study's first page: a draft's checklist, or the dashboard."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse

from annotation.services import events
from annotation.services.progress import blanks_by_condition, progress_of
from explainee.wording import counted
from recruiting.recruiters.routes import recruitment_of
from recruiting.services import recruiting
from studies.admin.pages import PANELS, render_page, study_page
from studies.models import AuditEntry, Study
from studies.money import format_money
from studies.registry import task_of
from studies.services import checks
from studies.task import Task


class Step(NamedTuple):
    """One line of a draft's checklist."""

    name: str
    page: str
    state: str
    """How things stand, or what the step is for."""
    problems: Sequence[str] = ()
    """Each of these stops the launch."""
    is_done: bool = True
    """False for a step that may be left out, and has been so far."""


def _checklist(task: Task) -> list[Step]:
    study, count = task.study, sum(task.stage_sizes.values())
    problems, recruitment = checks.design_problems(task), recruitment_of(study)
    conditions = (
        f"{counted(len(study.conditions), 'condition')}: {', '.join(study.condition_labels.values())}."
    )
    steps = [
        Step(
            f"Choose the {task.item_noun}s",
            "material",
            f"The study has {counted(count, task.item_noun)}.",
            problems * (not count),
        ),
        Step("Check the design", "design", conditions, problems * bool(count), is_done=bool(count)),
    ]
    rehearsals = AuditEntry.objects.filter(
        action="cloned", detail=f"from study {study.pk}", study__simulated=True
    )
    rehearsal = Step(
        "Rehearse",
        "rehearse",
        "Simulated participants take a copy, so that you see the report before you pay anybody.",
        is_done=rehearsals.exists(),
    )
    if study.simulated:
        return [*steps, rehearsal]
    pay = (
        f"a reward of {format_money(recruitment.reward, recruitment.currency)}"
        if recruitment.reward
        else "no pay"
    )
    blanks = checks.blanks_in_texts(study)
    if checks.lacks_lab_details(study):
        blanks[-1] = f"{checks.NO_LAB} The launch page asks the study's owner for these, once."
    return [
        *steps,
        Step("Read the consent and the instructions", "settings", "They have no blanks left.", blanks),
        Step(
            "Decide how to recruit and pay",
            "recruiting",
            f"{recruitment.get_route_display()}, with {pay}.",
            recruiting.problems(study, None),
        ),
        rehearsal,
        Step(
            "Preregister",
            "preregistration",
            "Explainee writes the answers for a registry from the design.",
            is_done=bool(study.registered),
        ),
    ]


@study_page("overview", tab="Overview")
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    task = task_of(study)
    if study.is_draft:
        context: dict[str, Any] = {"steps": _checklist(task), "warnings": checks.launch_warnings(task)}
        context["left"] = sum(bool(step.problems) for step in context["steps"])
        return render_page(request, study, "annotation/draft.html", task=task, **context)
    progress, blanks = progress_of(study), blanks_by_condition(task)
    return render_page(
        request,
        study,
        "annotation/overview.html",
        task=task,
        progress=progress,
        attrition=[
            progress.attendance[key] | {"label": label, "blanks": blanks[key]}
            for key, label in study.condition_labels.items()
        ],
        panels=[task.template.dashboard(), *(panel(study) for panel in PANELS)],
        display_failures=events.display_failures(study),
        interrupted=study.participants.filter(interrupted=True).count(),
        link=recruiting.link_to_hand_out(study),
    )
