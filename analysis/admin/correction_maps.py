from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path

from analysis.models import CorrectedSet
from analysis.services import correction_maps
from analysis.services.reports import finished_fits, fit_name
from explainee.correction import PerceptionModel, shipped_model
from explainee.display.saving import FORMATS, file_content
from explainee.errors import InputError
from explainee.files import Source
from studies.admin.downloads import download
from studies.admin.pages import render_admin, researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.admin.uploads import SourceField
from studies.models import Job, ScoreSet, visible_to

MAPS_PER_PAGE = 20
REFERENCES = {
    "average": "Average: the mean of the model's ratings at each saliency",
    "paper": "Paper: the median of 10,001 random contexts",
}


class MapsForm(forms.Form):
    score_set = forms.ModelChoiceField(ScoreSet.objects.none(), label="Saliencies")
    fit = forms.ModelChoiceField(
        Job.objects.none(),
        label="Perception model",
        required=False,
        empty_label="The shipped model of the corpus's language",
    )
    all_terms = forms.BooleanField(
        label="With all of the paper's terms",
        required=False,
        help_text="Otherwise the shipped model has only those that predict new readers.",
    )
    file = SourceField(label="Or a model file", required=False, help_text="The model.json of any analysis.")
    reference = forms.ChoiceField(
        choices=REFERENCES.items(), help_text="The context that counts as unbiased."
    )
    display_index = forms.IntegerField(
        label="Heatmaps seen before",
        min_value=0,
        max_value=10**6,
        required=False,
        help_text="How many heatmaps the reader has seen before. By default, the average over a study.",
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        fields["score_set"].queryset = visible_to(user, ScoreSet).select_related("corpus")
        fields["score_set"].label_from_instance = lambda scores: f"{scores.corpus}: {scores}"
        fields["fit"].queryset = finished_fits(user)
        fields["fit"].label_from_instance = fit_name

    def named_model(self) -> tuple[PerceptionModel | None, str]:
        fit, file, corpus = (
            self.cleaned_data["fit"],
            self.cleaned_data["file"],
            self.cleaned_data["score_set"].corpus,
        )
        if fit and file:
            raise InputError("Choose a perception model or upload one, not both.")
        if fit:
            return PerceptionModel.load(Source("model.json", fit.read("model.json"))), fit_name(fit)
        if file:
            return PerceptionModel.load(file), file.name
        name = f"Shipped {corpus.get_language_display()} model"
        if self.cleaned_data["all_terms"]:
            return shipped_model(corpus.language, "paper"), f"{name} with all of the paper's terms"
        return None, f"{name}, applied only where it is expected to help"


@admin.register(CorrectedSet)
class CorrectedSetAdmin(ScopedAdmin):
    list_display = ["__str__", "score_set", "model_name", "removed", "created_at"]
    list_select_related = ["score_set__corpus"]

    @admin.display(description="predicted bias removed")
    def removed(self, maps: CorrectedSet) -> str:
        return f"{maps.removed_share:.1%}"

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:key>/maps.<slug:format>", guarded(self.file_view), name="analysis_correctedset_file"),
            path(
                "<int:key>/map-<int:row_key>.<slug:format>",
                guarded(self.picture_view),
                name="analysis_correctedset_picture",
            ),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = MapsForm(
            researcher_of(request), request.POST or None, request.FILES or None, initial=request.GET.dict()
        )
        if form.is_valid():
            data = form.cleaned_data
            try:
                model, name = form.named_model()
                settings = data["reference"], data["display_index"]
                return redirect(
                    correction_maps.start(researcher_of(request), data["score_set"], model, name, *settings)
                )
            except InputError as error:
                form.add_error(None, str(error))
        return render_admin(
            request, "studies/form.html", "Make correction maps", form=form, submit="Make the maps"
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        maps = get_object_or_404(
            self.get_queryset(request), pk=int(object_id) if object_id.isdecimal() else 0
        )
        rows = Paginator(correction_maps.rows_of(maps), MAPS_PER_PAGE).get_page(request.GET.get("page"))
        return render_admin(
            request,
            "analysis/correction_maps.html",
            str(maps),
            maps=maps,
            removed=self.removed(maps),
            formats=correction_maps.FILES,
            rows=rows,
            pictures=[(row, correction_maps.map_of(row).pictures()) for row in rows],
        )

    def file_view(self, request: HttpRequest, key: int, format: str) -> HttpResponseBase:
        maps = get_object_or_404(self.get_queryset(request), pk=key)
        if format not in correction_maps.FILES:
            raise Http404
        return download(f"correction-maps.{format}", correction_maps.FILES[format](maps))

    def picture_view(self, request: HttpRequest, key: int, row_key: int, format: str) -> HttpResponseBase:
        maps = get_object_or_404(self.get_queryset(request), pk=key)
        row = get_object_or_404(correction_maps.rows_of(maps), pk=row_key)
        if format not in FORMATS:
            raise Http404
        try:
            content = file_content(correction_maps.map_of(row).pictures(), format)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("admin:analysis_correctedset_change", key)
        return download(f"correction-map-{row.original.sentence.position + 1}.{format}", [content])
