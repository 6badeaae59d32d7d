import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import click

from explainee.errors import InputError
from server import installation
from server.terminal import progress_bar


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def command(file: Path) -> None:
    """Write all data and the secret key to FILE (- is standard output). The server may be running."""
    installation.set_up_django()
    from server.backups.writing import write_backup
    from server.database import explaining_failures

    with explaining_failures(), _destination(file) as out, progress_bar() as progress:
        manifest = write_backup(out, progress)
    click.echo(f"Backed up ({manifest.describe()}). Keep the file private.", err=True)


@contextmanager
def _destination(path: Path) -> Iterator[IO[bytes]]:
    """Readable by its owner alone, and in place only once it is whole."""
    from explainee.home import home

    try:
        if str(path) == "-":
            if sys.stdout.isatty():
                raise InputError("A backup is not text. Send it to a file: explainee backup - > FILE")
            yield sys.stdout.buffer
            return
        if path.resolve().parent == home() and path.suffix != ".zip":
            raise InputError(
                f"{path}: could replace a file of the installation. Choose a name that ends in .zip."
            )
        with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(path)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error
