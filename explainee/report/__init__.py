"""The one writer of reports: a page for the screen, and tables and figures for a paper."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from explainee.report.content import Section


class Analysis(Protocol):
    """What every analysis gives to the job that runs it."""

    def files(self) -> dict[str, bytes]:
        """report.html and the tables behind it, by name."""

    def publication_files(self) -> dict[str, bytes]:
        """What else a paper needs, by relative path."""

    def methods(self) -> str:
        """The analysis, as sentences for a paper's methods section."""

    def summary(self) -> dict[str, Any]:
        """Fit for JSON. It has `answer`, in plain sentences, `n_used`, `n_participants` and `data_sha256`."""

    def with_sections(self, sections: Sequence["Section"]) -> "Analysis":
        """The same analysis, with these at the end of its report and their tables among the paper's."""
