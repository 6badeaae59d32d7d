"""What a reader made of a file, so that its owner can check that before anything depends on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

ROWS_SHOWN = 5
COLUMNS_SHOWN = 12
CHARACTERS_SHOWN = 200


@dataclass
class Understood:
    count: str = ""
    """Such as '40 rows of 3 columns'."""
    headers: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    """The first few."""
    notes: list[str] = field(default_factory=list)
    """What was left out, and why."""
    encoding: str = ""
    """Set only if it is not Unicode, so that another encoding would give other letters."""

    def show(self, count: str, headers: Iterable[str], rows: Iterable[Sequence[object]]) -> None:
        """A reader that builds on another calls this later, and its account takes the other's place."""
        self.count = count
        self.headers = _shortened(headers)
        self.rows = [_shortened(row) for row in islice(rows, ROWS_SHOWN)]


def _shortened(cells: Iterable[object]) -> list[str]:
    texts = map(str, islice(cells, COLUMNS_SHOWN))
    return [text[: CHARACTERS_SHOWN - 1] + "…" if len(text) > CHARACTERS_SHOWN else text for text in texts]
