from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path

from explainee.errors import InputError
from justification.admin.forms import (
    ClassifierForm,
    ColumnsForm,
    JustifyForm,
    MineForm,
    TrainForm,
    UploadForm,
)
from justification.models import Classifier, DataSet, TrainingTable
from justification.services import classifiers, data_sets
from studies.admin.downloads import download
from studies.admin.pages import render_admin, researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.models import visible_to

FEATURES_LISTED = 200


@admin.register(Classifier)
class ClassifierAdmin(ScopedAdmin):
    list_display = ["name", "data_sets_justified", "owner", "created_at"]
    intro = (
        "A classifier is what Explainee justifies in words. Train one on a table, or upload a model file. "
        "Its page then justifies a data set, from which a study draws its cases."
    )
    links = {
        "Upload a model file": "admin:justification_classifier_upload",
        "Train a classifier": "admin:justification_classifier_add",
    }
    form = ClassifierForm
    change_form_template = "justification/classifier.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Classifier]:
        return super().get_queryset(request).defer("document", "glossary_csv")

    def data_sets_justified(self, classifier: Classifier) -> int:
        return DataSet.objects.filter(classifier=classifier, size__isnull=False).count()

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        own = [
            path("upload/", view(self.upload_view), name="justification_classifier_upload"),
            path("<int:pk>/justify/", view(self.justify_view), name="justification_classifier_justify"),
            path("<int:pk>/columns/", view(self.columns_view), name="justification_classifier_columns"),
            path("<int:pk>/mine/", view(self.mine_view), name="justification_classifier_mine"),
            path("<int:pk>/files/<str:name>", view(self.file_view), name="justification_classifier_file"),
        ]
        return own + super().get_urls()

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        def train(**values: Any) -> object:
            return classifiers.start_training(researcher_of(request), **values)

        return _form_page(
            request, TrainForm, "Train a classifier", "Train", train, "justification/train.html"
        )

    def upload_view(self, request: HttpRequest) -> HttpResponse:
        def upload(**values: Any) -> object:
            return classifiers.upload(researcher_of(request), **values)

        return _form_page(request, UploadForm, "Upload a classifier", "Upload", upload)

    def justify_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        classifier = _classifier(request, pk)

        def justify(source: Any, **options: Any) -> object:
            return data_sets.start_justifying(
                researcher_of(request), classifier, source, data_sets.Options(**options)
            )

        return _form_page(request, JustifyForm, f"Justify a data set with {classifier}", "Justify", justify)

    def columns_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        classifier = _classifier(request, pk)
        table = get_object_or_404(TrainingTable.objects.defer("content"), classifier=classifier)
        form = ColumnsForm(request.POST or None, table=table)
        if form.is_valid():
            method, encoding = form.cleaned_data["method"], form.cleaned_data.get("encoding", "")
            return redirect(
                classifiers.train_again(
                    researcher_of(request), classifier, method, form.changed_uses, encoding
                )
            )
        intro = (
            "Choose what each column is taken for. This trains a new classifier, and keeps the present one."
        )
        title = f"The columns of {classifier}"
        return render_admin(request, "studies/form.html", title, form=form, intro=intro, submit="Train again")

    def mine_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        classifier = _classifier(request, pk)

        def mine(source: Any) -> object:
            return classifiers.start_mining(researcher_of(request), classifier, source)

        return _form_page(request, MineForm, f"Mine definitions for {classifier}", "Mine", mine)

    def file_view(self, request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
        classifier = _classifier(request, pk)
        if name == "model.json":
            return download(name, [classifier.document])
        if name == "glossary.csv":
            # The mark makes Excel read it as UTF-8.
            return download(
                name, ["\ufeff", classifier.glossary.covering(classifier.model_file.columns).csv()]
            )
        raise Http404

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        classifier = context["original"]
        glossary, columns = classifier.glossary, classifier.model_file.columns
        context.update(
            title=classifier.name,
            subtitle=None,
            show_save_and_add_another=False,
            feature_count=len(columns),
            glossary_notice=glossary.unused_notice(columns),
            uses=TrainingTable.objects.filter(classifier=classifier)
            .values_list("columns", flat=True)
            .first(),
            features=[
                (name, glossary.name(name), glossary.definitions(name)) for name in columns[:FEATURES_LISTED]
            ],
            data_sets=classifier.data_sets.filter(size__isnull=False),
        )
        return super().render_change_form(request, context, *args, **kwargs)


def _classifier(request: HttpRequest, pk: int) -> Classifier:
    return get_object_or_404(visible_to(researcher_of(request), Classifier), pk=pk)


def _form_page(
    request: HttpRequest,
    form_class: type[forms.Form],
    title: str,
    submit: str,
    act: Callable[..., Any],
    template: str = "studies/form.html",
) -> HttpResponse:
    """Show a form. `act` takes its values and returns the row to go to."""
    form = (
        form_class(request.POST, request.FILES)
        if request.method == "POST"
        else form_class(initial=request.GET.dict())
    )
    if form.is_valid():
        try:
            return redirect(act(**form.cleaned_data))
        except InputError as error:
            form.add_error("source", str(error))
    return render_admin(request, template, title, form=form, submit=submit)
