"""What a study of cases stores."""

from collections.abc import Sequence
from typing import ClassVar

from explainee.design.part import Name
from explainee.items.samples import SAMPLE_SOURCES
from studies.task import Settings, Shown


class CasesSettings(Settings):
    public_names: ClassVar[Sequence[str]] = ("distinct_classes", "shown_fields", "side_by_side", "has_links")
    neutral_sources = {"source": "the researcher's file"}
    shipped_sources: ClassVar[Sequence[str]] = SAMPLE_SOURCES

    source: str = "the researcher's file"
    """Where the cases came from."""
    sources: dict[str, str] = {}
    """The same for each stage."""
    hidden_fields: list[str] = []
    """The fields of records that participants do not see."""
    shown_fields: list[str] = []
    """The fields that the researcher chose to show, although they may give the answer away."""
    class_names: dict[str, str] = {}
    """The names that the researcher gave to the classes of their file, which further files get too."""
    distinct_classes: list[str] = []
    """The classes that the researcher confirmed to be different, although they look like synonyms."""
    headings: dict[str, str] = {}
    """What participants read above the parts of an input, by the heading in the researcher's file."""
    side_by_side: bool = False
    """Whether the parts of an input stand side by side. Otherwise they are stacked."""
    has_links: bool = False
    """Whether any item links to a web address. It follows from the items."""

    @property
    def links_can_be_followed(self) -> bool:
        return self.has_links


class ShownCase(Shown, extra="ignore"):
    """The rest follows from the item and the screen, which are frozen."""

    other_condition: Name | None = None
    """In a comparison, the condition that stands second."""
    option_order: list[int] | None = None
    """Where options are shuffled, each one's place in the item, in the order in which they are shown."""
