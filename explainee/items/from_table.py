"""The entries of a table whose columns have roles."""

import json
import re
from ast import literal_eval
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import pandas as pd
from pydantic_core import from_json

from explainee.errors import InputError
from explainee.files import Table
from explainee.files.marks import MISSING
from explainee.items.entries import Entry
from explainee.items.explanations import names_a_picture
from explainee.items.roles import counterfactual_columns, holds_json, require_usable
from explainee.items.values import quoted
from explainee.wording import counted, listed

_ROLES_WITH_GAPS = ("prediction", "confidence", "truth", "explanation", "covariate", "stage")
_GROUPS = {"field": "input", "explanation": "explanations", "covariate": "covariates"}
_LISTS = {"option": "options", "also_right": "also_right"}
_MAX_STEM_CHARACTERS = 150
_INPUT = re.compile(r"""\{\s*["'](picture|parts)["']""")
# Of numbers or of pairs. A list as Python or NumPy prints it counts, so that it is never shown as a text.
_LIST = re.compile(r"\[\s*(?:[-+.\d][-+.\deE,\s]*|(?:[\[(]|np\.).*)\]", re.DOTALL)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# A quoted text is matched too, so that what looks like NumPy's inside it stays.
_NUMPY_VALUE = re.compile(rf"({_QUOTED})|np\.(?:float|int|str_)\d*\(({_QUOTED}|[-+.\de]+)\)")


def table_entries(
    table: Table, roles: Mapping[str, str], *, quantities: bool = False
) -> tuple[list[Entry], list[str]]:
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
    for column, role in _with_options_in_order(roles).items():
        if role in ("unused", "part"):
            continue
        is_quantity = quantities and role in ("truth", "prediction")
        values = _quantities(table, column) if is_quantity else _values(table, column, role)
        for entry, value in zip(entries, values, strict=True):
            if role in _GROUPS:
                entry.values.setdefault(_GROUPS[role], {})[table.headers[column]] = value
            elif role in _LISTS:
                entry.values.setdefault(_LISTS[role], []).extend(
                    value if isinstance(value, list) else [value]
                )
            else:
                entry.values[role] = value
    _add_parts(table, [column for column, role in roles.items() if role == "part"], entries)
    for options in (entry.values.get("options", []) for entry in entries):
        # An item can have fewer options than the table has columns.
        while options and options[-1] == "":
            options.pop()
    unused = [quoted(table.headers[column]) for column, role in roles.items() if role == "unused"]
    if unused:
        notes.append(f"Columns that are not used: {listed(unused)}.")
    return entries, notes


def _with_options_in_order(roles: Mapping[str, str]) -> dict[str, str]:
    """The letter B must name the column choice_B, wherever that stands in the table."""
    options = [column for column, role in roles.items() if role == "option"]
    if all(re.search(r"((^|_|option|choice|answer)[a-z]|\d)$", column) for column in options):
        options.sort(key=lambda column: (len(column), column))
    others = {column: role for column, role in roles.items() if role != "option"}
    return others | dict.fromkeys(options, "option")


def _add_parts(table: Table, columns: list[str], entries: list[Entry]) -> None:
    """Make each column's cell a part under the column's header. Any fields follow as one more part."""
    headings = {column: table.headers[column] for column in columns}
    if (changed := counterfactual_columns(table)) and set(changed.headings) == set(columns):
        headings = changed.headings
    cells = {column: _values(table, column, "part") for column in headings}
    for index, entry in enumerate(entries if columns else []):
        parts: list[object] = []
        for column, heading in headings.items():
            cell = cells[column][index]
            if isinstance(cell, dict):
                parts.append({"heading": heading} | cell)
            elif cell:
                parts.append({"heading": heading, "picture" if names_a_picture(cell) else "text": cell})
        record = [{"fields": entry.values["input"]}] if "input" in entry.values else []
        entry.values["input"] = {"parts": parts + record}


def _quantities(table: Table, column: str) -> list[float]:
    """A currency's sign may stand beside a price."""
    bare = table.frame[column].str.replace(r"^\s*[$€£¥]\s*|\s*[$€£¥]\s*$", "", regex=True)
    numbers = replace(table, frame=table.frame.assign(**{column: bare})).numbers(column, allow_blank=True)
    return [float(f"{number:.15g}") for number in numbers]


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
        case "input" | "part":
            return [
                _json(table, column, cell, row) if _INPUT.match(cell) else cell for row, cell in cells.items()
            ]
        case "option" | "also_right" if cells.str.fullmatch(r'(?s)|\[\s*["\'{].*\]').all():
            return [_json(table, column, cell, row) if cell else [] for row, cell in cells.items()]
        case "also_right":
            return [cell.split("|") for cell in cells]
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
    return _json(table, column, cell, row) if holds_json(cell) or _LIST.fullmatch(cell) else cell


def _json(table: Table, column: str, cell: str, row: int) -> Any:
    try:
        return from_json(cell)
    except ValueError as error:
        # A data frame writes a list or a dict as Python prints it, and NumPy prints 0.5 as np.float64(0.5).
        with (
            suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError),
            catch_warnings(action="ignore"),
        ):
            return from_json(
                json.dumps(literal_eval(_NUMPY_VALUE.sub(lambda found: found[1] or found[2], cell)))
            )
        cause = f"{table.headers[column]} starts like JSON, but is not valid JSON ({error})."
        raise table.source.error(f"{cause} In Python, write the cell with json.dumps.", row) from error
