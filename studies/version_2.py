"""From version 2 of a study to version 3, for study files and for a migration of the database.

It works on plain JSON and imports no type of today's, so that it gives the same result in every release.
"""

from typing import Any

Json = dict[str, Any]


def upgrade_item(kind: str, old: Json) -> Json:
    """Return an item's data. A decision study's cases now have the type that all cases have."""
    if kind != "decision":
        return old
    renamed = {"outcome": "truth", "record": "input"}
    return {"input": [], "confidence": None} | {renamed.get(name, name): value for name, value in old.items()}


def upgrade_condition(old: Json) -> Json:
    """Return a condition that goes on showing plain text."""
    return {"markdown": False} | old
