"""Addresses from the environment. A message about one never quotes it, because it may hold a password."""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit

from explainee.errors import InputError


def service_url(name: str, schemes: Sequence[str], example: str) -> str:
    """Empty if it is not set."""
    url = os.environ.get(name, "").strip()
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018
        is_sound = parts.scheme in schemes and "@" not in parts.path + parts.query + parts.fragment
    except ValueError:
        is_sound = False
    if url and not is_sound:
        raise InputError(f"{name} must look like {example}, with any / ? or # in a password percent-encoded.")
    return url


def site_url(name: str, default: str) -> str:
    url = os.environ.get(name, "").strip().rstrip("/") or default
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018
        is_sound = parts.scheme in ("http", "https") and url == f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        is_sound = False
    if not is_sound or not parts.hostname or parts.username:
        raise InputError(f"{name} must look like https://studies.example.org, without a path.")
    return url
