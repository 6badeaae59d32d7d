"""Celery. Jobs and their results live in the database; the broker only wakes the workers."""

from typing import Any
from urllib.parse import urlsplit

import environ

from explainee.home import home
from server.settings.addresses import service_url

_env = environ.Env()

EMBEDDED_BROKER_FILE = home() / "broker.sqlite3"
REDIS_URL = service_url("REDIS_URL", ["redis", "rediss"], "redis://HOST:6379/0")

CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 1, "socket_connect_timeout": 2}
    if urlsplit(REDIS_URL).scheme == "rediss":
        # Without this, Celery accepts any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
else:
    from sqlalchemy import NullPool

    CELERY_BROKER_URL = f"sqla+sqlite:///{EMBEDDED_BROKER_FILE}?timeout=30"
    # No pool: workers fork, and a SQLite connection must not cross a fork.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"poolclass": NullPool}

CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "short"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

OUTAGE_SECONDS = _env.float("EXPLAINEE_OUTAGE_SECONDS", 45)
"""When participants could not reach the server for this long, that time does not count against them."""
_watch = OUTAGE_SECONDS / 3

CELERY_BEAT_SCHEDULER = "server.scheduler:Scheduler"
CELERY_BEAT_SCHEDULE: dict[str, dict[str, Any]] = {
    "revive-jobs": {"task": "studies.revive_jobs", "schedule": 10, "options": {"expires": 10}},
    "release-idle-seats": {"task": "studies.release_idle_seats", "schedule": 30, "options": {"expires": 30}},
    "watch-address": {"task": "studies.watch_address", "schedule": _watch, "options": {"expires": _watch}},
}

JOB_SILENCE_SECONDS = _env.float("EXPLAINEE_JOB_SILENCE_SECONDS", 60)
"""A running job that has given no sign of life for this long has lost its worker."""
