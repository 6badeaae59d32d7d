"""What a report is made of. All text is plain: the writers escape it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from explainee.report.canvas import Chart, DrawnChart


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "headline", "subheading", "aside", "warning"] = "plain"


@dataclass(frozen=True)
class Point:
    """One entry of a list of findings or notes."""

    detail: str
    lead: str = ""
    marks: tuple[str, ...] = ()
    """Reasons for doubt."""

    @property
    def text(self) -> str:
        return " ".join([self.lead, self.detail, *(f"[{mark}]" for mark in self.marks)]).strip()


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""
    """In small print, below the text."""
    marked: bool = False


@dataclass(frozen=True)
class Row:
    cells: Sequence[str | Cell]
    strong: bool = False
    faint: bool = False
    id: str = ""
    """A row that can be linked to has its first cell as a heading."""


@dataclass(frozen=True)
class Grid:
    """A table. One without rows is left out."""

    name: str
    caption: str
    header: Sequence[str | Cell]
    alignment: str
    """l or r for each column."""
    rows: Sequence[Row]
    layout: Literal["plain", "wide"] = "plain"
    """A wide table spans a paper's two columns."""


Block = Text | Point | Grid | Chart | DrawnChart


@dataclass(frozen=True)
class Section:
    """One without blocks is left out."""

    id: str
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    facts: str
    """How much was analysed, in one line."""
    simulated: bool
    sections: Sequence[Section]
    """The first gives the answer, and the others are folded."""
    methods: str
    credit: str
    provenance: dict[str, str]
    versions: dict[str, str]
