"""How much a study may hold. The limits add up to those of an import, so a study can import its own file."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from explainee.errors import InputError
from studies.limits import MAX_STUDY_FILE_BYTES
from studies.models import Item


class Size(NamedTuple):
    """The size of JSON text, counted as `explainee.files.read_json` counts it."""

    bytes: int
    values: int
    containers: int
    """Lists and objects."""


# 1,000 items of 1,000 tokens with three explanations have 6 million values, in about 90 MB.
ITEMS = Size(140_000_000, 8_000_000, 1_000_000)
# The design with the settings, which can hold a perception model.
DESIGN = Size(25_000_000, 1_500_000, 250_000)
# What is left over holds the pictures in Base64, and the lines between the parts.
FILE = Size(MAX_STUDY_FILE_BYTES, 11_000_000, 2_500_000)


def compact_json(value: Any) -> str:
    # SQLite and PostgreSQL return keys in different orders, and a study must give one file on both.
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def item_json(item: Item) -> str:
    """Return the item's line in a study file."""
    parts = {
        "name": item.name,
        "stage": item.stage,
        "data": item.data,
        "explanations": {name: each.model_dump() for name, each in item.explanations.items()},
        "covariates": item.covariates,
    }
    return "{" + ",".join(f'"{name}":{compact_json(part)}' for name, part in parts.items()) + "}"


def require_items_fit(items: Iterable[Item]) -> None:
    _require_within(ITEMS, map(item_json, items), "The items with their explanations")


def require_design_fits(design: dict[str, Any], settings: dict[str, Any]) -> None:
    texts = [json.dumps(design, indent=1, ensure_ascii=False), compact_json(settings)]
    _require_within(DESIGN, texts, "The design and the settings")


def _require_within(limit: Size, texts: Iterable[str], subject: str) -> None:
    size = values = containers = 0
    for text in texts:
        size += len(text.encode(errors="replace"))
        values += text.count(",")
        containers += text.count("{") + text.count("[")
        if size > limit.bytes or values > limit.values or containers > limit.containers:
            raise InputError(
                f"{subject} would be larger than the limit of {limit.bytes // 10**6} MB, {limit.values:,} "
                f"values or {limit.containers:,} lists and objects in the study's file."
            )
