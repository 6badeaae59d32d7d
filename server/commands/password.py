import click

from explainee.errors import InputError
from server import installation


@click.command()
@click.argument("username")
def command(username: str) -> None:
    """Give a researcher a new random password, revoke their API token, and lift any lock on their account."""
    installation.migrate()
    from axes.utils import reset
    from django.contrib.auth.models import User

    if (researcher := User.objects.filter(username=username).first()) is None:
        raise InputError(f"There is no researcher named {username!r}.")
    researcher.set_password(password := installation.new_password())
    researcher.save()
    reset(username=username)
    click.echo(installation.describe_login(researcher, password))
    click.echo("Any API token of this account no longer works.")
    if not researcher.is_active:
        click.echo("The account is inactive. It cannot log in until an administrator ticks Active.")
