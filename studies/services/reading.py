"""Reading the database consistently while participants go on writing to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction


@contextmanager
def one_moment() -> Iterator[None]:
    """Open a transaction whose queries all see the same moment, and for which no writer waits.

    Inside another transaction it does nothing, since the isolation of that one can no longer change.
    """
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        # Our other SQLite transactions take the write lock as they begin.
        sqlite: Any = connection
        sqlite.ensure_connection()
        usual_mode, sqlite.transaction_mode = sqlite.transaction_mode, "DEFERRED"
        try:
            with transaction.atomic():
                yield
        finally:
            sqlite.transaction_mode = usual_mode
