"""The one writer of reports: a page for the screen, and tables and figures for a paper."""

from typing import Any, Protocol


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
