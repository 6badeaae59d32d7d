"""A table that a notebook holds, as if it were a file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from explainee.errors import InputError
from explainee.files.output import csv_text
from explainee.files.source import Source


def frame_or_file(given: Any) -> pd.DataFrame | Source:
    """Also from a dict of columns, a list of records, or an array with named fields."""
    if hasattr(given, "to_pandas"):
        given = given.to_pandas()
    if isinstance(given, pd.DataFrame):
        return given
    is_records = isinstance(given, list | tuple) and all(isinstance(row, Mapping) for row in given)
    if is_records or isinstance(given, Mapping) or (isinstance(given, np.ndarray) and given.dtype.names):
        try:
            return pd.DataFrame(given)
        except (TypeError, ValueError) as error:
            raise InputError(f"The columns do not form a table ({error}).") from error
    if isinstance(given, np.ndarray | list | tuple):
        raise InputError("The table's columns need names. Give pandas.DataFrame(rows, columns=names).")
    return Source.open(given)


def as_source(given: Any, name: str) -> Source:
    """Through CSV, so that a table and its download are checked, hashed and fitted alike."""
    table = frame_or_file(given)
    if isinstance(table, Source):
        return table
    filled = table.astype(object).where(table.notna(), None)
    return Source(name, csv_text(filled).encode(errors="replace"), warns=True)
