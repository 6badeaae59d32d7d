"""Bringing an installation up: its folder, its tables and its first researcher."""

import os
import secrets
from itertools import chain, count
from typing import TYPE_CHECKING

from explainee.home import create_home

if TYPE_CHECKING:
    from django.contrib.auth.models import User

FIRST_RESEARCHER = "researcher"


def set_up_django() -> None:
    import django

    create_home()
    os.environ["DJANGO_SETTINGS_MODULE"] = "server.settings"
    django.setup()


def migrate() -> None:
    set_up_django()
    from server import database

    with database.explaining_failures():
        database.migrate()


def oldest_administrator() -> "User | None":
    from django.contrib.auth.models import User

    return User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()


def first_researcher() -> tuple["User", str | None]:
    """Return the oldest active administrator, and their password if the account had to be created."""
    from django.contrib.auth.models import User

    if administrator := oldest_administrator():
        return administrator, None
    # An account that lost its rights keeps its name, and does not get them back unasked.
    names = chain([FIRST_RESEARCHER], (f"{FIRST_RESEARCHER}-{number}" for number in count(2)))
    name = next(name for name in names if not User.objects.filter(username=name).exists())
    password = new_password()
    return User.objects.create_superuser(name, password=password), password


def new_password() -> str:
    return secrets.token_urlsafe(12)


def use_port(port: int) -> None:
    """Call before the settings are read. Links name this port, unless a public address is set."""
    os.environ.setdefault("EXPLAINEE_PUBLIC_URL", f"http://127.0.0.1:{port}")


def use_tunnel(public_url: str, port: int) -> None:
    """Call before the settings are read. Links name the tunnel, and the panel stays on this port."""
    os.environ |= {
        "EXPLAINEE_PUBLIC_URL": public_url,
        "EXPLAINEE_INTERNAL_URL": f"http://127.0.0.1:{port}",
        "EXPLAINEE_LISTENER": "panel",
    }


def describe_login(researcher: "User", password: str | None) -> str:
    if password:
        return f"User name:    {researcher.username}\nPassword:     {password}   (shown only this once)"
    return (
        f"User name:    {researcher.username}   (for a new password: explainee password"
        f" {researcher.username})"
    )
