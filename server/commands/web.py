import os

import click

from server.installation import set_up_django
from server.processes import end_with_supervisor
from server.web import run_web


@click.command()
@click.option(
    "--bind", default="127.0.0.1:8000", show_default=True, help="The address and port to listen on."
)
@click.option("--processes", type=click.IntRange(1), default=4, show_default=True)
@click.option("--participants-only", is_flag=True, hidden=True)
@click.option("--supervised", is_flag=True, hidden=True)
def command(bind: str, processes: int, participants_only: bool, supervised: bool) -> None:
    """Run the web server alone, for hosting."""
    if supervised:
        end_with_supervisor()
    if participants_only:
        os.environ["EXPLAINEE_LISTENER"] = "participants"
    set_up_django()
    run_web(bind, processes)
