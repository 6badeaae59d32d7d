"""A decision study's settings."""

from collections.abc import Sequence
from typing import ClassVar

from explainee.design.limits import Word, Wording
from paradigms.cases.data import CasesSettings

EXPLANATION = "justification"
SAMPLE_NAME = "Diabetes progression"


class DecisionSettings(CasesSettings):
    public_names = ("act_on", "on_outcome", "wrong_percent", "fingerprint")
    neutral_sources = {"data_set": "the researcher's data set"}
    shipped_sources: ClassVar[Sequence[str]] = (SAMPLE_NAME,)

    act_on: Word | None = None
    """The class on which acting is right."""
    on_outcome: Wording = ""
    """That class in the predictions' words, such as 'that the price will rise' or 'on a rise'."""
    data_set: str = ""
    """Where the cases came from. This and the rest only record the choices made under Material."""
    data_set_id: int | None = None
    wrong_percent: int | None = None
    fingerprint: str = ""
    """Of the texts as they were drawn. While it fits, the methods can say where they came from."""
