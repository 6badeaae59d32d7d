"""The choices that a researcher makes for an analysis."""

from dataclasses import dataclass

from explainee.gamm.exclusions import Selection, select_rows
from explainee.gamm.models import Model, specify
from explainee.gamm.ratings import Ratings
from explainee.gamm.specification import Specification


@dataclass(frozen=True)
class Settings:
    model: Model
    max_word_length: int
    max_seconds: float
    neighbours: bool
    seed: int

    def prepare(self, ratings: Ratings, *, everyone: bool = False) -> tuple[Selection, Specification]:
        """With `everyone`, the excluded participants stay in."""
        selection = select_rows(
            ratings.table,
            max_word_length=self.max_word_length,
            max_seconds=self.max_seconds,
            keep_excluded_participants=everyone,
        )
        return selection, specify(selection.rows, self.model, neighbours=self.neighbours)
