from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from studies.admin.pages import render_page, study_page
from studies.models import Study


@study_page("log", tab="Log", when=lambda study: not study.is_draft)
def log(request: HttpRequest, study: Study) -> HttpResponse:
    entries = Paginator(study.audit_entries.select_related("actor", "participant"), 100)
    return render_page(request, study, "studies/log.html", rows=entries.get_page(request.GET.get("page")))
