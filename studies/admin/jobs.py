from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path

from studies.admin.downloads import download
from studies.admin.pages import frame, render_admin, researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.models import Job, JobFile, visible_to
from studies.services import audit, jobs


@admin.register(Job)
class JobAdmin(ScopedAdmin):
    list_display = ["title", "study", "state", "created_at"]
    list_filter = ["state"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        listed = [name for name, kind in jobs.JOB_KINDS.items() if kind.listed]
        return super().get_queryset(request).filter(kind__in=listed).select_related("study")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only an analysis: other jobs are the record of where a stored thing came from."""
        kind = jobs.JOB_KINDS.get(obj.kind) if obj else None
        return bool(kind and kind.uses_answers and not obj.is_pending)

    def delete_model(self, request: HttpRequest, obj: Job) -> None:
        if obj.study:
            audit.record(obj.study, researcher_of(request), "deleted an analysis", obj.title)
        super().delete_model(request, obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.file_view)
        return [path("<int:job_id>/files/<path:name>", view, name="studies_job_file"), *super().get_urls()]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        job = get_object_or_404(
            visible_to(researcher_of(request), Job), pk=int(object_id) if object_id.isdecimal() else 0
        )
        if request.method == "POST":
            (jobs.retry if "retry" in request.POST else jobs.cancel)(job)
            return redirect(job)
        names = list(job.files.filter(is_input=False).values_list("name", flat=True))
        context = frame(request, job.study) if job.study else {}
        context |= {"job": job, "files": [(name, job.file_url(name)) for name in names], "title": job.title}
        context["names"] = names
        context["can_delete"] = self.has_delete_permission(request, job)
        context["read_upload"] = job.files.filter(is_input=True).exists()
        report = job.file_url("report.html") if "report.html" in names else None
        return render_admin(request, "studies/job.html", report=report, **context)

    def file_view(self, request: HttpRequest, job_id: int, name: str) -> HttpResponseBase:
        file = get_object_or_404(
            visible_to(researcher_of(request), JobFile).defer("content"),
            job_id=job_id,
            name=name,
            is_input=False,
        )
        return download(name, [jobs.download_of(file.job, name)], inline="download" not in request.GET)
