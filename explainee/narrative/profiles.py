"""What the training rows show of each column. Every claim of a text is checked against this."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from explainee.narrative.names import is_coded

Kind = Literal["number", "count", "money", "percent", "date", "category", "yes/no"]
Share = Annotated[float, Field(ge=0, le=1)]

MIN_CLASS_ROWS = 10
"""Of a smaller class, nothing is called usual."""
USUAL_RANGE = (0.2, 0.8)
MAX_COUNT = 100
MAX_LEVELS_KEPT = 200
EPOCH = pd.Timestamp("1970-01-01")


class Usual(BaseModel):
    """One column in one class. Each share is of all the class's rows, blank ones included."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    range: tuple[float, float] | None = None
    """Holds more than half of the rows, ends included."""
    mean: float | None = None
    """Of the rows that are not blank."""
    shares: dict[str, Share] | None = None
    """How often each category occurs. One that is not listed never does."""
    effect: Literal["for", "against"] | None = None
    """The side that the column takes in more than half of the rows."""


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    kind: Kind = "number"
    currency: str = Field(default="", max_length=3)
    quartiles: tuple[float, float] | None = None
    """Of all training rows. A value below the first is low, and one above the second is high."""
    mean: float | None = None
    classes: dict[str, Usual] = {}

    @property
    def is_discrete(self) -> bool:
        return self.kind in ("category", "yes/no")

    def read(self, cell: Any) -> float | str | None:
        """A cell as a number (for a date, days since 1970), as a category, or as None if it is blank."""
        if pd.isna(cell) or cell == "":
            return None
        if self.kind == "yes/no":
            return _ANSWERS.get(str(cell).casefold(), str(cell))
        if self.kind == "category":
            return str(int(cell) if isinstance(cell, float) and cell % 1 == 0 else cell)
        return float((cell - EPOCH).days if isinstance(cell, pd.Timestamp) else cell)


_ANSWERS = dict.fromkeys(["yes", "y", "true", "1", "1.0"], "yes") | dict.fromkeys(
    ["no", "n", "false", "0", "0.0"], "no"
)


def profiles_of(
    rows: pd.DataFrame,
    labels: Sequence[Any] | np.ndarray,
    effects: np.ndarray | None = None,
    declared: Mapping[str, Profile] | None = None,
) -> dict[str, Profile]:
    """`effects` has each row's effects on its own class. `declared` gives kinds that values cannot show."""
    names = np.array([str(label) for label in labels])
    members = {name: names == name for name in dict.fromkeys(names.tolist())}
    members = {name: chosen for name, chosen in members.items() if chosen.sum() >= MIN_CLASS_ROWS}
    profiles = {}
    for position, (column, cells) in enumerate(rows.items()):
        bare = (declared or {}).get(column) or Profile(kind=kind_of(cells, column))
        values = _read_column(cells, bare)
        classes = {
            name: _usual(values[chosen], bare, None if effects is None else effects[chosen, position])
            for name, chosen in members.items()
        }
        overall = (
            {} if bare.is_discrete else {"quartiles": _between(values, 0.25, 0.75), "mean": _mean(values)}
        )
        profiles[column] = bare.model_copy(update=overall | {"classes": classes})
    return profiles


def kind_of(cells: pd.Series, name: str) -> Kind:
    distinct = cells[cells != ""].dropna().unique()
    if pd.api.types.is_datetime64_dtype(cells):
        return "date"
    if len(distinct) <= len(_ANSWERS) and all(str(cell).casefold() in _ANSWERS for cell in distinct):
        is_code = is_coded(name) and not any(str(cell).isalpha() for cell in distinct)
        return "category" if is_code else "yes/no"
    if not pd.api.types.is_numeric_dtype(cells):
        return "category"
    numbers = np.array(distinct, dtype=float)
    if is_coded(name) and (numbers % 1 == 0).all():
        return "category"
    is_count = (numbers % 1 == 0).all() and numbers.min() in (0, 1) and numbers.max() <= MAX_COUNT
    return "count" if is_count else "number"


def _read_column(cells: pd.Series, profile: Profile) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    # A blank has the code −1, which picks the last entry.
    values = [*map(profile.read, distinct), None]
    return pd.Series(np.array(values, dtype=object if profile.is_discrete else float)[codes])


def _usual(values: pd.Series, profile: Profile, effects: np.ndarray | None) -> Usual:
    side: Literal["for", "against"] | None = None
    if effects is not None and np.mean(effects > 0) > 0.5:
        side = "for"
    if effects is not None and np.mean(effects < 0) > 0.5:
        side = "against"
    shares = values.value_counts() / len(values)
    if profile.is_discrete:
        return Usual(shares=shares.to_dict() if len(shares) <= MAX_LEVELS_KEPT else None, effect=side)
    if shares.max() > 0.5:
        return Usual(range=(shares.idxmax(), shares.idxmax()), mean=_mean(values), effect=side)
    middle = _between(values, *USUAL_RANGE)
    if middle and profile.kind != "date":
        middle = _rounded_outward(*middle)
    # With many blanks, no range is true of most rows.
    usual_range = middle if middle and values.between(*middle).mean() > 0.5 else None
    return Usual(range=usual_range, mean=_mean(values), effect=side)


def _mean(values: pd.Series) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) >= MIN_CLASS_ROWS else None


def _between(values: pd.Series, lower: float, upper: float) -> tuple[float, float] | None:
    known = values[np.isfinite(values)]
    if known.empty:
        return None
    return float(known.quantile(lower, "lower")), float(known.quantile(upper, "higher"))


def _rounded_outward(low: float, high: float) -> tuple[float, float]:
    """563 to 688 is told as 560 to 690."""
    if low == high:
        return low, high
    decimals = -math.floor(math.log10((high - low) / 5))
    step = 10.0**-decimals
    rounded_low, rounded_high = round(low, decimals), round(high, decimals)
    return (
        rounded_low if rounded_low <= low else round(rounded_low - step, decimals),
        rounded_high if rounded_high >= high else round(rounded_high + step, decimals),
    )
