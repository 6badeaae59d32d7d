"""What every fit does with its report: extend it, save it, and show it in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from os import PathLike
from typing import Self

from explainee.files import write_files
from explainee.report.content import Report, Section
from explainee.report.page import report_html
from explainee.report.publication import publication_files


@dataclass(frozen=True, eq=False, repr=False)
class Reported(ABC):
    appended: tuple[Section, ...] = field(default=(), kw_only=True)

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """What `explainee analyze` writes, by name."""

    @abstractmethod
    def _own_report(self) -> Report:
        """Without the appended sections."""

    def publication_files(self) -> dict[str, bytes]:
        """LaTeX tables, vector figures, the methods sentences and the versions, by relative path."""
        return publication_files(self._report)

    def with_sections(self, sections: Sequence[Section]) -> Self:
        """The same fit, with these at the end of its report."""
        return replace(self, appended=(*self.appended, *sections))

    def save(self, folder: str | PathLike[str], *, publication: bool = False) -> None:
        """Write `files`, and with `publication` the `publication_files` too."""
        files = self.files() | (self.publication_files() if publication else {})
        write_files(folder, files)

    @cached_property
    def _report(self) -> Report:
        report = self._own_report()
        return replace(report, sections=self._arranged([*report.sections, *self.appended]))

    def _arranged(self, sections: list[Section]) -> list[Section]:
        """All sections, as the report is to show them."""
        return sections

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Explainee report" srcdoc="{escape(report_html(self._report))}" '
            'width="100%" height="800" frameborder="0"></iframe>'
        )
