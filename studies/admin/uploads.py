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

from explainee.errors import InputError
from explainee.files import Source
from studies.models import Job

Handler = Callable[[HttpRequest], HttpResponse]
LONGEST_KEPT_VALUE = 300
# What the forms offer. A file's name, and the API, can choose any encoding that Python knows.
ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western European",
    "mac-roman": "Western European, from a Mac",
    "cp1250": "Central European",
    "iso8859-2": "Central European, from Unix",
    "mac-latin2": "Central European, from a Mac",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "koi8-u": "Cyrillic, from Unix",
    "mac-cyrillic": "Cyrillic, from a Mac",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese, Big5",
    "cp932": "Japanese, Shift JIS",
    "euc_jp": "Japanese, from Unix",
    "cp949": "Korean",
}


class EncodingField(forms.ChoiceField):
    """An encoding for `Source.with_encoding`. The blank choice leaves the file as it is read now."""

    def __init__(self, blank: str = "Keep it as it is") -> None:
        choices = [("", blank), *((name, f"{label} ({name})") for name, label in ENCODINGS.items())]
        widget = forms.Select(attrs={"aria-label": "Encoding"})
        super().__init__(label="Encoding", choices=choices, required=False, widget=widget)


class SourceInput(forms.FileInput):
    """A file with its sheet or encoding. admin.js reveals the one that fits the chosen file."""

    def render(self, name: str, *args: Any, **kwargs: Any) -> Any:
        return format_html(
            '{}<label class="of-file" data-for-workbook hidden>Sheet, if there are several '
            '<input name="{}_sheet" maxlength="31"></label><label class="of-file" hidden>Encoding {}</label>',
            super().render(name, *args, **kwargs),
            name,
            EncodingField("Find it out").widget.render(f"{name}_encoding", ""),
        )

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        if file := super().value_from_datadict(data, files, name):
            file.sheet = data.get(f"{name}_sheet", "").replace("\0", "").strip()[:31]
            file.chosen_encoding = data.get(f"{name}_encoding", "")
        return file


class SourceField(forms.FileField):
    """An uploaded file, as the `Source` that the readers take."""

    widget = SourceInput

    def clean(self, data: Any, initial: Any = None) -> Source | None:
        if not (file := super().clean(data, initial)):
            return None
        has_sheet = file.sheet and file.name.lower().endswith(".xlsx")
        source = Source(f"{file.name[-200:]}#{file.sheet}" if has_sheet else file.name, file.read())
        try:
            file.source = source.with_encoding(file.chosen_encoding)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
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
