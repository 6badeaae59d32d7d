"""Failures that the user can mend. Their messages are shown as they are, without a traceback."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """The input cannot be used. The message names the file, the row and the cause where it can."""


class InputNote(UserWarning):
    """Part of a file was left out, or read in an unusual way."""


class MissingExtra(InputError):
    """An optional part of Explainee is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f"This needs {module}, which is not installed. Install Explainee with its '{extra}' extra: "
            f'pip install ".[{extra}]" in its folder.'
        ) from error
