"""The dashboard."""

from django.http import HttpRequest, HttpResponse

from annotation.services import events
from annotation.services.progress import blanks_by_condition, progress_of
from recruiting.services import lifecycle, recruiting
from studies.admin.pages import PANELS, render_page, study_page
from studies.models import Study
from studies.registry import task_of


@study_page("overview", tab="Overview", position=0)
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    task = task_of(study)
    if study.is_draft:
        check = lifecycle.check_launch(study)
        context = {"problems": check.problems, "warnings": check.warnings}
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
        link=recruiting.link_to_hand_out(study),
    )
