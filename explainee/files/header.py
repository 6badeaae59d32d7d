"""Finding a table's header among its first rows, below any titles."""

from collections.abc import Collection, Iterable, Sequence

from explainee.wording import column_key

HEADER_SEARCH_ROWS = 50
_NAMES_OF_A_SURE_HEADER = 3

Cells = list[str]
Row = tuple[int, Cells]
"""With its number in the file."""


def is_filled(cells: Cells) -> bool:
    return any(map(str.strip, cells))


def keys_of(cells: Iterable[str]) -> list[str]:
    return [key for key in map(column_key, cells) if key]


def fit(cells: Cells, wanted: Collection[str]) -> int:
    """How much a row looks like the header."""
    keys = set(keys_of(cells))
    return len(keys.intersection(wanted)) if wanted else len(keys)


def header_position(rows: Sequence[Cells], wanted: Collection[str]) -> int:
    fits = [fit(cells, wanted) for cells in rows]
    if wanted:
        return fits.index(max(fits))
    # Without known names, the header is the first row about as full as the data; titles are short.
    return next((position for position, each in enumerate(fits) if each > max(fits) / 2), 0)


def header_by_names(rows: Sequence[Cells], usual: Collection[str]) -> list[str]:
    """The keys of the first row that has the most usual headers. Empty if no row has any."""
    header: list[str] = []
    widest_above = 0
    for keys in map(keys_of, rows):
        count = count_usual(keys, usual)
        # Below a row as wide as itself, a stray "model" or "text" is a value, as in a column of jobs.
        is_data = len(keys) <= widest_above and count < min(len(keys), _NAMES_OF_A_SURE_HEADER)
        if not is_data and count > count_usual(header, usual):
            header = keys
        widest_above = max(widest_above, len(keys))
    return header


def header_by_shape(rows: Sequence[Cells]) -> list[str]:
    """The keys of the first row that is mostly filled, if all rows below it are as wide."""
    for position, cells in enumerate(rows[:-1]):
        keys = keys_of(cells)
        if len(keys) > max(1, len(cells) / 2):
            return keys if all(len(below) == len(cells) for below in rows[position:]) else []
    return []


def count_usual(keys: Iterable[str], usual: Collection[str]) -> int:
    return len({key for key in keys if key in usual})
