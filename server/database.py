"""Creates the database's tables, and turns its failures into messages."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState

from explainee.errors import InputError

Migration = tuple[str, str]


def migrate() -> None:
    """Give the database this release's tables, content types and permissions."""
    if not MigrationRecorder(connection).has_table():
        create_tables(MigrationLoader(None).disk_migrations)
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def create_tables(migrations: Collection[Migration]) -> ProjectState:
    """Create the empty tables that these migrations lead to, and return their models.

    Running the migrations one by one gives the same tables, and takes seconds longer. That holds as long as
    no migration adds rows to an empty database, which tests/hosting/test_database.py checks.
    """
    state, recorder = state_after(migrations), MigrationRecorder(connection)
    with connection.schema_editor() as editor:
        editor.create_model(recorder.Migration)
        for model in state.apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        recorder.migration_qs.bulk_create(recorder.Migration(app=app, name=name) for app, name in migrations)
    return state


def state_after(migrations: Iterable[Migration]) -> ProjectState:
    graph = MigrationLoader(None, replace_migrations=False).graph
    return graph.make_state([migration for migration in migrations if migration in graph])


@contextmanager
def explaining_failures() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"The database cannot be used: {cause}") from error
