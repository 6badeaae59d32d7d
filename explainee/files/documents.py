"""JSON and JSON Lines, checked against a pydantic model."""

import io
from collections.abc import Iterator
from os import PathLike
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from explainee.files.source import Source

Document = TypeVar("Document", bound=BaseModel)


def read_json(path: str | PathLike[str] | Source, shape: type[Document]) -> Document:
    source = Source.open(path)
    try:
        return shape.model_validate_json(source.text())
    except ValidationError as error:
        raise source.error(first_problem(error)) from error


def read_json_lines(
    path: str | PathLike[str] | Source, shape: type[Document]
) -> Iterator[tuple[int, Document]]:
    """Yield each non-empty line's number and its document."""
    source = Source.open(path)
    for row, line in enumerate(io.StringIO(source.text(), newline=None), start=1):
        if line.strip():
            try:
                yield row, shape.model_validate_json(line)
            except ValidationError as error:
                raise source.error(first_problem(error), row) from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    field = ".".join(str(part) for part in problem["loc"])
    cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{field}: {cause}." if field else f"{cause}."
