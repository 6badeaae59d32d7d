"""The entries of a JSON Lines file, or of one JSON array."""

import re
from itertools import islice
from typing import Any

from pydantic import RootModel

from explainee.files import Source, column_key, read_json, read_json_lines
from explainee.files.workbook import is_workbook
from explainee.items.case import FILE_KEYS, MAX_ITEMS
from explainee.items.entries import Entry, require_few_enough
from explainee.items.values import quoted
from explainee.wording import listed

_Document = RootModel[Any]
_KEYS_NAMED = 20


def is_json(source: Source) -> bool:
    if not source.data or is_workbook(source):
        return False
    starts_as_json = re.match(r'\s*(\[\s*)?\{\s*"', source.text()) is not None
    return starts_as_json or source.suffix in (".json", ".jsonl", ".ndjson")


def json_entries(source: Source) -> tuple[list[Entry], list[str]]:
    """The entries, and notes on what is left out."""
    documents = _documents(source)
    require_few_enough(source, len(documents))
    entries = []
    unused: dict[str, None] = {}
    for place, document in documents:
        entry = Entry(source, place, {})
        if not isinstance(document, dict):
            raise entry.error('an item must be an object, as in {"id": "r1", "input": "A text."}.')
        for written_key, value in document.items():
            key = column_key(written_key)
            if key in entry.values:
                raise entry.error(f"{key} is given twice.")
            if key in FILE_KEYS:
                entry.values[key] = value
            else:
                unused[written_key] = None
        for key in ("id", "input"):
            if key not in entry.values:
                raise entry.error(f"an item needs an {key}. This one has: {quoted(', '.join(document))}.")
        entries.append(entry)
    if not unused:
        return entries, []
    named = [quoted(key) for key in islice(unused, _KEYS_NAMED)]
    if len(unused) > _KEYS_NAMED:
        named.append(f"{len(unused) - _KEYS_NAMED:,} more")
    return entries, [f"Keys that are not used: {listed(named)}."]


def _documents(source: Source) -> list[tuple[str, object]]:
    """At most one more than a file may have."""
    if source.text().lstrip().startswith("["):
        array = read_json(source, _Document).root
        return [(f"item {number}", each) for number, each in enumerate(array[: MAX_ITEMS + 1], start=1)]
    lines = islice(read_json_lines(source, _Document), MAX_ITEMS + 1)
    return [(f"row {row}", document.root) for row, document in lines]
