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

FIRST_PAGE = "own-studies.md"
OF_A_STUDY = {
    "material items": "own-studies.md#2-bring-the-items",
    "classes": "own-studies.md#classes-and-fields",
    "design item": "own-studies.md#3-shape-the-design",
    "condition arrangement": "own-studies.md#conditions",
    "stage": "own-studies.md#stages",
    "question": "own-studies.md#questions",
    "questionnaire": "items-file.md#the-questionnaire-table",
    "plan": "own-studies.md#the-analysis-plan",
    "phrases": "own-studies.md#languages",
    "overview": "own-studies.md#4-try-launch-and-analyse",
    "settings participants comments": "recruiting.md#quality-rules",
    "power": "power.md",
    "preregistration": "preregistration.md",
    "recruiting": "recruiting.md#routes",
    "rehearse": "recruiting.md#rehearsal",
    "launch": "own-studies.md#the-launch-check",
    "review": "recruiting.md#review",
    "pay log": "recruiting.md#pay",
    "results decisions": "reading-the-report.md",
    "returns": "decision-study.md#a-bonus-for-the-best",
    "export": "reference.md#exports",
}
"""By the slugs of a study's pages."""
OF_OTHER_PAGES = {
    "studies_study_add": "own-studies.md#1-choose-a-template",
    "studies_study_import": "study-file.md",
    "studies_corpus": "saliencies.md#sentences",
    "studies_job": "reading-the-report.md",
    "analysis_scoreset": "saliencies.md#from-a-classifier",
    "analysis_correctedset": "correcting-heatmaps.md",
    "analysis_powerplan": "power.md",
    "justification": "justifications.md#in-the-admin-panel",
    "api-token": "reference.md#http-api",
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
