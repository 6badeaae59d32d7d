"""The list of studies, and making a new one."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from explainee.errors import InputError
from studies.admin import pages
from studies.admin.pages import researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.admin.study_forms import ImportForm, NewStudyForm
from studies.models import Participant, Study
from studies.registry import template_named
from studies.services import study_file


@admin.register(Study)
class StudyAdmin(ScopedAdmin):
    list_display = ["name", "state", "usable", "template", "owner", "created_at"]
    list_filter = ["state", "simulated"]
    search_fields = ["title"]
    change_list_template = "studies/studies.html"
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        usable = Q(
            participants__status=Participant.Status.COMPLETED,
            participants__exclusion_reason="",
            participants__is_preview=False,
        )
        return (
            super().get_queryset(request).annotate(done=Count("participants", filter=usable)).order_by("-pk")
        )

    @admin.display(description="study", ordering="title")
    def name(self, study: Study) -> str:
        return str(study)

    @admin.display(description="usable participants")
    def usable(self, study: Any) -> str:
        return f"{study.done} of {study.places}"

    def has_delete_permission(self, request: HttpRequest, obj: Study | None = None) -> bool:
        # Real answers and the ledger are never one click from gone.
        return obj is not None and (obj.is_draft or obj.simulated)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        own = [
            path("import/", view(self.import_view), name="studies_study_import"),
            path("<int:study_id>/<slug:slug>", view(pages.serve), name="studies_study_page"),
        ]
        return own + super().get_urls()

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(self.get_object(request, object_id) or "admin:studies_study_changelist")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = NewStudyForm(request.POST or None)
        if form.is_valid():
            changes = {
                name: form.cleaned_data[name] for name in ("title", "language") if form.cleaned_data[name]
            }
            study = template_named(form.cleaned_data["template"]).create(researcher_of(request), **changes)
            return redirect(study.page_url("material"))
        return pages.render_admin(request, "studies/form.html", "New study", form=form, submit="Create")

    def import_view(self, request: HttpRequest) -> HttpResponse:
        form = ImportForm(request.POST or None, request.FILES or None)
        if form.is_valid():
            try:
                return redirect(study_file.import_study(form.cleaned_data["file"], researcher_of(request)))
            except InputError as error:
                form.add_error("file", str(error))
        return pages.render_admin(request, "studies/form.html", "Import a study", form=form, submit="Import")
