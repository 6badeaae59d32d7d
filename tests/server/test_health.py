import shutil
from types import SimpleNamespace

from django.db import connection, transaction

from server import health


def test_a_database_that_answers_but_stores_nothing_is_unhealthy(client, db):
    assert client.get("/health/").status_code == 200
    is_sqlite = connection.vendor == "sqlite"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("PRAGMA query_only = ON" if is_sqlite else "SET TRANSACTION READ ONLY")
        status = client.get("/health/").status_code
        transaction.set_rollback(True)
    if is_sqlite:
        connection.cursor().execute("PRAGMA query_only = OFF")
    assert status == 503


def test_a_full_disk_under_sqlite_is_unhealthy(live, monkeypatch):
    assert health.problem() is None
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=4096))
    assert health.problem() == "The disk is full. Make room, or no answer can be stored."
