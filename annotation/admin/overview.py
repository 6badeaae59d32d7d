"""The dashboard."""

from django.http import HttpRequest, HttpResponse

from annotation.services.progress import progress_of
from recruiting.services import lifecycle, recruiting
from studies.admin.pages import PANELS, render_page, study_page
from studies.models import Study
from studies.registry import paradigm_of


@study_page("overview", tab="Overview", position=0)
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    paradigm = paradigm_of(study)
    if study.is_draft:
        check = lifecycle.check_launch(study)
        context = {"problems": check.problems, "warnings": check.warnings}
        return render_page(request, study, "annotation/draft.html", paradigm=paradigm, **context)
    return render_page(
        request,
        study,
        "annotation/overview.html",
        paradigm=paradigm,
        progress=progress_of(study),
        panels=[paradigm.dashboard(), *(panel(study) for panel in PANELS)],
        link=recruiting.link_to_hand_out(study),
    )
