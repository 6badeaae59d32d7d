"""A database's failures, as messages."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError

from explainee.errors import InputError


@contextmanager
def explaining_failures() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"The database cannot be used: {cause}") from error
