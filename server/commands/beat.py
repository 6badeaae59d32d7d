from pathlib import Path

import click

from server.installation import set_up_django
from server.workers import run_beat


@click.command()
@click.option(
    "--alive-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="For a health check: touched every ten seconds while the broker answers.",
)
def command(alive_file: Path | None) -> None:
    """Run the scheduler alone, for hosting. One is enough."""
    set_up_django()
    run_beat(alive_file)
