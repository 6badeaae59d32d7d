"""What a study of cases stores."""

from collections.abc import Sequence
from typing import ClassVar

from explainee.design.part import Name
from explainee.items.samples import SAMPLE_SOURCE
from studies.task import Settings, Shown


class CasesSettings(Settings):
    public_names: ClassVar[Sequence[str]] = ("distinct_classes", "shown_fields")
    neutral_sources = {"source": "the researcher's file"}
    shipped_sources = (SAMPLE_SOURCE,)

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


class ShownCase(Shown, extra="ignore"):
    """The rest follows from the item and the screen, which are frozen."""

    other_condition: Name | None = None
    """In a comparison, the condition that stands second."""
