"""The rows that a `LinearModel` is asked about, checked against its columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from explainee.errors import InputError
from explainee.files import Source, Table, column_key
from explainee.files.cells import BLANKS
from explainee.narrative.classifiers.linear import MAX_MAGNITUDE, LinearModel

_YES_OR_NO = {
    "1": "yes",
    "1.0": "yes",
    "true": "yes",
    "y": "yes",
    "0": "no",
    "0.0": "no",
    "false": "no",
    "n": "no",
}
# 'None' is a level of many a column, such as 'insurance'.
_BLANK_LEVELS = set(BLANKS) - {"none"}


def instances_in(table: Table, model: LinearModel) -> pd.DataFrame:
    """The model's columns, indexed by the row in the file."""
    columns = {}
    for column in model.columns:
        key = column_key(column)
        if column in model.categories:
            values = known_levels(table.text(key, allow_blank=True), model.categories[column])
            table.require(key, values.notna(), f"must be one of: {', '.join(model.categories[column])[:200]}")
        else:
            values = table.numbers(key, allow_blank=model.centres is not None)
            table.require(key, ~(values.abs() > MAX_MAGNITUDE), "is too large")
        columns[column] = values
    return pd.DataFrame(columns)


def instances_from(data: Any, model: LinearModel) -> pd.DataFrame:
    """The same for a data frame, records or an array whose columns are in the model's order."""
    frame = as_frame(data, model.columns)
    source = Source("instances", b"")
    cells = (
        frame.astype(object)
        .where(frame.notna(), "")
        .map(_cell)
        .rename(columns=lambda name: column_key(str(name)))
    )
    if lacking := [column for column in model.columns if column_key(column) not in cells]:
        raise source.error(f"no column named {', '.join(lacking[:10])}.")
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    return instances_in(Table(source, cells.astype(object), {key: key for key in cells}), model)


def as_frame(data: Any, columns: list[str] | None = None) -> pd.DataFrame:
    """One row or many as a data frame. `columns` names them where the data does not."""
    if isinstance(data, pd.DataFrame):
        return data.rename(columns=str)
    if isinstance(data, dict) and any(np.ndim(value) for value in data.values()):
        return pd.DataFrame(data)
    if isinstance(data, dict | pd.Series):
        data = [dict(data)]
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return pd.DataFrame(data)
    try:
        rows = np.atleast_2d(data.toarray() if hasattr(data, "toarray") else data)
        names = columns or [f"x{position}" for position in range(rows.shape[1])]
        return pd.DataFrame(rows, columns=names).infer_objects()
    except ValueError as error:
        raise InputError(f"The rows do not form a table of the model's columns ({error}).") from error


def column_names(estimator: Any, given: Sequence[str] | None) -> list[str] | None:
    return list(getattr(estimator, "feature_names_in_", [] if given is None else given)) or None


def level_key(values: pd.Series) -> pd.Series:
    """Levels whatever their case, with the usual spellings of yes and no as one, and blanks as ''."""
    folded = values.str.normalize("NFKC").str.casefold().str.removesuffix(".")
    return folded.replace(_YES_OR_NO).mask(folded.isin(_BLANK_LEVELS), "")


def known_levels(values: pd.Series, levels: list[str]) -> pd.Series:
    """Each value in the model's spelling; '' if it is blank, and NaN if the model does not know it."""
    spelling = {"": ""} | dict(zip(level_key(pd.Series(levels, dtype=object)), levels, strict=True))
    return values.where(values.isin(levels), level_key(values).map(spelling)).astype(object)


def _cell(value: Any) -> str:
    return str(int(value)) if isinstance(value, bool | np.bool_) else str(value)
