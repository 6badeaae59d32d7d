import click

from server import installation
from server.processes import free_port, local_server


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def command(port: int) -> None:
    """Run the web server and the workers on this machine."""
    port = free_port(port)
    installation.use_port(port)
    installation.migrate()
    from django.conf import settings

    click.echo(installation.describe_login(*installation.first_researcher()))
    with local_server(port) as server:
        click.echo(f"Admin panel:  {settings.PUBLIC_URL}/admin/\nStop with Ctrl-C.")
        server.keep_running()
