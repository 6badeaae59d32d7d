"""Apps, database, templates and static files."""

from pathlib import Path
from zoneinfo import ZoneInfo

import environ

import explainee
from explainee.display.style import FONT_FILE
from explainee.errors import InputError, import_extra
from explainee.home import home
from server.settings.addresses import service_url

_env = environ.Env()
_project = Path(__file__).resolve().parents[2]

DEBUG = False
ROOT_URLCONF = "server.urls"
# Only participants' pages are translated. No middleware chooses a language: each study names its own.
LANGUAGES = [
    ("en", "English"),
    ("de", "German"),
    ("es", "Spanish"),
    ("fr", "French"),
    ("zh", "Chinese"),
    ("ar", "Arabic"),
]
LOCALE_PATHS = [_project / "annotation" / "locale"]
TIME_ZONE = _env.str("EXPLAINEE_TIME_ZONE", "") or "UTC"
try:
    ZoneInfo(TIME_ZONE)
except (KeyError, ValueError, OSError) as error:
    raise InputError("EXPLAINEE_TIME_ZONE must name a time zone, such as Europe/Berlin.") from error
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "server.apps.ServerConfig",
    "studies",
    "recruiting",
    "annotation",
    "paradigms",
    "editor",
    "analysis",
    "justification",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "csp",
    "drf_spectacular",
    "rest_framework",
    "rest_framework.authtoken",
]

MIDDLEWARE = [
    "server.middleware.answer_health_checks",
    "django.middleware.security.SecurityMiddleware",
    "server.middleware.refuse_large_requests",
    "server.middleware.answer_fast_path",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "studies.admin.once.act_once",
    "studies.admin.uploads.follow_uploads",
    "axes.middleware.AxesMiddleware",
]

if _url := service_url(
    "DATABASE_URL", ["postgres", "postgresql", "sqlite"], "postgres://USER:PASSWORD@HOST/NAME"
):
    _database = _env.db_url_config(_url)
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": home() / "explainee.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        # A deferred transaction that turns into a write fails at once when another writer is busy.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # FULL: an acknowledged rating is on the disk. secure_delete: an erased one is not.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    import_extra("psycopg2", "postgres")
    _database["OPTIONS"] = {"connect_timeout": 10} | _database.get("OPTIONS", {})
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_project / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

MANUAL = _project / "docs"
STATIC_URL = "/static/"
STATIC_FILES, FONT_FILES = _project / "static", ("font", FONT_FILE.parent)
STATICFILES_DIRS = [STATIC_FILES, FONT_FILES, ("gallery", MANUAL / "pictures" / "templates")]
# Served from where they are installed, so that there is no collecting step and nothing local to share.
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["server.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["server.api.parsers.LimitedJSONParser"],
    "DEFAULT_THROTTLE_CLASSES": ["studies.limits.ResearcherThrottle"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "server.api.errors.handle",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Explainee",
    "VERSION": explainee.__version__,
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "ENUM_NAME_OVERRIDES": {
        "StudyState": "studies.models.Study.State",
        "JobState": "studies.models.Job.State",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"tokens": {"()": "server.logs.HideTokens"}},
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["tokens"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # It warns of every HEAD request, which uptime monitors send all day.
        "gunicorn.http.wsgi": {"level": "ERROR"},
    },
}
