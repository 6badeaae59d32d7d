import os

import click

from explainee.errors import InputError
from server import installation, tailscale
from server.processes import Command, free_port, local_server

BY_TAILSCALE = "tailscale"
AT_ONCE_ON_A_LAPTOP = 50


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--public",
    metavar="[URL]",
    is_flag=False,
    flag_value=BY_TAILSCALE,
    help="Let participants come from the internet: through Tailscale Funnel, or through a tunnel of your "
    "own at this HTTPS address. The panel stays on this machine.",
)
@click.option(
    "--public-port",
    type=click.IntRange(1, 65535),
    help="The port of the participants' pages, to which the tunnel leads. By default the one after --port.",
)
@click.option(
    "--at-once",
    type=click.IntRange(1),
    help=f"How many participants may work at the same time. With --public, {AT_ONCE_ON_A_LAPTOP} by default.",
)
def command(port: int, public: str | None, public_port: int | None, at_once: int | None) -> None:
    """Run the web server and the workers on this machine."""
    port, tunnel = free_port(port), list[Command]()
    if public is not None:
        public_port = free_port(public_port or port % 65535 + 1, option="--public-port")
        tunnel = _prepare_tunnel(public, port, public_port)
        os.environ.setdefault("EXPLAINEE_AT_ONCE", str(AT_ONCE_ON_A_LAPTOP))
    if at_once:
        os.environ["EXPLAINEE_AT_ONCE"] = str(at_once)
    installation.use_port(port)
    installation.migrate()
    from django.conf import settings

    from recruiting.services import platform_sync

    click.echo(installation.describe_login(*installation.first_researcher()))
    with local_server(port) as server:
        for each in tunnel:
            server.start(each)
        click.echo(f"Admin panel:  {settings.PANEL_URL}/admin/")
        if tunnel:
            click.echo(f"Participants: {settings.PUBLIC_URL}   (through a tunnel to port {public_port})")
        click.echo("Stop with Ctrl-C.")
        server.keep_running()
    for line in platform_sync.pause_offers() if tunnel else []:
        click.echo(line)


def _prepare_tunnel(public: str, port: int, public_port: int) -> list[Command]:
    """Set the addresses, and return what must run beside the panel and the workers."""
    if public_port == port:
        raise InputError("--public-port must differ from --port, so that the panel stays off the internet.")
    listener: Command = ("web", "--bind", f"127.0.0.1:{public_port}", "--participants-only")
    if public == BY_TAILSCALE:
        installation.use_tunnel(tailscale.public_url(), port)
        return [listener, ("funnel", str(public_port))]
    if not public.startswith("https://"):
        raise InputError("--public takes an HTTPS address, such as https://studies.example.org.")
    installation.use_tunnel(public, port)
    return [listener]
