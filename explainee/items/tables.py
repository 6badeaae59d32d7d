"""Opening a table of items or questions, none of whose headers is known beforehand."""

from collections.abc import Collection

from explainee.files import Limits, Source, Table, read_table

MAX_TABLE_BYTES = 10_000_000
MAX_COLUMNS = 250


def open_table(
    source: Source, usual_headers: Collection[str], most_rows: int, noun: str, *, typed_by_hand: bool = False
) -> Table:
    """`usual_headers` are column keys, and `noun` is what a row holds."""
    limits = Limits(MAX_TABLE_BYTES, most_rows, MAX_COLUMNS, noun)
    return read_table(
        source, usual=usual_headers, limits=limits, typed_by_hand=typed_by_hand, may_be_ours=False
    )
