"""A new installation gets its tables in one step. They must be those that the migrations make."""

import environ
import pytest
from django.core.management import call_command
from django.db import connection

from server import database
from tests.support.live import pointed_at


def described_tables():
    """Return each table's columns and number of rows, and its constraints and indexes without their names."""
    introspection, tables = connection.introspection, {}
    with connection.cursor() as cursor:
        for table in introspection.table_names():
            constraints = introspection.get_constraints(cursor, table).values()
            cursor.execute(f"SELECT count(*) FROM {table}")
            tables[table] = {
                "rows": cursor.fetchone()[0],
                "columns": {each.name: each for each in introspection.get_table_description(cursor, table)},
                "constraints": sorted(repr(sorted(each.items())) for each in constraints),
            }
    return tables


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_new_database_equals_one_that_ran_every_migration(kind, request, tmp_path, outside_database):
    def described_after(name, step):
        url = f"sqlite:///{tmp_path / name}"
        if kind == "postgres":
            url = request.getfixturevalue("postgres").new_database()
        with pointed_at(environ.Env.db_url_config(url)):
            step()
            return described_tables()

    one_by_one = described_after("one-by-one", lambda: call_command("migrate", verbosity=0))
    assert one_by_one["django_migrations"]["rows"] > 14
    assert described_after("at-once", database.migrate) == one_by_one
