"""The product's settings, kept away from the developer's own installation and credentials."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name.startswith(("AWS_", "PROLIFIC_", "MTURK_")) or name in (
        "DATABASE_URL",
        "REDIS_URL",
        "EXPLAINEE_PUBLIC_URL",
    ):
        del os.environ[name]
os.environ |= {
    "EXPLAINEE_HOME": tempfile.mkdtemp(prefix="explainee-test-"),
    "EXPLAINEE_SECRET_KEY": "for-tests-only-" + "0123456789" * 5,
    "AWS_EC2_METADATA_DISABLED": "true",
    # Playwright keeps an event loop running in the thread that also uses the ORM.
    "DJANGO_ALLOW_ASYNC_UNSAFE": "true",
}
atexit.register(shutil.rmtree, os.environ["EXPLAINEE_HOME"], ignore_errors=True)

from server.settings import *  # noqa: E402, F403

DATABASES["default"]["TEST"] = {"NAME": os.environ["EXPLAINEE_HOME"] + "/test.sqlite3"}  # noqa: F405
CELERY_BROKER_URL = "memory://"
# Otherwise every test's client would first list all static files.
WHITENOISE_AUTOREFRESH = True
