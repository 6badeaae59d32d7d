"""The stated limits. Each lies well above real use; docs/limits.md lists them."""

import time

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

MAX_STUDY_FILE_BYTES = 500_000_000
MAX_UPLOAD_BYTES = 100_000_000
# A researcher's form or JSON, without any file.
MAX_DATA_BYTES = 25_000_000
MAX_REQUEST_VALUES = 500_000
MAX_REQUEST_LISTS_AND_OBJECTS = 100_000
# Holds a page full of the longest free-text answers, in any script.
MAX_ANSWER_BYTES = 1_000_000
MAX_PUBLIC_REQUEST_BYTES = 64_000
MAX_COMMENT_CHARACTERS = 5_000
LONGEST_TIME_MS = 2**31 - 1
MAX_EVENTS_PER_TRIAL = 500
MAX_EVENT_CHARACTERS = 500
MAX_HIGHLIGHTED_WORDS = 3_000
MAX_PLACES = 10_000
MAX_ITEMS = 2_000
MAX_SCREENS = 4_000
MAX_PICTURES = 5_000
# A thousand pictures of the largest size that is stored.
MAX_PICTURE_BYTES_PER_STUDY = 240_000_000
MAX_PLATFORM_ID_CHARACTERS = 200

# Requests a minute. A classroom, or a campus, arrives from one address.
ARRIVALS_PER_ADDRESS = 2_000
REQUESTS_PER_PARTICIPANT = 1_200
REQUESTS_PER_RESEARCHER = 1_200


def client_address(request: HttpRequest) -> str:
    if settings.BEHIND_PROXY and (forwarded := request.META.get("HTTP_X_FORWARDED_FOR")):
        # Only the last entry was written by our own proxy.
        return forwarded.rpartition(",")[2].strip()
    return request.META.get("REMOTE_ADDR", "")


def over_rate(who: str, per_minute: int) -> bool:
    """Count a request. Each web process counts for itself, so that no rating waits for Redis."""
    key = f"rate:{who}:{int(time.time() // 60)}"
    try:
        return cache.incr(key) > per_minute
    except ValueError:
        cache.set(key, 1, timeout=60)
        return False


def seconds_until_next_count() -> int:
    return 60 - int(time.time() % 60)


class ResearcherThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: object) -> bool:
        return not over_rate(
            f"researcher:{request.user.pk or client_address(request)}", REQUESTS_PER_RESEARCHER
        )

    def wait(self) -> float:
        return seconds_until_next_count()
