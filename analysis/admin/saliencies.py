from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse

from analysis.admin.saliencies_forms import ComputeForm, UploadForm
from analysis.services import saliencies, saliencies_upload
from explainee.display.pictures import picture_of
from studies.admin import corpora
from studies.admin.downloads import download
from studies.admin.pages import render_admin, researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.models import ScoreSet

SENTENCES_PER_PAGE = 25

corpora.ACTIONS += [
    lambda corpus: ("Compute saliencies", f"{reverse('admin:studies_scoreset_add')}?corpus={corpus.pk}"),
    lambda corpus: ("Upload scores", f"{reverse('admin:studies_scoreset_upload')}?corpus={corpus.pk}"),
]


@admin.register(ScoreSet)
class ScoreSetAdmin(ScopedAdmin):
    list_display = ["name", "corpus", "created_at"]
    change_list_template = "analysis/saliencies_list.html"

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("upload/", guarded(self.upload_view), name="studies_scoreset_upload"),
            path("<int:key>/saliencies.jsonl", guarded(self.download_view), name="studies_scoreset_download"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = ComputeForm(researcher_of(request), request.POST or None, initial=request.GET.dict())
        if form.is_valid():
            data = form.cleaned_data
            options = {name: data[name] for name in ("model", "method", "normalization", "label")}
            sample = {name: data[name] for name in ("count", "max_tokens", "plain_only", "seed")}
            return redirect(saliencies.start(researcher_of(request), data["corpus"], options, sample))
        return render_admin(request, "studies/form.html", "Compute saliencies", form=form, submit="Compute")

    def upload_view(self, request: HttpRequest) -> HttpResponse:
        form = UploadForm(
            researcher_of(request), request.POST or None, request.FILES or None, initial=request.GET.dict()
        )
        if form.is_valid():
            return redirect(saliencies_upload.start(researcher_of(request), **form.cleaned_data))
        return render_admin(request, "studies/form.html", "Upload scores", form=form, submit="Upload")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        score_set = get_object_or_404(
            self.get_queryset(request), pk=int(object_id) if object_id.isdecimal() else 0
        )
        rows = Paginator(saliencies.rows_of(score_set), SENTENCES_PER_PAGE).get_page(request.GET.get("page"))
        as_bars = request.GET.get("display") == "bars"
        pictures = [
            picture_of("bars" if as_bars else "heatmap", each.tokens, each.signed, each.gaps or ())
            for each in map(saliencies.scored, rows)
        ]
        return render_admin(
            request,
            "analysis/saliencies.html",
            f"Saliencies of {score_set.corpus}",
            score_set=score_set,
            rows=rows,
            pictures=list(zip(rows, pictures, strict=True)),
            as_bars=as_bars,
        )

    def download_view(self, request: HttpRequest, key: int) -> HttpResponseBase:
        score_set = get_object_or_404(self.get_queryset(request), pk=key)
        return download("saliencies.jsonl", saliencies.file_lines(score_set))
