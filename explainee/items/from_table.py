"""The entries of a table whose columns have roles."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic_core import from_json

from explainee.errors import InputError
from explainee.files import Table
from explainee.files.marks import MISSING
from explainee.items.entries import Entry
from explainee.items.roles import holds_json, require_usable
from explainee.items.values import quoted
from explainee.wording import counted, listed

_ROLES_WITH_GAPS = ("prediction", "confidence", "truth", "explanation", "covariate", "stage")
_GROUPS = {"field": "input", "explanation": "explanations", "covariate": "covariates"}
_MAX_STEM_CHARACTERS = 150
# Of numbers or of pairs. A list as Python or NumPy prints it counts, so that it is refused and not shown.
_LIST = re.compile(r"\[\s*(?:[-+.\d][-+.\deE,\s]*|(?:[\[(]|np\.).*)\]", re.DOTALL)


def table_entries(table: Table, roles: Mapping[str, str]) -> tuple[list[Entry], list[str]]:
    """The entries, and notes on what is left out. `roles` go by column key."""
    require_usable(table, roles)
    table, notes = _with_gaps_emptied(table, roles)
    stem = Path(table.source.name).stem[:_MAX_STEM_CHARACTERS]
    entries = [
        Entry(table.source, f"row {row}", {"id": f"{stem}-{number}"})
        for number, row in enumerate(table.frame.index, start=1)
    ]
    if "id" not in roles.values():
        notes.append(f"No column is the id, so the items are numbered from {quoted(f'{stem}-1')}.")
    for column, role in roles.items():
        if role == "unused":
            continue
        for entry, value in zip(entries, _values(table, column, role), strict=True):
            if role in _GROUPS:
                entry.values.setdefault(_GROUPS[role], {})[table.headers[column]] = value
            else:
                entry.values[role] = value
    unused = [quoted(table.headers[column]) for column, role in roles.items() if role == "unused"]
    if unused:
        notes.append(f"Columns that are not used: {listed(unused)}.")
    return entries, notes


def _with_gaps_emptied(table: Table, roles: Mapping[str, str]) -> tuple[Table, list[str]]:
    frame = table.frame.copy()
    notes = []
    for column, role in roles.items():
        if role not in _ROLES_WITH_GAPS:
            continue
        cells = table.peek(column)
        frame[column] = table.labels(column, allow_blank=True).where(cells.isin(MISSING), frame[column])
        if (is_gap := (frame[column] == "") & (cells != "")).any():
            notes.append(
                f"In {quoted(table.headers[column])}, {listed(cells[is_gap].unique())} counts as empty "
                f"({counted(is_gap.sum(), 'row')})."
            )
    return replace(table, frame=frame), notes


def _values(table: Table, column: str, role: str) -> list[Any]:
    cells = table.labels(column) if role == "id" else table.text(column, allow_blank=role != "input")
    match role:
        case "confidence":
            return _confidences(table, column)
        case "covariate":
            return _covariates(table, column, cells)
        case "explanation":
            return [_explanation(table, column, cell, row) for row, cell in cells.items()]
    return cells.tolist()


def _confidences(table: Table, column: str) -> list[float]:
    numbers = table.numbers(column, allow_blank=True)
    is_share = numbers.between(0, 1) | numbers.isna()
    table.require(column, is_share, "must lie between 0 and 1, or have a percent sign")
    # 81.3% is 0.8130000000000001 after the division.
    return [float(f"{number:.15g}") for number in numbers]


def _covariates(table: Table, column: str, cells: pd.Series) -> list[Any]:
    """Numbers if every filled cell is one, and otherwise the cells' texts."""
    has_codes = cells.str.match(r"0\d").any()
    if has_codes or not cells.str.fullmatch(r"|[-−+]?[.,]?\d[\d\s.,'’eE+-]*%?").all():
        return cells.tolist()
    try:
        return table.numbers(column, allow_blank=True).tolist()
    except InputError:
        # Such as dates and ranges. The notes on the file say which covariates are texts.
        return cells.tolist()


def _explanation(table: Table, column: str, cell: str, row: int) -> object:
    if not holds_json(cell) and not _LIST.fullmatch(cell):
        return cell
    try:
        return from_json(cell)
    except ValueError as error:
        cause = f"{table.headers[column]} starts like JSON, but is none ({error})."
        raise table.source.error(f"{cause} In Python, write the cell with json.dumps.", row) from error
