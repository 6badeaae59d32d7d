"""Counting a text file's cells without keeping them, since a table far past a limit would fill the memory."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice

from explainee.files.header import HEADER_SEARCH_ROWS, Cells, header_position, is_filled
from explainee.files.source import Source
from explainee.files.wanted import MAX_CELLS, Groups
from explainee.wording import column_key, counted


def refuse_many_cells(source: Source, lines: Iterable[str], separator: str) -> None:
    if len(source.data) <= MAX_CELLS:
        return
    if any(total > MAX_CELLS for total in accumulate(map(len, _rows(lines, separator)))):
        raise source.error(f"has more than the limit of {MAX_CELLS:,} cells.")


def refuse_large_groups(
    source: Source, lines: Iterable[str], separator: str, keys: Collection[str], groups: Groups
) -> None:
    sizes: Counter[str] = Counter()
    for name in _column(_rows(lines, separator), keys, groups.column):
        sizes[name] += 1
        if len(sizes) > groups.most:
            raise source.error(f"has more than the limit of {counted(groups.most, groups.noun)}.")
        if sizes[name] > groups.most_rows:
            limit = counted(groups.most_rows, "row")
            raise source.error(f"the {groups.noun} {name[:40]!r} has more than the limit of {limit}.")


def _rows(lines: Iterable[str], separator: str) -> Iterator[Cells]:
    # A stray quotation mark can only make the count too low. The reading that follows names such a fault.
    with suppress(csv.Error):
        yield from filter(is_filled, csv.reader(lines, delimiter=separator))


def _column(rows: Iterator[Cells], keys: Collection[str], column: str) -> Iterator[str]:
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    if not head:
        return
    start = header_position(head, keys)
    header = list(map(column_key, head[start]))
    if column not in header:
        return
    position = header.index(column)
    for cells in chain(head[start + 1 :], rows):
        if len(cells) == len(header) and (name := cells[position].strip()):
            yield name
