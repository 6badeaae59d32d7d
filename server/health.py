"""Whether an answer could be stored now."""

import shutil
from pathlib import Path

from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone

from studies.models import FormReceipt

LEAST_FREE_BYTES = 20_000_000


def problem() -> str | None:
    try:
        # A write, since a database on a full disk still answers queries.
        if not FormReceipt.objects.filter(digest="health").update(created_at=timezone.now()):
            FormReceipt.objects.get_or_create(digest="health")
    except (DatabaseError, InterfaceError):
        return "The database does not answer, or stores nothing."
    # That small write may fit into room that the database has already.
    folder = Path(connection.settings_dict["NAME"]).parent
    if connection.vendor == "sqlite" and shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        return "The disk is full. Make room, or no answer can be stored."
    return None
