"""An upload shows what was understood of it, and one that fails in a job leads back to its form."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import resolve
from django.utils.html import format_html

from explainee.files import Source
from studies.models import Job

Handler = Callable[[HttpRequest], HttpResponse]
LONGEST_KEPT_VALUE = 300


class FileAndSheetInput(forms.FileInput):
    """admin.js reveals the second field once a workbook is chosen."""

    def render(self, name: str, *args: Any, **kwargs: Any) -> Any:
        return format_html(
            '{}<label class="sheet" hidden>Sheet, if there are several <input name="{}_sheet" '
            'maxlength="31"></label>',
            super().render(name, *args, **kwargs),
            name,
        )

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        if file := super().value_from_datadict(data, files, name):
            file.sheet = data.get(f"{name}_sheet", "").replace("\0", "").strip()[:31]
        return file


class SourceField(forms.FileField):
    """An uploaded file, as the `Source` that the readers take."""

    widget = FileAndSheetInput

    def clean(self, data: Any, initial: Any = None) -> Source | None:
        if not (file := super().clean(data, initial)):
            return None
        has_sheet = file.sheet and file.name.lower().endswith(".xlsx")
        file.source = Source(f"{file.name[-200:]}#{file.sheet}" if has_sheet else file.name, file.read())
        return file.source


def follow_uploads(get_response: Handler) -> Handler:
    """Middleware, so that it holds for every form with a `SourceField`."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.method == "POST" and request.path.startswith("/admin/") and response.status_code == 302:
            sources = [file.source for file in request.FILES.values() if hasattr(file, "source")]
            for source in (each for each in sources if each.understood.count):
                shown = {"name": source.name, "understood": source.understood}
                messages.info(request, render_to_string("studies/understood.html", shown))
            if sources:
                _remember_form(request, response["Location"])
        return response

    return middleware


def _remember_form(request: HttpRequest, led_to: str) -> None:
    page = resolve(urlsplit(led_to).path)
    if page.url_name != "studies_job_change":
        return
    values = request.GET.copy()
    for name, value in request.POST.dict().items():
        if name != "csrfmiddlewaretoken" and 0 < len(value) <= LONGEST_KEPT_VALUE:
            values[name] = str(value)
    Job.objects.filter(pk=page.kwargs["object_id"]).update(
        form_address=f"{request.path}?{values.urlencode()}"
    )
