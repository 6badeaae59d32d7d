"""What survey tools leave in a table that is no answer: previews, JSON, and codes for "no answer"."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace

import pandas as pd

from explainee.analysis.tables import AnswerTable
from explainee.files import cells, column_key
from explainee.wording import counted, exact_number, listed

_PREVIEWS = {
    "distributionchannel": ("preview", "test"),
    "status": ("survey preview", "survey test"),
}
# What codebooks commonly give to "no answer" and "not asked".
_CODES = [
    -1,
    -7,
    -8,
    -9,
    *(sign * code for sign in (-1, 1) for code in (77, 88, 97, 98, 99, 777, 888, 999, 9999)),
]
_CODES += [sign * code for sign in (-1, 1) for code in (997, 998, 99999)]


def without_previews(table: AnswerTable, notes: list[str]) -> AnswerTable:
    """Leave out the rows that Qualtrics marks as the researcher's own tries."""
    is_preview = pd.Series(False, table.frame.index)
    for key, marks in _PREVIEWS.items():
        if key in table and "responseid" in table:
            is_preview |= table.peek(key).str.casefold().isin(marks)
    if is_preview.all():
        raise table.source.error(
            "every row is a preview or a test of Qualtrics, so there is nothing to analyse."
        )
    if is_preview.any():
        notes.append(
            f"Left out: {counted(is_preview.sum(), 'row')} that Qualtrics marks as previews or tests."
        )
    return replace(table, frame=table.frame[~is_preview])


def with_json_fields(table: AnswerTable, names: Iterable[str]) -> AnswerTable:
    """Unpack answers that jsPsych stores as {"Q0": 4}. One of several fields is named as response.Q0."""
    for name in names:
        key, (base, _, field) = column_key(name), name.rpartition(".")
        column = key if key in table else column_key(base)
        if column not in table or not table.peek(column).str.startswith('{"').any():
            continue
        objects = table.peek(column).map(_fields)
        fields = list(dict.fromkeys(each for found in objects for each in found))
        if not fields:
            continue
        header = table.headers[column]
        matching = (
            fields if column == key else [each for each in fields if column_key(each) == column_key(field)]
        )
        if len(matching) != 1:
            choices = listed((f"{header}.{each}" for each in fields[:10]), "or")
            raise table.source.error(f"{header} holds the answers to several questions. Name one: {choices}.")
        values = objects.map(lambda found: found.get(matching[0]))  # noqa: B023
        frame = table.frame.assign(**{key: ["" if each is None else each for each in values.fillna("")]})
        header = header if column == key else f"{header}.{matching[0]}"
        table = replace(table, frame=frame, headers=table.headers | {key: header})
    return table


def _fields(cell: str) -> dict[str, str]:
    try:
        found = json.loads(cell) if cell.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
    return {name: str(value) for name, value in found.items() if value is not None}


def without_codes(
    table: AnswerTable, keys: Iterable[str], codes: Collection[str], notes: list[str]
) -> AnswerTable:
    """Empty the cells of these columns that hold one of the codes for "no answer"."""
    words = pd.Series([code.strip().casefold() for code in codes if code.strip()], dtype=object)
    numbers = cells.to_numbers(words, ".").dropna() if len(words) else words
    for key in (key for key in keys if key in table and len(words)):
        text = table.peek(key)
        is_code = text.str.casefold().isin(words)
        is_code |= cells.to_numbers(text, cells.decimal_mark(text, table.frame) or ".").isin(numbers)
        if is_code.any():
            notes.append(f"Taken as no answer: {counted(is_code.sum(), 'cell')} of “{table.headers[key]}”.")
            table = replace(table, frame=table.frame.assign(**{key: table.frame[key].mask(is_code, "")}))
    return table


def refuse_codes(table: AnswerTable, key: str, values: pd.Series) -> None:
    """Refuse numbers among which one looks like a code for "no answer", as −99 on a slider does."""
    is_code = values.isin(_CODES)
    for code in values[is_code].unique():
        # Beside a code, the column may hold others, or the same numbers as real answers.
        others = values[
            ~is_code | ((values * code > 0) & (values.abs() < abs(code) / 2) & (code > 0))
        ].dropna()
        if others.nunique() < 2:
            continue
        least, most = others.min(), others.max()
        if code == -1:
            # A scale from −1 to 1 or 2 is a scale. One from −1 to 7 hardly is.
            stands_out = least >= 0 and most > 2
        elif code < 0:
            stands_out = least >= 0 or code < least - 3 * (most - least)
        else:
            stands_out = code > most + 3 * (most - least)
        if stands_out:
            table.require(
                key,
                values != code,
                f"looks like a code for “no answer”, since the other values run from {exact_number(least)} "
                "to "
                f"{exact_number(most)}. If it is one, give --missing={code:g}. "
                'If it is a real value, give --missing ""',
            )
