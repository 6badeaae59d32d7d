"""Bring stored tables into a form that the present reader takes, and reads as earlier releases did."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import chardet
import openpyxl
from django.db import migrations, models

from explainee.errors import InputError
from explainee.files import Source, column_key, csv_lines, read_table

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# The last release guessed among these alone.
OLDER = ("cp1252", "mac-roman", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030")
WORKBOOK_START = b"PK\x03\x04"
ROW_NUMBERS = "Row in the uploaded file"


def upgrade(apps: Any, schema_editor: Any) -> None:
    for upload in _one_by_one(apps.get_model("justification", "Upload")):
        data_set, content = upload.data_set, bytes(upload.content)
        upload.name, upload.content = _with_earlier_guess(data_set.name, content), content
        if table := _rewritten(Source(upload.name, content), _columns(data_set.classifier.document)):
            upload.name, upload.content = data_set.name, table
        # The job kept the glossary that it wrote with. Once it is deleted, only the present one is known.
        arguments = data_set.job.arguments if data_set.job else {}
        upload.glossary_csv = arguments.get("glossary", data_set.classifier.glossary_csv)
        upload.save()
    for table in _one_by_one(apps.get_model("justification", "TrainingTable")):
        table.name = _with_earlier_guess(table.name, bytes(table.content))
        table.save(update_fields=["name"])
    for job in apps.get_model("studies", "Job").objects.filter(kind="train-classifier"):
        job.arguments = {"method": "linear", "uses": {}, "outcomes": None} | job.arguments
        job.save(update_fields=["arguments"])


def _one_by_one(model: Any) -> Iterator[Any]:
    for pk in list(model.objects.values_list("pk", flat=True)):
        yield model.objects.get(pk=pk)


def _with_earlier_guess(name: str, content: bytes) -> str:
    if content.startswith(WORKBOOK_START):
        return name
    guess = chardet.detect(
        content, include_encodings=UNICODE + OLDER, max_bytes=len(content) + 1, compat_names=False
    )["encoding"]
    return f"{name[-280:]}#{guess}" if guess in OLDER else name


def _columns(document: str) -> list[str]:
    model = json.loads(document)
    categories = model.get("categories", {})
    column_of = {f"{column}={level}": column for column, levels in categories.items() for level in levels}
    return list(dict.fromkeys(column_key(column_of.get(name, name)) for name in model["features"]))


def _rewritten(source: Source, columns: list[str]) -> bytes | None:
    """Return a plain CSV file in place of one that is refused now, and None for any other.

    Earlier releases took rows of totals, short rows, a spreadsheet's errors, and the first of like sheets.
    """
    with suppress(InputError):
        table = read_table(source, columns)
        for column in columns:
            table.text(column, allow_blank=True)
        return None
    for name in _readings(source):
        with suppress(InputError):
            table = read_table(Source(name, source.data), columns, typed_by_hand=True)
            # A total is known by its first cell, so after a number it stays the case that it was.
            header = [ROW_NUMBERS, *(table.headers[key] for key in table.frame.columns)]
            return "".join(csv_lines(header, table.frame.itertuples(name=None))).encode()
    return None


def _readings(source: Source) -> Iterator[str]:
    yield source.name
    if source.data.startswith(WORKBOOK_START):
        for title in openpyxl.load_workbook(io.BytesIO(source.data), read_only=True).sheetnames:
            yield f"table.xlsx#{title}"


class Migration(migrations.Migration):
    dependencies = [("justification", "0003_uploads_in_utf8")]
    operations = [
        migrations.AddField(
            "upload", "name", models.CharField(default="", max_length=300), preserve_default=False
        ),
        migrations.AddField("upload", "glossary_csv", models.TextField(blank=True)),
        migrations.RunPython(upgrade, migrations.RunPython.noop),
    ]
