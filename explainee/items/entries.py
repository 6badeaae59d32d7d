"""A file's cases as they are written, each with its place, before they are checked."""

from dataclasses import dataclass
from typing import Any

from explainee.errors import InputError
from explainee.files import Source
from explainee.items.case import MAX_ITEMS


@dataclass(frozen=True)
class Entry:
    source: Source
    place: str
    """Such as 'row 7', or 'item 7' in a JSON array."""
    values: dict[str, Any]
    """By the names of a `Case`'s fields."""

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.source.name}, {self.place}: {cause}")


def require_few_enough(source: Source, count: int) -> None:
    if count > MAX_ITEMS:
        raise source.error(f"has more than the limit of {MAX_ITEMS:,} items. Upload a sample of them.")
