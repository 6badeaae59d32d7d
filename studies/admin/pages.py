"""A study's pages in the admin panel. Any app can add one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from explainee.errors import InputError
from studies.models import Study, visible_to

View = Callable[[HttpRequest, Study], HttpResponseBase]


@dataclass(frozen=True)
class Page:
    slug: str
    view: View
    tab: str
    when: Callable[[Study], bool]


TAB_GROUPS = {
    "Study": ("overview", "material", "design", "settings"),
    "Plan": ("power", "preregistration", "recruiting"),
    "Run": ("participants", "comments", "review", "pay", "log"),
    "Publish": ("results", "returns", "export"),
}
"""The pages that have a tab, in their order."""
PAGES: dict[str, Page] = {}
PANELS: list[Callable[[Study], str]] = []
"""What other apps add to the dashboard: functions that return safe HTML."""


def study_page(
    slug: str, *, tab: str = "", when: Callable[[Study], bool] = lambda study: True
) -> Callable[[View], View]:
    """Serve a view at `study.page_url(slug)` to those who may see the study.

    With `tab`, the study's pages link to it under that name, where `TAB_GROUPS` lists it.
    """

    def register(view: View) -> View:
        PAGES[slug] = Page(slug, view, tab, when)
        return view

    return register


def researcher_of(request: HttpRequest) -> User:
    """Who is logged in. The admin panel and the API let nobody else reach a view."""
    return cast(User, request.user)


def serve(request: HttpRequest, study_id: int, slug: str) -> HttpResponseBase:
    study = get_object_or_404(visible_to(researcher_of(request), Study), pk=study_id)
    page = PAGES.get(slug)
    if page is None:
        raise Http404
    if not page.when(study):
        if "seen" not in request.POST:
            raise Http404
        # A form that was opened while the study was a draft.
        messages.error(
            request, "Nothing was done, because the study has been launched since you opened the page."
        )
        return redirect(study)
    try:
        return page.view(request, study)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(study.page_url(slug if page.tab and request.method == "POST" else "overview"))


def frame(request: HttpRequest, study: Study) -> dict[str, Any]:
    """What the heading and the tabs of every study page need."""
    tabs: dict[str, list[tuple[str, str, bool]]] = {}
    for group, slugs in TAB_GROUPS.items():
        for page in (PAGES[slug] for slug in slugs if PAGES[slug].when(study)):
            address = study.page_url(page.slug)
            tabs.setdefault(group, []).append((page.tab, address, request.path == address))
    return admin.site.each_context(request) | {"study": study, "tabs": tabs, "title": str(study)}


def render_page(request: HttpRequest, study: Study, template: str, **context: Any) -> TemplateResponse:
    """Render a template that extends studies/page.html."""
    return TemplateResponse(request, template, frame(request, study) | context)


def render_admin(request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
    """Render a page of the admin panel that belongs to no study."""
    return TemplateResponse(request, template, admin.site.each_context(request) | {"title": title} | context)
