"""The folder that holds an installation's state."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path

from explainee.errors import InputError


def home() -> Path:
    return Path(os.environ.get("EXPLAINEE_HOME") or user_data_path("explainee")).expanduser().resolve()


def secret_key() -> str:
    """Empty until `create_home` has run, so that reading the settings writes nothing."""
    stored = home() / "secret-key"
    return os.environ.get("EXPLAINEE_SECRET_KEY") or (stored.read_text().strip() if stored.exists() else "")


def create_home() -> None:
    try:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        if not secret_key():
            # Linked into place whole: of two processes that start at once, both read the same key.
            with NamedTemporaryFile("w", dir=home()) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                os.link(draft.name, home() / "secret-key")
    except OSError as error:
        raise InputError(
            f"{home()}: cannot hold Explainee's data ({error.strerror}). Set EXPLAINEE_HOME."
        ) from error
