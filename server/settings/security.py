"""Addresses, HTTPS, logins and the content security policy."""

from datetime import timedelta
from urllib.parse import urlsplit

import environ

from explainee.home import secret_key
from server.settings.addresses import site_url

_env = environ.Env()

SECRET_KEY = secret_key()

LISTENER = _env.str("EXPLAINEE_LISTENER", "")
"""Behind a tunnel, `explainee serve` sets this to "participants" or "panel". Otherwise one serves both."""
LOCAL_TOKEN = _env.str("EXPLAINEE_LOCAL_TOKEN", "")
"""`explainee serve` makes this for the notebooks on its machine."""

PUBLIC_URL = site_url("EXPLAINEE_PUBLIC_URL", "http://127.0.0.1:8000")
"""Where participants reach the server."""
INTERNAL_URL = site_url("EXPLAINEE_INTERNAL_URL", PUBLIC_URL)
"""Where workers reach it, for rehearsals."""
_url = INTERNAL_URL if LISTENER == "panel" else PUBLIC_URL
PANEL_URL = INTERNAL_URL if LISTENER else PUBLIC_URL
"""Where researchers reach it."""

ALLOWED_HOSTS = ["127.0.0.1", "localhost", urlsplit(_url).hostname, urlsplit(INTERNAL_URL).hostname]
CSRF_TRUSTED_ORIGINS = [PANEL_URL]

BEHIND_PROXY = _url.startswith("https://")
# A tunnel may not say that it spoke HTTPS, and nothing else reaches its listener.
if BEHIND_PROXY and not LISTENER:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "font-src": ["'self'"],
        "connect-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "frame-src": ["'self'"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
# Both together: a lab shares one address, and a stranger must not be able to lock a researcher out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "studies.limits.client_address"
AXES_LOCKOUT_TEMPLATE = "admin/locked_out.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

# server.middleware refuses what is too large for its route, before anything is read.
DATA_UPLOAD_MAX_MEMORY_SIZE = None
# Every upload is read whole anyway. As temporary files, 1,000 pictures would be too many open files.
FILE_UPLOAD_MAX_MEMORY_SIZE = 100_000_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000
