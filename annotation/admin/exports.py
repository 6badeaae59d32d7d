from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from annotation.services import exports
from annotation.services.publishing import BUNDLE, ITEM_KEY
from studies.admin.downloads import download
from studies.admin.pages import render_page, study_page
from studies.models import Study
from studies.models.job import REPORT
from studies.registry import task_of


@study_page("export", tab="Export")
def export(request: HttpRequest, study: Study) -> HttpResponse:
    with_bundle = study.jobs.filter(kind=REPORT, files__name=BUNDLE)
    job = with_bundle.filter(files__name=ITEM_KEY).first()
    return render_page(
        request,
        study,
        "annotation/export.html",
        tables=[*exports.Tables(task_of(study)).names(), exports.CODEBOOK],
        job=job,
        bundle=job and job.file_url(BUNDLE),
        item_key=job and job.file_url(ITEM_KEY),
        has_only_earlier_bundles=job is None and with_bundle.exists(),
    )


@study_page("download")
def file(request: HttpRequest, study: Study) -> HttpResponseBase:
    name = request.GET.get("file", "")
    if name not in exports.DOWNLOADS:
        raise Http404
    return download(f"simulated-{name}" if study.simulated else name, exports.DOWNLOADS[name](study))
