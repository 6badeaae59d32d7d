"""The Recruiting tab: the route by which a study finds its participants, and what it offers them."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from explainee.errors import InputError
from recruiting.admin.recruiting_form import FIELDS, RecruitingForm
from recruiting.recruiters.routes import RECRUITERS, offered_routes, recruitment_of, uses_platform
from recruiting.services import addresses, quotes, recruiting
from recruiting.services.sync_schedule import request_sync
from studies.admin.pages import render_page, researcher_of, study_page
from studies.models import Recruitment, Study
from studies.money import format_money
from studies.services import audit, drafts, seats


def is_real(study: Study) -> bool:
    return not study.simulated


@study_page("recruiting", tab="Recruiting", when=is_real)
def recruiting_page(request: HttpRequest, study: Study) -> HttpResponse:
    user, route = researcher_of(request), request.GET.get("route")
    if request.method != "POST":
        return _show(request, study, form_for(study, user, route))
    if (form := save(study, user, route, request.POST)).errors:
        return _show(request, study, form)
    messages.success(request, "The settings were saved.")
    return redirect(study.page_url("recruiting"))


def save(study: Study, user: User, route: str | None, data: Any) -> RecruitingForm:
    """Store the settings, unless the form that is returned has errors."""
    with seats.locked(study.pk) as current:
        form = form_for(current, user, route, data)
        if not form.is_valid():
            return form
        recruitment = form.save(commit=False)
        if current.is_draft or recruitment.pk is None:
            recruitment.save()
        else:
            # Only these columns: a synchronisation may be writing the others.
            recruitment.save(update_fields=FIELDS[recruitment.route])
        if not (current.is_draft or uses_platform(current)):
            recruiting.note_address(current)
        if not current.is_draft and form.has_changed():
            changes = [
                _change(recruitment, name) for name in form.changed_data if name in FIELDS[recruitment.route]
            ]
            audit.record(current, user, "edited recruiting", ", ".join(changes))
            request_sync(current)
    return form


@study_page("synchronise", when=is_real)
@require_POST
def synchronise(request: HttpRequest, study: Study) -> HttpResponse:
    request_sync(study)
    messages.success(request, "The platform is being asked. Reload in a moment.")
    return redirect(study.page_url("review"))


def _change(recruitment: Recruitment, name: str) -> str:
    if name == "top_up_budget":
        return f"budget {format_money(recruitment.top_up_budget, recruitment.currency)}"
    # An address's query can hold the token with which a site grants credit.
    value = str(getattr(recruitment, name)).partition("?")[0]
    return f"{name.replace('_', ' ')}: {value or 'none'}"


def form_for(study: Study, user: User, route: str | None, data: Any = None) -> RecruitingForm:
    """Return the form for a route, by default the study's. A route is stored only with valid settings."""
    recruitment = Recruitment.objects.filter(study=study).first() or Recruitment(study_id=study.pk)
    route = route or recruitment.route
    if route not in offered_routes(study):
        raise InputError(
            f"There is no such way of recruiting. Choose from: {', '.join(offered_routes(study))}."
        )
    if route != recruitment.route:
        drafts.require_draft(study)
        kept = set(FIELDS[route]) - {"completion_url", "early_exit_url", "countries"}
        for name in set(FIELDS[recruitment.route]) - kept:
            setattr(recruitment, name, getattr(Recruitment(), name))
        recruitment.route = route
        if route == Recruitment.Route.MTURK:
            recruitment.currency = "USD"
    return RecruitingForm(data, instance=recruitment, study=study, user=user)


def _show(request: HttpRequest, study: Study, form: RecruitingForm) -> HttpResponse:
    stored = recruitment_of(study)
    is_stored = form.route == stored.route
    rate = quotes.expected_rate(study) if is_stored and stored.reward else None
    return render_page(
        request,
        study,
        "recruiting/recruiting.html",
        form=form,
        routes=[(route, route.label) for route in offered_routes(study)],
        address_problem=addresses.unreachable(study)
        if study.is_draft
        else addresses.problem_since_launch(study),
        stored=stored,
        notice=RECRUITERS[form.route].notice,
        link=recruiting.link_to_hand_out(study) if is_stored else "",
        rate=rate,
        rate_warning=rate and quotes.pay_warning(rate.amount, stored.currency),
    )
