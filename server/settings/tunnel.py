"""What differs when participants come through a tunnel, as with `explainee serve --public`.

Two web servers then run. The participants' one knows only their addresses and files, so no header and no
mistake in a permission can lead from it to the panel. The panel's one, like the workers, stays on loopback.
"""

from server.settings import core
from server.settings.security import LISTENER

ROOT_URLCONF, MIDDLEWARE, STATICFILES_DIRS = core.ROOT_URLCONF, core.MIDDLEWARE, core.STATICFILES_DIRS

if LISTENER == "participants":
    ROOT_URLCONF = "server.participant_urls"
    MIDDLEWARE = [
        "django.middleware.security.SecurityMiddleware",
        "server.middleware.refuse_large_requests",
        "server.middleware.answer_fast_path",
        "csp.middleware.CSPMiddleware",
        "whitenoise.middleware.WhiteNoiseMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.clickjacking.XFrameOptionsMiddleware",
    ]
    STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
    STATICFILES_DIRS = [(name, core.STATIC_FILES / name) for name in ("annotation", "justification")]
    STATICFILES_DIRS.append(core.FONT_FILES)
elif LISTENER == "panel":
    MIDDLEWARE = ["server.middleware.refuse_forwarded_requests", *MIDDLEWARE]
