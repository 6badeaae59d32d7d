from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from explainee.text import MAX_SENTENCES, MAX_TOKENS
from studies.admin.pages import render_admin, researcher_of
from studies.admin.scoped import ScopedAdmin
from studies.admin.uploads import SourceField
from studies.models import Corpus
from studies.models.corpus import LANGUAGES
from studies.services import corpora

ACTIONS: list[Callable[[Corpus], tuple[str, str]]] = []
"""The buttons that other apps add to a corpus's page, as functions that return a label and an address."""


class UploadForm(forms.Form):
    file = SourceField(
        help_text=(
            "CoNLL-U; or a table (CSV, .xlsx) with a column named text and perhaps one named id; or plain "
            f"text with one sentence a line. At most {MAX_SENTENCES:,} sentences of {MAX_TOKENS} tokens."
        )
    )
    language = forms.ChoiceField(choices=LANGUAGES.items())
    name = forms.CharField(max_length=200, required=False, help_text="By default, the file's name.")
    study = forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)


@admin.register(Corpus)
class CorpusAdmin(ScopedAdmin):
    list_display = ["name", "language", "sentence_count", "owner", "created_at"]
    fields = ["name", "shared_with", "seen"]
    change_form_template = "studies/corpus.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Corpus]:
        return super().get_queryset(request).annotate(size=Count("sentences")).order_by("-pk")

    @admin.display(description="sentences")
    def sentence_count(self, corpus: Any) -> str:
        return f"{corpus.size:,}"

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = UploadForm(request.POST or None, request.FILES or None, initial=request.GET.dict())
        if form.is_valid():
            data = form.cleaned_data
            return redirect(
                corpora.upload(
                    researcher_of(request), data["file"], data["language"], data["name"], data["study"]
                )
            )
        return render_admin(request, "studies/form.html", "Upload sentences", form=form, submit="Upload")

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        corpus = context["original"]
        rows = Paginator(corpus.sentences.all(), 25).get_page(request.GET.get("page"))
        context.update(rows=rows, corpus_actions=[action(corpus) for action in ACTIONS])
        context.update(title=corpus.name, subtitle=None, show_save_and_add_another=False)
        return super().render_change_form(request, context, *args, **kwargs)
