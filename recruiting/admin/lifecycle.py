"""Launching, pausing, resuming and closing a study."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from recruiting.services import lifecycle, recruiting
from studies.admin.pages import render_page, study_page
from studies.kinds import kind_of
from studies.models import Study
from studies.services import checks


@study_page("launch")
def launch(request: HttpRequest, study: Study) -> HttpResponse:
    if not study.is_draft:
        return redirect(study)
    if request.method == "POST":
        total = request.POST.get("confirmed_total", "")
        lifecycle.launch(study, request.user, confirmed_total=int(total) if total.isdecimal() else None)
        messages.success(request, "The study is open.")
        return redirect(study)
    problems = lifecycle.launch_problems(study)
    return render_page(
        request,
        study,
        "recruiting/launch.html",
        problems=problems,
        warnings=checks.launch_warnings(study),
        confirmation=None if problems else recruiting.confirmation(study),
        kind=kind_of(study),
    )


@study_page("pause")
@require_POST
def pause(request: HttpRequest, study: Study) -> HttpResponse:
    lifecycle.pause(study, request.user)
    return redirect(study)


@study_page("resume")
@require_POST
def resume(request: HttpRequest, study: Study) -> HttpResponse:
    lifecycle.resume(study, request.user)
    return redirect(study)


@study_page("close")
@require_POST
def close(request: HttpRequest, study: Study) -> HttpResponse:
    lifecycle.close(study, request.user)
    return redirect(study)
