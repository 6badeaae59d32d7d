"""The folder that holds an installation's state."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal

from platformdirs import user_data_path
from pydantic import BaseModel, ValidationError

from explainee.errors import InputError

SERVER_FILE = "server.json"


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


class RunningServer(BaseModel):
    """What `explainee.connect` needs to reach the server that runs on this folder."""

    format: Literal["explainee-server"] = "explainee-server"
    version: Literal[1] = 1
    url: str
    token: str
    """It is made anew at each start, and only this account of the machine can read it."""


@contextmanager
def announcing(server: RunningServer) -> Iterator[None]:
    """Keep a note of the running server in the folder, for the length of the block."""
    # A temporary file is readable by its owner alone.
    with NamedTemporaryFile("w", dir=home(), delete=False) as draft:
        draft.write(server.model_dump_json())
    Path(draft.name).replace(home() / SERVER_FILE)
    try:
        yield
    finally:
        (home() / SERVER_FILE).unlink(missing_ok=True)


def running_server() -> RunningServer:
    try:
        return RunningServer.model_validate_json((home() / SERVER_FILE).read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(
            f"No Explainee is running on {home()}. Start one in a terminal with `./run serve`, or with "
            "`explainee serve` if you installed the package. For a server elsewhere, give its address and "
            "your token."
        ) from error
