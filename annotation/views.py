"""The participant's pages. One address shows whichever step they are at, so reload and back are harmless."""

from typing import Any, cast

from csp.utils import build_policy
from django.conf import settings
from django.db.models import F, Max
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods

from annotation.services import answers, erasure, frozen, journey, rendering, screening, tokens
from annotation.services.rendering import page_context
from explainee.design.stages import Instructions
from explainee.display import FONT_FILE, stylesheet
from explainee.errors import InputError
from recruiting.services import recruiting
from studies import limits
from studies.models import Participant, Picture, Study
from studies.phrases import shipped_phrases
from studies.services import consent, seats

Status = Participant.Status
DISPLAY_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src "
    "'unsafe-inline'; img-src data: blob:; media-src data: blob:; font-src data:; frame-src 'none'; "
    "form-action 'none'; base-uri 'none'; webrtc 'block'"
)
"""An own display inherits this from the frame around it. There, `frame-src` keeps it from navigating."""
Screen = tuple[str, dict[str, Any]]
"""A template under annotation/screens, and its context."""


# These pages set no cookie: a token in the address or the form is the only credential.
@csrf_exempt
@require_http_methods(["GET", "POST"])
@never_cache
@xframe_options_exempt
def join(request: HttpRequest, key: str) -> HttpResponse:
    if limits.over_rate(f"arrivals:{limits.client_address(request)}", limits.ARRIVALS_PER_ADDRESS):
        return _notice(request, None, "too_many", status=429)
    launched = Study.objects.exclude(state=Study.State.DRAFT).defer("settings")
    if (study := launched.filter(key=key).first()) is None:
        return _notice(request, None, "bad_link", status=404)
    if request.method == "POST":
        return _earlier_page(request, study)
    try:
        arrival = recruiting.arrival(study, request.GET.dict())
    except InputError:
        return _notice(request, study, "bad_link", status=400)
    if arrival.only_looking:
        return _page(request, study, "instructions", html=_first_instructions(study), only_looking=True)
    try:
        return redirect(tokens.page_of(journey.arrive(study, arrival)))
    except journey.NotAdmitted as refusal:
        # Whoever accepted the task on a platform needs a way back, unless they may still get in.
        way_out = (
            None if str(refusal) in ("not_open", "busy") else recruiting.exit_for_refused(study, arrival)
        )
        return _notice(request, study, str(refusal), is_stranger=not arrival.platform_id, exit=way_out)


def _first_instructions(study: Study) -> str:
    """Return the first page for somebody who has no condition yet. It names no model if some have none."""
    way = min(study.itineraries, key=lambda each: any(condition.has_a_model for condition in each.conditions))
    return rendering.instructions_html(
        frozen.task_for(study), cast(Instructions, study.stages[way.pages[0]]), []
    )


def _earlier_page(request: HttpRequest, study: Study) -> JsonResponse:
    """For a browser that has opened the plain link again, and remembers the token of its first visit."""
    earlier = journey.recognise(study, request.POST.get("earlier", ""), request.POST.get("new", ""))
    if earlier is None:
        raise Http404
    return JsonResponse({"page": tokens.page_of(earlier)})


@csrf_exempt
@require_http_methods(["GET", "POST"])
@never_cache
@xframe_options_exempt
def participate(request: HttpRequest, token: str) -> HttpResponse:
    people = Participant.objects.select_related("study").defer("study__settings")
    # A preview links to the panel, which a tunnel's listener does not have.
    has_previews = settings.LISTENER != "participants"
    people = people if has_previews else people.counted()
    if (participant := people.filter(pseudonym=tokens.pseudonym_in(token) or "").first()) is None:
        if has_previews and (previewed := tokens.study_previewed_by(token)):
            return _page(request, previewed, "preview_ended")
        return _notice(request, None, "bad_link", status=404)
    if limits.over_rate(f"participant:{participant.pseudonym}", limits.REQUESTS_PER_PARTICIPANT):
        return _notice(request, participant.study, "too_many", status=429)
    if participant.status == Status.ABANDONED and "withdraw" not in request.GET:
        seats.resume(participant)
    if request.method == "POST":
        return _act(request, participant)
    if participant.status == Status.TURNED_AWAY:
        journey.try_again(participant)
    can_withdraw = participant.status in seats.WITH_TRIALS or participant.failed_a_check
    if can_withdraw and "withdraw" in request.GET:
        return _page(request, participant.study, "withdraw", participant=participant)
    screen, context = _screen(participant, token)
    context |= {"participant": participant, "token": token, "can_withdraw": can_withdraw}
    is_stranger = participant.status == Status.ARRIVED and not participant.platform_id
    return _page(request, participant.study, screen, is_stranger=is_stranger, **context)


def _act(request: HttpRequest, participant: Participant) -> HttpResponse:
    def number(name: str) -> int:
        digits = request.POST.get(name, "")
        return int(digits) if digits.isdecimal() and len(digits) < 10 else 0

    match request.POST.get("step"):
        case "agree":
            journey.agree(participant, number("version"))
        case "decline":
            journey.decline(participant)
        case "reconsider":
            journey.reconsider(participant)
        case "screen":
            passed = screening.passes(participant, number("width"), request.POST.getlist("digit"))
            journey.conclude_screen(participant, passed=passed)
        case "start":
            journey.pass_instructions(participant, number("page"))
        case "comment":
            answers.amend_comment(participant, number("position"), request.POST.get("comment", ""))
            return JsonResponse({})
        case "withdraw":
            erasure.withdraw(participant)
    return redirect(request.path)


def _screen(participant: Participant, token: str) -> Screen:
    if participant.status == Status.ARRIVED:
        return "consent", {"consent": consent.on_offer(participant.study)}
    if participant.status == Status.SCREENING:
        return "screen", {"plates": screening.plates(participant)}
    if participant.status == Status.ACTIVE:
        if instructions := journey.unread_instructions(participant):
            study = participant.study
            conditions = study.orders[participant.order or 0]
            html = rendering.instructions_html(frozen.task_for(study), instructions, conditions)
            return "instructions", {"html": html, "bonus": recruiting.bonus_told(study, conditions)}
        step = answers.next_step(participant.pseudonym)
        if step.position is not None:
            Participant.objects.filter(pk=participant.pk).update(page_loads=F("page_loads") + 1)
            last = participant.trials.aggregate(last=Max("position"))["last"]
            api = {name: reverse(name, args=[token]) for name in ("answers", "advice", "events")}
            return "trials", {"step": step, "total": last + 1, "api": api}
        participant.refresh_from_db()
    return _ending(participant)


def _ending(participant: Participant) -> Screen:
    notice = participant.status
    if participant.status == Status.TURNED_AWAY:
        if participant.study.state == Study.State.PAUSED:
            # No way out is offered, since they may still get in.
            return "end", {"notice": "not_open"}
        if participant.study.state == Study.State.CLOSED:
            notice = "closed"
    way_out = None if participant.is_preview else recruiting.exit_for(participant)
    # Pay for the time up to a failed check outlasts a withdrawal.
    withdrew_after_check = participant.status == Status.WITHDRAWN and participant.screened_out_at
    if participant.status == Status.SCREENED_OUT or withdrew_after_check:
        pay = recruiting.extra_pay(participant.study).get("screen_out")
        notice = "failed_check" if participant.failed_a_check else notice
        return "end", {"exit": way_out, "notice": notice, "pay": pay}
    return "end", {"exit": way_out, "notice": None if notice == Status.COMPLETED else notice}


def _notice(
    request: HttpRequest, study: Study | None, name: str, status: int = 200, **context: Any
) -> HttpResponse:
    # A link that was cut off names no study, so its reader may speak any of our languages.
    in_each = {code: shipped_phrases(code)[name] for code, _ in settings.LANGUAGES}
    response = _page(
        request, study, "end" if study else "every_language", notice=name, in_each=in_each, **context
    )
    response.status_code = status
    return response


def _page(request: HttpRequest, study: Study | None, screen: str, **context: Any) -> HttpResponse:
    task = frozen.task_for(study) if study else None
    response = render(request, "annotation/page.html", page_context(task, screen) | context)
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


@require_GET
@cache_control(max_age=365 * 24 * 3600, private=True, immutable=True)
def picture(request: HttpRequest, key: str) -> HttpResponse:
    """`key` is the digest of its content, which only those who were shown the picture know."""
    found = get_object_or_404(Picture.objects.filter(digest=key)[:1])
    return HttpResponse(bytes(found.content), found.media_type)


@require_GET
@cache_control(max_age=3600)
@xframe_options_exempt
def display_frame(request: HttpRequest) -> HttpResponse:
    """Return the empty frame in which static/annotation/displays.js starts an own display."""
    response = render(request, "annotation/display_frame.html")
    response["Content-Security-Policy"] = DISPLAY_POLICY
    response["X-DNS-Prefetch-Control"] = "off"
    # Browsers that know this header close the connections which the policy does not cover.
    response["Connection-Allowlist"] = "()"
    return response


@require_GET
@cache_control(max_age=365 * 24 * 3600, private=True, immutable=True)
def own_display(request: HttpRequest, study: int, digest: str) -> HttpResponse:
    """Return a display's HTML as plain text, so that it never runs outside its frame."""
    displays = get_object_or_404(Study.objects.only("conditions"), pk=study).own_displays
    if not (found := [display.html for display in displays if display.digest == digest]):
        raise Http404
    return HttpResponse(found[0], "text/plain; charset=utf-8")
