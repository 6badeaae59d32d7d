"""What is answered before a request reaches its view."""

import re
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent, TooManyFilesSent
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import resolve
from django.views import defaults

from server import health
from studies import limits

Handler = Callable[[HttpRequest], HttpResponse]
PLAIN = "text/plain; charset=utf-8"
_API_FILE_ROUTE = re.compile(r"/api/v1/studies/(import/|\d+/(items/|questions/|pictures/[^/]+))")


def answer_health_checks(get_response: Handler) -> Handler:
    """First in line, because a container's probe knows neither the public host name nor HTTPS."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/health/":
            return get_response(request)
        if problem := health.problem():
            return HttpResponse(f"{problem}\n", PLAIN, status=503)
        return HttpResponse("ok\n", PLAIN)

    return middleware


def refuse_forwarded_requests(get_response: Handler) -> Handler:
    """Keep the panel off the internet if a tunnel was pointed at its port by mistake."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if any(name in request.headers for name in ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host")):
            advice = "This port is the panel's. Point the tunnel at the port that `serve --public` names.\n"
            return HttpResponse(advice, PLAIN, status=403)
        return get_response(request)

    return middleware


def refuse_large_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        stated = request.META.get("CONTENT_LENGTH") or ""
        length, limit = int(stated) if stated.isdecimal() else 0, _most_bytes(request)
        if length > limit:
            size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 1000} kB"
            return _past_a_limit(request, f"This request is larger than the limit of {size}.")
        if length > limits.MAX_DATA_BYTES and request.path.startswith("/admin/"):
            typed = sum(len(value) for _, values in request.POST.lists() for value in values)
            if typed > limits.MAX_DATA_BYTES:
                size = f"{limits.MAX_DATA_BYTES // 10**6} MB"
                return _past_a_limit(request, f"This form's text is larger than the limit of {size}.")
        return get_response(request)

    return middleware


def _most_bytes(request: HttpRequest) -> int:
    path = request.path
    if _is_answer(request):
        return limits.MAX_ANSWER_BYTES
    if settings.LISTENER == "participants":
        return limits.MAX_PUBLIC_REQUEST_BYTES
    if path.startswith("/api/v1/studies/"):
        has_files = _API_FILE_ROUTE.fullmatch(path) is not None
    elif path.startswith("/admin/") and path != "/admin/login/":
        has_files = request.content_type == "multipart/form-data"
    else:
        return limits.MAX_PUBLIC_REQUEST_BYTES
    if not has_files:
        return limits.MAX_DATA_BYTES
    return limits.MAX_STUDY_FILE_BYTES if path.endswith("/import/") else limits.MAX_UPLOAD_BYTES


def _is_answer(request: HttpRequest) -> bool:
    """Say whether a request carries a participant's answer or events, or asks for their advice."""
    path = request.path
    return path.startswith("/api/v1/participation/") and path.endswith(("/answers/", "/events/", "/advice/"))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Name the limit when Django refuses a request for its size. Its own page gives no reason."""
    if isinstance(exception, TooManyFilesSent):
        most = f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files"
    elif isinstance(exception, TooManyFieldsSent):
        most = f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields"
    else:
        return defaults.bad_request(request, exception)
    return _past_a_limit(request, f"This form has more than the limit of {most}.")


def _past_a_limit(request: HttpRequest, cause: str) -> HttpResponse:
    message = f"{cause} Nothing was changed."
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=413)
    return HttpResponse(render_to_string("413.html", {"message": message}), status=413)


def answer_fast_path(get_response: Handler) -> Handler:
    """Answers are nearly all requests, and have no use for the cookies and logins of the layers below."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not _is_answer(request):
            return get_response(request)
        request.get_host()  # Refuses a host name that is not ours.
        # Saves a query. If the connection has died, this answer fails and its page sends it again.
        connection.health_check_done = True  # type: ignore[attr-defined]
        match = request.resolver_match = resolve(request.path_info)
        response = match.func(request, **match.kwargs).render()
        response["Content-Length"] = len(response.content)
        response["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'none'"
        return response

    return middleware
