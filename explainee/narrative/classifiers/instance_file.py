"""A file of instances, read a block at a time so that memory does not grow with its parsed rows."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from os import PathLike

from explainee.errors import InputError
from explainee.files import Source, Table, column_key, read_table
from explainee.narrative.classifiers.instances import id_key, instances_in
from explainee.narrative.classifiers.model_file import ModelFile
from explainee.narrative.evidence import Evidence

BLOCK_LINES = 1000


@dataclass(frozen=True)
class _Block(Source):
    """Some lines of a file under its header. Errors give the row in the whole file."""

    lines_before: int

    def error(self, cause: str, row: int | None = None) -> InputError:
        return super().error(cause, row + self.lines_before if row and row > 1 else row)


class InstanceFile:
    """Every row is checked on opening, so a fault in the last one is refused before any long work."""

    def __init__(self, path: str | PathLike[str] | Source, model: ModelFile) -> None:
        self.source, self.model = Source.open(path), model
        self.rows = sum(len(instances_in(table, model)) for table in self.tables())

    def evidence(self) -> Iterator[tuple[str | int, Evidence]]:
        """With each row's id: that of its column of ids, or else its number from 1."""
        numbers = count(1)
        for table in self.tables():
            key = id_key(table, self.model)
            ids = table.text(key, allow_blank=True) if key else islice(numbers, len(table))
            yield from zip(ids, self.model.evidence(instances_in(table, self.model)), strict=True)

    def tables(self) -> Iterator[Table]:
        required, data = [column_key(column) for column in self.model.columns], self.source.data
        lines = io.BytesIO(data)
        header = lines.readline()
        names = {column_key(name.strip('"\r\n')) for name in header.decode("utf-8-sig", "replace").split(",")}
        # Only in a file with commas between cells and no quotes can a line neither go on in the next
        # nor hold a decimal comma. Any other is read whole, as its numbers are judged by their column.
        is_plain = b"," in header and data.find(b'"', len(header)) < 0
        # Likewise, only a whole column shows whether its dates put the day first.
        is_plain &= all(profile.kind != "date" for profile in self.model.column_profiles.values())
        if not (is_plain and names >= set(required) and data.count(b"\n") > BLOCK_LINES):
            yield read_table(self.source, required)
            return
        for number, block in enumerate(iter(lambda: b"".join(islice(lines, BLOCK_LINES)), b"")):
            if block.strip(b", \t\r\n"):
                yield read_table(_Block(self.source.name, header + block, number * BLOCK_LINES), required)
