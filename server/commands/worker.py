from pathlib import Path

import click

from server.installation import set_up_django
from server.processes import end_with_supervisor
from server.workers import run_worker

CONCURRENCY = {"short": 4, "long": 2}


@click.command()
@click.argument("queue", type=click.Choice(list(CONCURRENCY)))
@click.option(
    "--concurrency", type=click.IntRange(1), help="Jobs at a time: by default 4 short or 2 long ones."
)
@click.option("--beat", is_flag=True, help="Also run the scheduler.")
@click.option(
    "--alive-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="For a health check: touched every ten seconds while the broker answers.",
)
@click.option("--supervised", is_flag=True, hidden=True)
def command(
    queue: str, concurrency: int | None, beat: bool, alive_file: Path | None, supervised: bool
) -> None:
    """Run a worker alone, for hosting. Payments and uploads are short jobs; fits are long ones."""
    if supervised:
        end_with_supervisor()
    set_up_django()
    run_worker(queue, concurrency or CONCURRENCY[queue], with_beat=beat, alive_file=alive_file)
