"""The dashboard."""

from django.http import HttpRequest, HttpResponse

from annotation.services.progress import progress_of
from recruiting.services import recruiting
from studies.admin.pages import PANELS, render_page, study_page
from studies.kinds import kind_of
from studies.models import Study
from studies.services import checks


@study_page("overview", tab="Overview", position=0)
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    if study.is_draft:
        context = {"problems": checks.design_problems(study), "warnings": checks.launch_warnings(study)}
        return render_page(request, study, "annotation/draft.html", kind=kind_of(study), **context)
    return render_page(
        request,
        study,
        "annotation/overview.html",
        progress=progress_of(study),
        panels=[kind_of(study).dashboard(study), *(panel(study) for panel in PANELS)],
        link=recruiting.link_to_hand_out(study),
    )
