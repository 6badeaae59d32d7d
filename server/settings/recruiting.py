"""Where the paid platforms are. Their credentials are not settings: they are read when a call is made."""

import re

import environ

from explainee.errors import InputError
from server.settings.jobs import CELERY_BEAT_SCHEDULE

_env = environ.Env()


def _endpoint(name: str, default: str) -> str:
    """An endpoint is stored and shown, and the credentials are sent to it. A message never quotes it."""
    url = _env.str(name, default="").strip() or default
    if not re.fullmatch(r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1))(:\d+)?(/[\w./-]*)?", url):
        raise InputError(f"{name} must look like {default}: HTTPS, and without a password or a query.")
    return url


MTURK_LIVE = _env.bool("MTURK_LIVE", default=False)
MTURK_ENDPOINT = _endpoint(
    "MTURK_ENDPOINT",
    default=f"https://mturk-requester{'' if MTURK_LIVE else '-sandbox'}.us-east-1.amazonaws.com",
)
MTURK_SUBMIT_ORIGIN = _env.str(
    "MTURK_SUBMIT_ORIGIN", default=f"https://{'www' if MTURK_LIVE else 'workersandbox'}.mturk.com"
).rstrip("/")
MTURK_FRAME_ORIGINS = _env.list(
    "MTURK_FRAME_ORIGINS",
    default=[MTURK_SUBMIT_ORIGIN, "https://worker.mturk.com"],
)

PROLIFIC_ENDPOINT = _endpoint("PROLIFIC_ENDPOINT", default="https://api.prolific.com/api/v1/")
PROLIFIC_COMPLETION_URL = _env.str(
    "PROLIFIC_COMPLETION_URL", default="https://app.prolific.com/submissions/complete"
)
PROLIFIC_WORKSPACE_ID = _env.str("PROLIFIC_WORKSPACE_ID", default="")
PROLIFIC_PROJECT_ID = _env.str("PROLIFIC_PROJECT_ID", default="")

PLATFORM_TIMEOUT_SECONDS = _env.float("PLATFORM_TIMEOUT_SECONDS", default=30)
PLATFORM_RETRY_SECONDS = _env.float("PLATFORM_RETRY_SECONDS", default=1)
PLATFORM_SYNC_SECONDS = _env.float("PLATFORM_SYNC_SECONDS", default=120)

MOST_AT_ONCE = _env.int("EXPLAINEE_AT_ONCE", default=0)
"""How many participants may work at the same time. 0 is any number."""

_tick = min(10, PLATFORM_SYNC_SECONDS)
CELERY_BEAT_SCHEDULE["synchronise-platforms"] = {
    "task": "studies.synchronise_due",
    "schedule": _tick,
    "options": {"expires": _tick},
}
