"""The `explainee` command. Each module of `server.commands` is one subcommand."""

import pkgutil
import warnings
from importlib import import_module
from typing import Any

import click

import explainee
from explainee.errors import InputError, InputNote
from server import commands

_usual_format = warnings.formatwarning


class BadInput(click.ClickException):
    exit_code = 2


def _formatted(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> str:
    """A note on a file is for its owner, who has no use for a line of our code."""
    if issubclass(category, InputNote):
        return f"Note: {message}\n"
    return _usual_format(message, category, *place, **more)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"server.commands.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        warnings.formatwarning = _formatted
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(explainee.__version__)
def main() -> None:
    """Learn how people read machine-learning explanations, and fix the ones that mislead."""
