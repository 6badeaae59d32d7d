"""JSON and JSON Lines, checked against a pydantic model."""

from collections.abc import Iterator
from os import PathLike
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from explainee.files.source import Source

Document = TypeVar("Document", bound=BaseModel)

# Parsed, a few megabytes of "[],[]," would fill the memory before any other limit is seen.
MAX_VALUES = 5_000_000
MAX_LISTS_AND_OBJECTS = 500_000


def read_json(
    path: str | PathLike[str] | Source,
    shape: type[Document],
    *,
    max_values: int = MAX_VALUES,
    max_containers: int = MAX_LISTS_AND_OBJECTS,
) -> Document:
    source = Source.open(path)
    require_few_values(source, text := source.text(), max_values, max_containers)
    return _document(source, text, shape, None)


def read_json_lines(
    path: str | PathLike[str] | Source, shape: type[Document]
) -> Iterator[tuple[int, Document]]:
    """Yield each non-empty line's number and its document."""
    source = Source.open(path)
    for row, line in enumerate(source.lines(), start=1):
        if line.strip():
            require_few_values(source, line, MAX_VALUES, MAX_LISTS_AND_OBJECTS, row)
            yield row, _document(source, line, shape, row)


def require_few_values(
    source: Source, text: str, max_values: int, max_containers: int, row: int | None = None
) -> None:
    """Refuse JSON by the count of its commas and brackets, before it is parsed."""
    if text.count(",") > max_values or text.count("{") + text.count("[") > max_containers:
        limits = f"{max_values:,} values, or of {max_containers:,} lists and objects"
        raise source.error(f"has more than the limit of {limits}.", row)


def _document(source: Source, text: str, shape: type[Document], row: int | None) -> Document:
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        raise source.error(first_problem(error), row) from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors(include_url=False, include_input=False)[0]
    field = ".".join(str(part)[:100] for part in problem["loc"])
    cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{field}: {cause}." if field else f"{cause}."
