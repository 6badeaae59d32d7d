"""A form of the admin panel acts once, however often its button is pressed."""

import json
import time
from collections.abc import Callable
from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studies.models import FormReceipt

Handler = Callable[[HttpRequest], HttpResponse]
KEPT_FOR = timedelta(days=1)
PATIENCE_SECONDS = 60


def act_once(get_response: Handler) -> Handler:
    """Middleware. A repeat of a form that succeeded is sent where the first one led."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_form = request.method == "POST" and request.path.startswith("/admin/")
        if not (is_form and request.user.is_authenticated and "csrfmiddlewaretoken" in request.POST):
            return get_response(request)
        digest, deadline = _digest(request), time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            # Of two requests at once, one creates the row.
            receipt, is_first = FormReceipt.objects.get_or_create(digest=digest)
            if is_first:
                response = get_response(request)
                _record(receipt, response)
                return response
            if receipt.led_to:
                messages.info(request, "The form was sent twice. The repeat was ignored.")
                return redirect(receipt.led_to)
            time.sleep(0.1)
        messages.warning(
            request, "The form was sent twice, and the first is not done. Look before you repeat it."
        )
        return redirect("admin:index")

    return middleware


def _digest(request: HttpRequest) -> str:
    """Django masks the CSRF token anew for each page, so only a repeat from the same page looks the same."""
    files = [(name, file.name, file.size) for name, file in request.FILES.items()]  # type: ignore[union-attr]
    sent = [request.get_full_path(), list(request.POST.lists()), files]
    return salted_hmac("explainee.form", json.dumps(sent), algorithm="sha256").hexdigest()


def _record(receipt: FormReceipt, response: HttpResponse) -> None:
    receipt.led_to = response.get("Location", "")
    if receipt.led_to:
        receipt.save()
    else:
        # The form came back with errors and did nothing, so it may be sent again.
        receipt.delete()
    FormReceipt.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
