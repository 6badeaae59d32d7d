"""A file of instances, read a block at a time so that memory does not grow with its parsed rows."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from explainee.errors import InputError
from explainee.files import Limits, Source, Table, column_key, read_table
from explainee.files.reading import USUAL_LIMITS
from explainee.files.stray_rows import LAST_ROWS_SUSPECTED, may_label_a_total
from explainee.files.workbook import is_workbook
from explainee.narrative.classifiers.instances import id_key, instances_in
from explainee.narrative.classifiers.model_file import ModelFile
from explainee.narrative.evidence import Evidence
from explainee.wording import counted

BLOCK_LINES = 1000


@dataclass(frozen=True)
class _Block(Source):
    """Some lines of a file under its header. Errors give the row in the whole file."""

    lines_before: int

    def error(self, cause: str, row: int | None = None) -> InputError:
        return super().error(cause, row + self.lines_before if row and row > 1 else row)


class InstanceFile:
    """Every row is checked on opening, so a fault in the last one is refused before any long work."""

    def __init__(self, path: Any, model: ModelFile, most_rows: int | None = None) -> None:
        self.source, self.model = Source.open(path), model
        self.limits = Limits(rows=most_rows) if most_rows else Limits()
        self.rows = 0
        first_rows: list[tuple[object, ...]] = []
        blanks = 0
        for table in self.tables():
            instances = instances_in(table, model)
            self.rows += len(instances)
            if most_rows and self.rows > most_rows:
                raise self.source.error(f"has more than the limit of {most_rows:,} rows.")
            is_blank = instances.isna() | (instances == "")
            is_empty = is_blank.all(axis=1)
            if len(model.columns) > 1 and is_empty.any():
                cause = "none of the model's columns is filled. If this row is no case, delete it."
                raise table.source.error(cause, int(is_empty.idxmax()))
            blanks += int(is_blank.any(axis=1).sum())
            keys = list(map(column_key, model.columns))
            first_rows = first_rows or list(table.frame[keys].head().itertuples(index=False))
        self.source.understood.show(counted(self.rows, "row"), model.columns, first_rows)
        if blanks:
            self.source.note(f"Rows with a blank among the model's columns: {blanks:,}.", warn=False)

    def evidence(self) -> Iterator[tuple[str | int, Evidence]]:
        """With each row's id: that of its column of ids, or else its number from 1."""
        numbers = count(1)
        for table in self.tables():
            key = id_key(table, self.model)
            ids = table.text(key, allow_blank=True) if key else islice(numbers, len(table))
            yield from zip(ids, self.model.evidence(instances_in(table, self.model)), strict=True)

    def tables(self) -> Iterator[Table]:
        return instance_tables(self.source, self.model, self.limits)


def instance_tables(source: Source, model: ModelFile, limits: Limits = USUAL_LIMITS) -> Iterator[Table]:
    """Yield the file's table in blocks, or whole where a block could not be read by itself."""
    required = [column_key(column) for column in model.columns]
    # In UTF-8, so that no block's encoding is guessed from its few lines.
    data = b"" if is_workbook(source) else source.text().encode()
    lines = io.BytesIO(data)
    header = lines.readline()
    names = {column_key(name.strip('"\r\n')) for name in header.decode().split(",")}
    # Only in a file with commas between cells and no quotes can a line neither go on in the next
    # nor hold a decimal comma. Any other is read whole, as its numbers are judged by their column.
    is_plain = b"," in header and data.find(b'"', len(header)) < 0
    # Likewise, only a whole column shows whether its dates put the day first.
    is_plain &= all(profile.kind != "date" for profile in model.column_profiles.values())
    # And only all rows show whether the last one is their total.
    last_lines = data[-100_000:].decode(errors="ignore").strip(", \r\n").splitlines()[-LAST_ROWS_SUSPECTED:]
    is_plain &= not any(may_label_a_total(line.partition(",")[0]) for line in last_lines)
    if not (is_plain and names >= set(required) and data.count(b"\n") > BLOCK_LINES):
        yield read_table(source, required, limits=limits)
        return
    for number, block in enumerate(iter(lambda: b"".join(islice(lines, BLOCK_LINES)), b"")):
        if block.strip(b", \t\r\n"):
            yield read_table(_Block(source.file_name, header + block, number * BLOCK_LINES), required)
