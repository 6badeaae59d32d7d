"""Making a backup while the server runs."""

import io
from collections.abc import Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db.models import BinaryField, Model
from django.utils import timezone

import explainee
from explainee.errors import InputError
from explainee.progress import Progress
from server import database
from server.backups import archive
from studies.services.reading import one_moment

ROWS_PER_FETCH = 200


def write_backup(file: IO[bytes], progress: Progress) -> archive.Manifest:
    with one_moment(), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as zipped:
        made_at, migrations = timezone.now(), archive.applied_migrations()
        if not migrations:
            raise InputError("There is nothing to back up: Explainee has never run on this database.")
        if archive.unknown_to_this_release(migrations):
            raise InputError("A later release has changed this database. Make the backup with that release.")
        models = archive.kept_models(database.state_after(migrations))
        total = sum(model._base_manager.count() for model in models.values())
        tables, done = {}, 0
        for name, model in models.items():
            table = tables[name] = archive.Table(
                columns=[field.attname for field in model._meta.local_concrete_fields], rows=0
            )
            with io.TextIOWrapper(
                zipped.open(archive.member_for(name), "w", force_zip64=True), "ascii"
            ) as out:
                for row in _rows(model, table.columns):
                    out.write(archive.encode_row(row) + "\n")
                    table.rows, done = table.rows + 1, done + 1
                    if not done % ROWS_PER_FETCH:
                        progress(done / total, "Writing the backup")
        manifest = archive.Manifest(
            format="explainee-backup",
            version=1,
            release=explainee.__version__,
            made_at=made_at,
            migrations=migrations,
            tables=tables,
        )
        zipped.writestr(archive.SECRET_KEY, settings.SECRET_KEY)
        zipped.writestr(archive.MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _rows(model: type[Model], columns: list[str]) -> Iterator[tuple]:
    holds_files = any(isinstance(field, BinaryField) for field in model._meta.fields)
    return (
        model._base_manager.order_by("pk")
        .values_list(*columns)
        .iterator(1 if holds_files else ROWS_PER_FETCH)
    )
