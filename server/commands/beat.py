import click

from server.installation import set_up_django
from server.processes import run_beat


@click.command()
def command() -> None:
    """Run the scheduler alone, for hosting. One is enough."""
    set_up_django()
    run_beat()
