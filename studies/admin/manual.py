"""The manual inside the panel, and the part of it that helps with each page."""

import re
from itertools import pairwise
from pathlib import Path

from django.conf import settings
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.utils.text import slugify
from markdown_it import MarkdownIt

from studies.admin.downloads import download
from studies.admin.pages import render_admin

FIRST_PAGE = "index.md"
OF_A_STUDY = {
    "material items": "design.md#items",
    "classes": "design.md#classes-and-fields",
    "design item": "design.md",
    "condition arrangement": "design.md#conditions",
    "stage": "design.md#stages",
    "question": "design.md#questions",
    "questionnaire": "items-file.md#the-questionnaire-table",
    "plan": "design.md#the-analysis-plan",
    "phrases": "design.md#languages",
    "overview": "tutorial.md#5-try-it",
    "settings participants comments": "recruiting.md#quality-rules",
    "power": "power.md",
    "preregistration": "preregistration.md",
    "recruiting": "recruiting.md#routes",
    "rehearse": "recruiting.md#rehearsal",
    "launch": "design.md#the-launch-check",
    "review": "paying.md#review",
    "pay log": "paying.md#the-ledger",
    "results decisions": "report.md",
    "returns": "justifications.md#the-decision-study",
    "export": "publishing.md",
}
"""By the slugs of a study's pages."""
OF_OTHER_PAGES = {
    "studies_study_add": "tutorial.md#3-make-the-study",
    "studies_study_import": "study-file.md",
    "studies_corpus": "word-rating.md#choose-the-sentences",
    "studies_job": "report.md",
    "analysis_scoreset": "saliencies.md#from-a-classifier",
    "analysis_correctedset": "correcting-heatmaps.md",
    "analysis_powerplan": "power.md",
    "justification": "justifications.md#in-the-panel",
    "api-token": "reference/api.md",
    "lab": "preregistration.md#your-lab",
    "auth": "hosting.md",
}
"""By the beginning of a route's name."""

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


def help_for(request: HttpRequest) -> str:
    """Return the address of the part of the manual that is about the request's page."""
    match = request.resolver_match
    slug, route = (match.kwargs.get("slug"), match.url_name or "") if match else (None, "")
    places = [place for slugs, place in OF_A_STUDY.items() if slug in slugs.split()]
    places += [place for start, place in OF_OTHER_PAGES.items() if route.startswith(start)]
    return address_of(places[0] if places else FIRST_PAGE)


def address_of(place: str) -> str:
    page, mark, anchor = place.partition("#")
    return reverse("manual", args=[page]) + mark + anchor


def manual(request: HttpRequest, name: str) -> HttpResponseBase:
    files = {path.relative_to(settings.MANUAL).as_posix(): path for path in settings.MANUAL.rglob("*.*")}
    if name not in files:
        raise Http404
    if files[name].suffix != ".md":
        return download(name, [files[name].read_bytes()], inline=True)
    title, html = _rendered(files[name])
    return render_admin(request, "studies/manual.html", title, html=html)


def _rendered(path: Path) -> tuple[str, str]:
    tokens, headings = _markdown.parse(path.read_text(encoding="utf-8")), []
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open":
            opening.attrSet("id", slugify(content.content))
            headings.append(content.content)
    html = _markdown.renderer.render(tokens, _markdown.options, {})
    # Wide ones scroll, which a keyboard can do only if they take the focus.
    return headings[0], re.sub(
        r"<(table|pre)>", r'<\1 tabindex="0">', re.sub(r' style="text-align:\w+"', "", html)
    )
