"""Stored tables that are not Unicode were all read as Windows-1252. A guess might now read them otherwise."""

from contextlib import suppress
from typing import Any

from django.db import migrations

WORKBOOK_OR_MARKED_UNICODE = (b"PK\x03\x04", b"\xff\xfe", b"\xfe\xff")


def store_as_utf8(apps: Any, schema_editor: Any) -> None:
    for name in ("Upload", "TrainingTable"):
        tables = apps.get_model("justification", name).objects
        for pk in list(tables.values_list("pk", flat=True)):
            content = bytes(tables.get(pk=pk).content)
            if content.startswith(WORKBOOK_OR_MARKED_UNICODE) or _is_utf8(content):
                continue
            with suppress(UnicodeError):
                tables.filter(pk=pk).update(content=content.decode("cp1252").encode())


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content


class Migration(migrations.Migration):
    dependencies = [("justification", "0002_training_table")]
    operations = [migrations.RunPython(store_as_utf8, migrations.RunPython.noop)]
