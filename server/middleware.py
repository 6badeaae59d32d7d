"""What is answered before a request reaches its view."""

from collections.abc import Callable

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from server import health
from studies.limits import MAX_PUBLIC_REQUEST_BYTES, MAX_UPLOAD_BYTES

Handler = Callable[[HttpRequest], HttpResponse]
PLAIN = "text/plain; charset=utf-8"


def answer_health_checks(get_response: Handler) -> Handler:
    """First in line, because a container's probe knows neither the public host name nor HTTPS."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/health/":
            return get_response(request)
        if problem := health.problem():
            return HttpResponse(f"{problem}\n", PLAIN, status=503)
        return HttpResponse("ok\n", PLAIN)

    return middleware


def refuse_large_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        path, length = request.path, request.META.get("CONTENT_LENGTH") or ""
        takes_uploads = path.startswith(("/admin/", "/api/v1/studies/")) and path != "/admin/login/"
        limit = MAX_UPLOAD_BYTES if takes_uploads else MAX_PUBLIC_REQUEST_BYTES
        if length.isdecimal() and int(length) > limit:
            size = f"{limit // 10**6} MB" if takes_uploads else f"{limit // 1000} kB"
            return HttpResponse(
                f"This is larger than the limit of {size}. Nothing was changed.\n", PLAIN, 413
            )
        return get_response(request)

    return middleware


def answer_fast_path(get_response: Handler) -> Handler:
    """Answers are nearly all requests, and have no use for the cookies and logins of the layers below."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (request.path.startswith("/api/v1/participation/") and request.path.endswith("/answers/")):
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
