"""The secret key of a restored installation. Participants' links are signed with it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from explainee.errors import InputError
from explainee.home import home
from server.backups.archive import SECRET_KEY


def require_usable(key: str, name: str) -> None:
    given = os.environ.get("EXPLAINEE_SECRET_KEY")
    if given and not secrets.compare_digest(given.encode(), key.encode()):
        raise InputError(
            f"{name}: made with another EXPLAINEE_SECRET_KEY, on which participants' links depend."
            f" Set it to the backup's key, which this prints: unzip -p FILE {SECRET_KEY}"
        )


@contextmanager
def adopting(key: str) -> Iterator[None]:
    """Make `key` the installation's if the block succeeds. Written first, so that a full disk shows early."""
    if os.environ.get("EXPLAINEE_SECRET_KEY"):
        yield
        return
    with NamedTemporaryFile("w", dir=home(), delete=False) as draft:
        draft.write(key)
    try:
        yield
        Path(draft.name).replace(home() / "secret-key")
    finally:
        Path(draft.name).unlink(missing_ok=True)
