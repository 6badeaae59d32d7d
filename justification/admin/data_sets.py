from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, F, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path

from explainee.files import Source
from explainee.narrative.graphic import effect_bars
from justification.admin.forms import JustifyAgainForm
from justification.models import DataSet, Upload
from justification.services import data_sets
from studies.admin.downloads import download
from studies.admin.pages import render_admin, researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.registry import template_named

FILES = {"justifications.jsonl": data_sets.json_lines, "justifications.csv": data_sets.csv}


@admin.register(DataSet)
class DataSetAdmin(ScopedAdmin):
    list_display = ["name", "classifier_name", "size", "created_at"]
    intro = (
        "A data set holds a classifier's prediction and justification for each row of a table. Make one on "
        "a classifier's page. Then open it here to read the justifications, or to make a study of them."
    )
    links = {"Choose a classifier": "admin:justification_classifier_changelist"}

    def get_queryset(self, request: HttpRequest) -> QuerySet[DataSet]:
        finished = super().get_queryset(request).filter(size__isnull=False)
        return finished.annotate(classifier_title=F("classifier__name"))

    @admin.display(description="classifier")
    def classifier_name(self, data_set: Any) -> str:
        return data_set.classifier_title

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.file_view)
        return [
            path("<int:pk>/files/<str:name>", view, name="justification_dataset_file"),
            *super().get_urls(),
        ]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        data_set = self.get_object(request, object_id)
        if data_set is None:
            raise Http404
        again = JustifyAgainForm(request.POST if "again" in request.POST else None)
        if again.is_valid():
            return redirect(data_sets.justify_again(researcher_of(request), data_set, **again.cleaned_data))
        file_name = Upload.objects.values_list("name", flat=True).get(data_set=data_set)
        if "study" in request.POST:
            study = template_named("decision").create(researcher_of(request))
            return redirect(f"{study.page_url('material')}?data_set={data_set.pk}")
        cases, query = data_set.cases.all(), request.GET.get("q", "").replace("\0", "").strip()
        known = cases.exclude(outcome="")
        if query:
            cases = cases.filter(Q(name=query) | Q(justification__text__icontains=query))
        if "wrong" in request.GET:
            cases = cases.exclude(outcome="").exclude(outcome=F("prediction"))
        rows = Paginator(cases, 20).get_page(request.GET.get("page"))
        counts = list(known.order_by().values("outcome").annotate(n=Count("pk")).values_list("n", flat=True))
        return render_admin(
            request,
            "justification/data_set.html",
            data_set.name,
            data_set=data_set,
            again=again if Source(file_name, b"").named_encoding else None,
            files=list(FILES),
            query=query,
            rows=rows,
            shown=[(case, effect_bars(case.bars)) for case in rows],
            accuracy=100 * known.filter(outcome=F("prediction")).count() / sum(counts) if counts else None,
            base_rate=100 * max(counts) / sum(counts) if counts else None,
        )

    def file_view(self, request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
        data_set = get_object_or_404(self.get_queryset(request), pk=pk)
        if name not in FILES:
            raise Http404
        return download(name, FILES[name](data_set))
