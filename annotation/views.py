"""The participant's pages. One address shows whichever step they are at, so reload and back are harmless."""

from typing import Any

from csp.utils import build_policy
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods

from annotation.phrases import PHRASES
from annotation.services import answers, erasure, journey, screening, tokens
from explainee.display import FONT_FILE, stylesheet
from explainee.errors import InputError
from recruiting.services import recruiting
from studies import limits
from studies.kinds import kind_of
from studies.models import Participant, Study
from studies.services import seats

Status = Participant.Status


@require_GET
@never_cache
@xframe_options_exempt
def join(request: HttpRequest, key: str) -> HttpResponse:
    if limits.over_rate(f"arrivals:{limits.client_address(request)}", limits.ARRIVALS_PER_ADDRESS):
        return _notice(request, None, "too_many", status=429)
    launched = Study.objects.exclude(state=Study.State.DRAFT).defer("settings")
    if (study := launched.filter(key=key).first()) is None:
        return _notice(request, None, "bad_link", status=404)
    try:
        arrival = recruiting.arrival(study, request.GET.dict())
    except InputError:
        return _notice(request, study, "bad_link", status=400)
    if arrival.only_looking:
        return _page(request, study, "instructions", only_looking=True)
    try:
        return redirect(tokens.page_of(journey.arrive(study, arrival)))
    except journey.NotAdmitted as refusal:
        return _notice(request, study, str(refusal))


# The token in the address is the only credential, so there is no cookie for a forged request to use.
@csrf_exempt
@require_http_methods(["GET", "POST"])
@never_cache
@xframe_options_exempt
def participate(request: HttpRequest, token: str) -> HttpResponse:
    people = Participant.objects.select_related("study").defer("study__settings")
    if (participant := people.filter(pseudonym=tokens.pseudonym_in(token) or "").first()) is None:
        return _notice(request, None, "bad_link", status=404)
    if limits.over_rate(f"participant:{participant.pseudonym}", limits.REQUESTS_PER_PARTICIPANT):
        return _notice(request, participant.study, "too_many", status=429)
    if participant.status == Status.ABANDONED and "withdraw" not in request.GET:
        seats.resume(participant)
    if request.method == "POST":
        _act(request, participant)
        return redirect(request.path)
    screen, context = _screen(request, participant, token)
    return _page(request, participant.study, screen, participant=participant, **context)


def _act(request: HttpRequest, participant: Participant) -> None:
    def number(name: str) -> int:
        digits = request.POST.get(name, "")
        return int(digits) if digits.isdecimal() and len(digits) < 10 else 0

    match request.POST.get("step"):
        case "agree":
            journey.agree(participant, number("version"))
        case "decline":
            journey.decline(participant)
        case "screen":
            passed = screening.passes(participant, number("width"), request.POST.getlist("digit"))
            journey.conclude_screen(participant, passed=passed)
        case "start":
            journey.start(participant)
        case "withdraw":
            erasure.withdraw(participant)


def _screen(request: HttpRequest, participant: Participant, token: str) -> tuple[str, dict[str, Any]]:
    if "withdraw" in request.GET and participant.status in (
        Status.ACTIVE,
        Status.ABANDONED,
        Status.COMPLETED,
    ):
        return "withdraw", {}
    if participant.status == Status.ARRIVED:
        return "consent", {"consent": journey.consent_on_offer(participant)}
    if participant.status == Status.SCREENING:
        return "screen", {"plates": [screening.plate(digit) for digit in screening.plate_digits(participant)]}
    if participant.status == Status.ACTIVE:
        if participant.started_at is None:
            return "instructions", {}
        step = answers.next_step(participant.pseudonym)
        if step.position is not None:
            Participant.objects.filter(pk=participant.pk).update(page_loads=F("page_loads") + 1)
            api = reverse("answers", args=[token])
            return "trials", {"step": step, "total": participant.trials.count(), "api": api}
        participant.refresh_from_db()
    way_out = None if participant.is_preview else recruiting.exit_for(participant)
    return "end", {"exit": way_out, "notice": PHRASES[participant.study.language].get(participant.status)}


def _notice(request: HttpRequest, study: Study | None, phrase: str, status: int = 200) -> HttpResponse:
    response = _page(request, study, "end", notice=PHRASES[study.language if study else "en"][phrase])
    response.status_code = status
    return response


def _page(request: HttpRequest, study: Study | None, screen: str, **context: Any) -> HttpResponse:
    context |= {"study": study, "screen": f"annotation/screens/{screen}.html", "name": screen}
    context |= {"words": PHRASES[study.language if study else "en"], "kind": study and kind_of(study)}
    response = render(
        request, "annotation/page.html", context | {"comment_limit": limits.MAX_COMMENT_CHARACTERS}
    )
    if study:
        origins = recruiting.origins(study)
        allowed = {
            "frame-ancestors": origins.framing or ["'none'"],
            "form-action": ["'self'", *origins.submitting],
        }
        response["Content-Security-Policy"] = build_policy(replace=allowed)
    return response


@require_GET
@cache_control(max_age=3600)
def display_stylesheet(request: HttpRequest) -> HttpResponse:
    return HttpResponse(stylesheet(static(f"font/{FONT_FILE.name}")), "text/css; charset=utf-8")
