import shutil
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

import click

from server import installation
from server.terminal import progress_bar


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Discard the data that this installation holds.")
def command(file: IO[bytes], replace: bool) -> None:
    """Restore a backup from FILE, or with - from standard input. Stop the server first."""
    installation.set_up_django()
    from server.backups.restoring import restore_backup
    from server.database import explaining_failures

    name = file.name
    with ExitStack() as stack, explaining_failures(), progress_bar() as progress:
        if not file.seekable():
            # A ZIP file is read from its end.
            shutil.copyfileobj(file, file := stack.enter_context(TemporaryFile()))
        manifest, notices = restore_backup(file, name, replace=replace, progress=progress)
    click.echo(f"Restored ({manifest.describe()}).")
    for notice in [
        *notices,
        "Payments, withdrawals and erasures since then are forgotten: see docs/hosting.md.",
    ]:
        click.echo(notice)
