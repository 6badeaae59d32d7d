from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from annotation.services import exports
from annotation.services.publishing import BUNDLE
from studies.admin.downloads import download
from studies.admin.pages import render_page, study_page
from studies.models import Study
from studies.models.job import REPORT


@study_page("export", tab="Export", position=80)
def export(request: HttpRequest, study: Study) -> HttpResponse:
    job = study.jobs.filter(kind=REPORT, files__name=BUNDLE).first()
    return render_page(request, study, "annotation/export.html", job=job, bundle=job and job.file_url(BUNDLE))


@study_page("download")
def file(request: HttpRequest, study: Study) -> HttpResponseBase:
    name = request.GET.get("file", "")
    if name not in exports.DOWNLOADS:
        raise Http404
    return download(f"simulated-{name}" if study.simulated else name, exports.DOWNLOADS[name](study))
