"""The backup's format: a ZIP file of a manifest, the secret key, and one JSON Lines file a table.

The tables are those of the migrations that the manifest names. A later release rebuilds exactly these, fills
them and migrates on, so it needs no code of its own for older backups.
"""

import json
from base64 import b64encode
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState
from django.db.models import Model
from pydantic import BaseModel

from server.database import Migration

MANIFEST, SECRET_KEY = "backup.json", "secret-key"
LOGINS = ("sessions", "axes")
"""Apps whose rows are left out."""


class Table(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: Literal["explainee-backup"]
    version: Literal[1]
    release: str
    made_at: datetime
    migrations: list[Migration]
    tables: dict[str, Table]

    def describe(self) -> str:
        studies, people = (self.tables[f"studies_{name}"].rows for name in ("study", "participant"))
        return f"studies: {studies:,}; participants: {people:,}; made {self.made_at:%Y-%m-%d %H:%M} UTC"


def member_for(table: str) -> str:
    return f"tables/{table}.jsonl"


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def unknown_to_this_release(migrations: Iterable[Migration]) -> set[Migration]:
    return set(migrations) - set(MigrationLoader(None).disk_migrations)


def kept_models(state: ProjectState) -> dict[str, type[Model]]:
    """By the name of their table."""
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if not model._meta.proxy and model._meta.app_label not in LOGINS
    }


def _as_text(value: Any) -> str:
    # Each in the form that its field's to_python reads. Django's own encoder would drop microseconds.
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


encode_row = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
