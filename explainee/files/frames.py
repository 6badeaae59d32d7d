"""A table that a notebook holds, as if it were a file."""

from typing import Any

import pandas as pd

from explainee.files.output import csv_text
from explainee.files.source import Source


def as_source(given: Any, name: str) -> Source:
    """Through CSV, so that a table and its download are checked, hashed and fitted alike."""
    if not isinstance(given, pd.DataFrame):
        return Source.open(given)
    filled = given.astype(object).where(given.notna(), None)
    return Source(name, csv_text(filled).encode())
