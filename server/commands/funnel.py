import click

from server.processes import end_with_supervisor
from server.tailscale import run_funnel


@click.command(hidden=True)
@click.argument("port", type=int)
@click.option("--supervised", is_flag=True)
def command(port: int, supervised: bool) -> None:
    """Keep Tailscale Funnel open, for `serve --public`."""
    if supervised:
        end_with_supervisor()
    run_funnel(port)
