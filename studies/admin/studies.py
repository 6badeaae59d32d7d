"""The list of studies, and making a new one."""

from typing import Any

from django.contrib import admin
from django.contrib.staticfiles import finders
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path

from explainee.errors import InputError
from explainee.files import csv_lines
from explainee.items.samples import EXAMPLE_QUESTIONS
from studies.admin import pages
from studies.admin.downloads import download
from studies.admin.pages import researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.admin.study_forms import ImportForm, NewStudyForm
from studies.models import Participant, Study
from studies.registry import TEMPLATES, template_named
from studies.services import study_file


@admin.register(Study)
class StudyAdmin(ScopedAdmin):
    list_display = ["name", "state", "usable", "template", "owner", "created_at"]
    list_filter = ["state", "simulated"]
    search_fields = ["title"]
    links = {"Import": "admin:studies_study_import", "New study": "admin:studies_study_add"}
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
            path("examples/<slug:name>.csv", view(self.example_view), name="studies_study_example"),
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
        groups = {
            heading: [template for template in TEMPLATES.values() if template.takes_any_model == is_own]
            for heading, is_own in (("With your own model", True), ("On heatmaps and justifications", False))
        }
        # A template of somebody's own may have no picture.
        pictured = [name for name in TEMPLATES if finders.find(f"gallery/{name}.webp")]
        return pages.render_admin(
            request, "studies/gallery.html", "New study", form=form, groups=groups, pictured=pictured
        )

    def example_view(self, request: HttpRequest, name: str) -> HttpResponseBase:
        rows = (
            EXAMPLE_QUESTIONS
            if name == "questions"
            else name in TEMPLATES and TEMPLATES[name].example_table()
        )
        if not rows:
            raise Http404
        lines = csv_lines(list(rows[0]), ([row.get(column) for column in rows[0]] for row in rows))
        # Without this first character, Excel misreads letters with accents.
        return download(f"{name}.csv", ["\ufeff", *lines])

    def import_view(self, request: HttpRequest) -> HttpResponse:
        form = ImportForm(request.POST or None, request.FILES or None)
        if form.is_valid():
            try:
                return redirect(study_file.import_study(form.cleaned_data["file"], researcher_of(request)))
            except InputError as error:
                form.add_error("file", str(error))
        return pages.render_admin(request, "studies/form.html", "Import a study", form=form, submit="Import")
