"""Restoring a backup. It is one transaction, so a bad file changes nothing."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from explainee.errors import InputError
from explainee.progress import Progress
from server import database
from server.backups import archive, secret, sizes
from server.backups.safeguards import after_restore

BYTES_PER_BATCH = 1_000_000
MADE_BY_MIGRATING = ("django_content_type", "auth_permission")
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError),
    *(KeyError, TypeError, ValueError, ValidationError, DataError, IntegrityError),
)
IN_USE = "Another program is using the database. Stop the server and its workers first."


def restore_backup(
    file: IO[bytes], name: str, *, replace: bool, progress: Progress
) -> tuple[archive.Manifest, list[str]]:
    """Returns the backup's manifest, and what the administrator must know."""
    zipped, manifest, key = _opened(file, name)
    secret.require_usable(key, name)
    with _sole_use(), secret.adopting(key), transaction.atomic():
        if not replace and _holds_data():
            raise InputError(
                "This installation holds data. To discard it for the backup's, add --replace."
                " Make a backup of it first."
            )
        models = _rebuild_tables(manifest.migrations)
        try:
            _fill(zipped, manifest, models, progress)
        except DAMAGE as error:
            # Not the error's text, which may quote a participant.
            raise InputError(
                f"{name}: its rows are damaged or do not fit this database ({type(error).__name__})."
                " Nothing was changed."
            ) from error
        _migrate_to_this_release()
        return manifest, after_restore(manifest.made_at)


def _migrate_to_this_release() -> None:
    def check_after_each(action: str, *details: Any) -> None:
        # PostgreSQL alters no table whose changed rows still await their deferred checks.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, check_after_each)
    executor.migrate(executor.loader.graph.leaf_nodes())
    # With nothing left to apply, this adds the content types and permissions of new tables.
    database.migrate()


def _opened(file: IO[bytes], name: str) -> tuple[ZipFile, archive.Manifest, str]:
    later = InputError(f"{name}: a later release of Explainee made it. Upgrade, then restore it.")
    try:
        zipped = ZipFile(file)
        sizes.require_within_limits(zipped, name)
        described = json.loads(sizes.small_member(zipped, archive.MANIFEST))
        if described["version"] > 1:
            raise later
        manifest = archive.Manifest.model_validate(described)
        key = sizes.small_member(zipped, archive.SECRET_KEY).decode()
    except InputError:
        raise
    except (*DAMAGE, OSError, RuntimeError):
        raise InputError(f"{name}: not a whole Explainee backup.") from None
    if archive.unknown_to_this_release(manifest.migrations):
        raise later
    return zipped, manifest, key


@contextmanager
def _sole_use() -> Iterator[None]:
    """A running server would go on with what it remembers of the old rows, and with the old key."""
    try:
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                _lock_sqlite(cursor)
            else:
                cursor.execute(
                    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
                    " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
                )
                if cursor.fetchone():
                    raise InputError(IN_USE)
        yield
    finally:
        connection.close()


def _lock_sqlite(cursor: Any) -> None:
    # Foreign keys can be switched off only outside a transaction. They are checked once the rows are in.
    for pragma in ("foreign_keys=OFF", "busy_timeout=1000", "locking_mode=EXCLUSIVE"):
        cursor.execute(f"PRAGMA {pragma}")
    try:
        cursor.execute("BEGIN EXCLUSIVE")
    except OperationalError as error:
        raise InputError(IN_USE) from error
    cursor.execute("COMMIT")


def _holds_data() -> bool:
    """Anything more than a first start leaves, which is one researcher."""
    for table, model in archive.kept_models(database.state_after(archive.applied_migrations())).items():
        rows_of_a_first_start = 1 if table == "auth_user" else 0
        if table not in MADE_BY_MIGRATING and model._base_manager.count() > rows_of_a_first_start:
            return True
    return False


def _rebuild_tables(migrations: list[database.Migration]) -> dict[str, type[Model]]:
    """Drop Explainee's tables, whichever release made them, and create those of the backup's."""
    ours = ("django_", *(f"{app}_" for app in MigrationLoader(None).migrated_apps))
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            if table.startswith(ours):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    return archive.kept_models(database.create_tables(migrations))


def _fill(
    zipped: ZipFile, manifest: archive.Manifest, models: dict[str, type[Model]], progress: Progress
) -> None:
    if models.keys() != manifest.tables.keys() or not models:
        raise ValueError
    if connection.vendor == "postgresql":
        # A migration can leave a foreign key checked at once, and the tables come in any order.
        connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")
    total, done = sum(table.rows for table in manifest.tables.values()), 0
    for name, model in models.items():
        table, fields = manifest.tables[name], {field.attname: field for field in model._meta.fields}
        if set(table.columns) != set(fields):
            raise ValueError
        for field in fields.values():
            field.auto_now = field.auto_now_add = False  # type: ignore[attr-defined]
        with zipped.open(archive.member_for(name)) as member:
            while lines := member.readlines(BYTES_PER_BATCH):
                rows = (zip(table.columns, json.loads(line), strict=True) for line in lines)
                model._base_manager.bulk_create(
                    model(**{column: fields[column].to_python(value) for column, value in row})
                    for row in rows
                )
                done += len(lines)
                progress(done / max(done, total), "Restoring")
        if model._base_manager.count() != table.rows:
            raise ValueError
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
