import click

from server import installation


@click.command()
def command() -> None:
    """Bring the database up to this version, and create the first researcher if there is none."""
    installation.migrate()
    click.echo(installation.describe_login(*installation.first_researcher()))
