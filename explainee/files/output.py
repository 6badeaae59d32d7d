"""Writing results: CSV that spreadsheets cannot run, and files that appear whole or not at all."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from explainee.errors import InputError
from explainee.files.marks import MARKS

if TYPE_CHECKING:
    import pandas as pd

# Text that already starts with apostrophes gets one more, which makes the escape reversible.
_FORMULA_START = r"'*\s*[=+\-@]"
_looks_like_formula = re.compile(_FORMULA_START).match
is_escaped = re.compile("'" + _FORMULA_START).match
# Python's writer cannot be told to quote one cell, and unquoted, the text NA would be read as a blank.
_FORCES_QUOTES = ",\0"


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        if value in MARKS:
            return value + _FORCES_QUOTES
        return "'" + value if _looks_like_formula(value) else value
    return None if isinstance(value, float) and math.isnan(value) else value


def unescaped(cell: str) -> str:
    """Return a cell that `csv_lines` wrote without the apostrophe that it put before a formula's sign."""
    return cell[1:] if is_escaped(cell) else cell


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Yield a CSV file in pieces, in flat memory. `read_table` undoes the escape of formulas."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_cell, header))
    for row in rows:
        writer.writerow(map(_cell, row))
        if buffer.tell() > 65536:
            yield buffer.getvalue().replace(_FORCES_QUOTES, "")
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().replace(_FORCES_QUOTES, "")


def csv_text(frame: "pd.DataFrame") -> str:
    return "".join(csv_lines(list(frame.columns), frame.itertuples(index=False, name=None)))


def r_string(text: str) -> str:
    """A literal that R reads as this text in any locale, and never as code."""
    return '"' + re.sub(r"[^ !#-\[\]-~]", lambda found: f"\\U{{{ord(found[0]):x}}}", text) + '"'


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write beside `path` and swap on success, so that bad input leaves an earlier result intact."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("w", encoding="utf-8", newline="") as file:
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error


def write_files(folder: str | PathLike[str], files: Mapping[str, bytes | str]) -> None:
    """All are written before any is swapped in, so that a full disk cannot mix two results."""
    with ExitStack() as stack:
        for name, content in files.items():
            file = stack.enter_context(replacing(Path(folder) / name))
            file.buffer.write(content.encode() if isinstance(content, str) else content)
            file.flush()


def without_nan(value: Any) -> Any:
    """JSON has no NaN, so a figure that could not be computed becomes null."""
    return json.loads(json.dumps(value), parse_constant=lambda name: None)
