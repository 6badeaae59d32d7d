"""The rows that a model file is asked about, checked against its columns."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from explainee.errors import InputError
from explainee.files import Source, Table, column_key
from explainee.files.cells import BLANKS
from explainee.files.frames import frame_or_file
from explainee.narrative.classifiers.model_file import MAX_MAGNITUDE, ModelFile
from explainee.narrative.names import readable
from explainee.narrative.profiles import EPOCH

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
_ID_NAME = re.compile(
    r"(?:.*[ -])?(?:id|uuid|guid|mrn)|id .*|index|row|unnamed: \d+"
    r"|(?:account|case|customer|employee|member|order|patient|record|row|serial|student)"
    r"[ -]?(?:id|no\.?|nr|number)"
)


def instances_in(table: Table, model: ModelFile) -> pd.DataFrame:
    """The model's columns, indexed by the row in the file."""
    columns = {}
    for column, profile in model.column_profiles.items():
        key = column_key(column)
        if column in model.categories:
            values = known_levels(table.text(key, allow_blank=True), model.categories[column])
            table.require(key, values.notna(), f"must be one of: {', '.join(model.categories[column])[:200]}")
        elif profile.kind == "date":
            values = (table.dates(key, allow_blank=model.takes_blanks) - EPOCH).dt.days.astype(float)
        else:
            values, _ = table.amounts(key, allow_blank=model.takes_blanks)
            table.require(key, ~(values.abs() > MAX_MAGNITUDE), "is too large")
        columns[column] = values
    return pd.DataFrame(columns)


def id_key(table: Table, model: ModelFile) -> str:
    """The column that names the rows: the training table's, or else one that is called an id."""
    features = set(map(column_key, model.columns))
    named = [key for key, header in table.headers.items() if is_named_as_id(header) and key not in features]
    return next((key for key in [column_key(model.id_column or ""), "id", *named] if key in table), "")


def is_named_as_id(header: str) -> bool:
    return _ID_NAME.fullmatch(readable(header).casefold()) is not None


def instances_from(data: Any, model: ModelFile) -> pd.DataFrame:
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
        return _of_names(data)
    if isinstance(data, dict | pd.Series):
        data = [dict(data)]
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return _of_names(data)
    try:
        rows = np.atleast_2d(data.toarray() if hasattr(data, "toarray") else data)
        names = columns or [f"x{position}" for position in range(rows.shape[1])]
        return pd.DataFrame(rows, columns=names).infer_objects()
    except ValueError as error:
        raise InputError(f"The rows do not form a table of the model's columns ({error}).") from error


def _of_names(data: Any) -> pd.DataFrame:
    return pd.DataFrame(frame_or_file(data)).rename(columns=str)


def typed_like(instances: pd.DataFrame, training: pd.DataFrame) -> pd.DataFrame:
    """One row cannot show a column's type: a blank category looks like a number, and pd.NA like text."""
    columns = {}
    for name, usual in training.items():
        values = instances[name]
        if values.isna().any() and values.dtype != usual.dtype:
            # NumPy's whole numbers and truth values have no blank.
            dtype = float if isinstance(usual.dtype, np.dtype) and usual.dtype.kind in "biu" else usual.dtype
            try:
                values = values.astype(object).where(values.notna(), np.nan).astype(dtype)
            except (TypeError, ValueError) as error:
                raise InputError(f"The instances' {name} is not of the training data's type.") from error
        columns[name] = values
    return pd.DataFrame(columns)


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
