"""What the training rows say about each column of an estimator's input."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from explainee.narrative.evidence import PLAIN, Reading, level_reading


@dataclass(frozen=True)
class Column:
    is_number: bool
    is_flag: bool
    centre: float = 0.0
    spread: float = 0.0

    @classmethod
    def of(cls, values: pd.Series) -> "Column":
        if not pd.api.types.is_numeric_dtype(values):
            return cls(is_number=False, is_flag=False)
        numbers = values.dropna().astype(float)
        return cls(True, set(numbers) == {0, 1}, numbers.mean(), numbers.std(ddof=0))

    def reading(self, value: Any) -> Reading:
        if pd.isna(value):
            return PLAIN
        if self.is_flag:
            return Reading(category="yes" if value else "no")
        if self.is_number:
            return level_reading(value, self.centre, self.spread)
        return Reading(category=str(value).replace("_", " "))
