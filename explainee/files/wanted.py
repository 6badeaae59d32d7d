"""What a reader asks of a table."""

from collections.abc import Collection
from dataclasses import dataclass

from explainee.files.header import HEADER_SEARCH_ROWS
from explainee.files.source import MAX_FILE_BYTES

MAX_ROWS = 20_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class Groups:
    """Limits on the rows that one column puts together, as an id does the tokens of a sentence."""

    column: str
    noun: str
    most: int
    most_rows: int


@dataclass(frozen=True)
class Limits:
    bytes: int = MAX_FILE_BYTES
    rows: int = MAX_ROWS
    columns: int = MAX_COLUMNS
    row_noun: str = "row"
    """What a row is to the user, such as a sentence."""
    groups: Groups | None = None
    """Only to refuse a text file early. The caller checks the groups that it is given."""

    @property
    def rows_to_read(self) -> int:
        """Enough to tell that there are too many, whatever stands above the header."""
        return self.rows + HEADER_SEARCH_ROWS + 3


@dataclass(frozen=True)
class Wanted:
    required: Collection[str]
    usual: Collection[str]
    limits: Limits
