"""A measure as data. The plan's form, the report, the R script and the power planner all read it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["share", "mean", "head to head", "tracking"]
Need = Literal[
    "advice",
    "first answer",
    "answer alone",
    "advice on request",
    "time limit",
    "test before",
    "one condition each",
]


@dataclass(frozen=True)
class Measure:
    key: str
    """Its name in a plan and in the report's files."""
    label: str
    """What a sentence calls it, such as "accuracy"."""
    definition: str
    """Completes "Accuracy is"."""
    formula: str
    """One answer's value, in arithmetic that Python and R both run, with the functions of `evaluate`.

    Its first column is the participant's answer. It never holds a user's text.
    """
    kind: Kind = "share"
    among: str = ""
    """A formula that is 1 for the items that count. By default all do."""
    weight: str = ""
    """A formula for how much each answer counts, which makes the measure a ratio of sums."""
    against: str = ""
    """For tracking, the formula with which each participant's values are correlated."""
    minus: "Measure | None" = None
    """Another measure of the same condition. It is subtracted, which makes this one a change."""
    baselines: tuple["Measure", ...] = ()
    """What could be had on the same items without advice or judgement. They are shown, and not tested."""
    needs: tuple[Need, ...] = ()
    """What a condition's design must offer for the measure to be planned in it."""
    by_participant: bool = False
    """Whether a participant has one value in a condition, and not one for each item."""
    is_adjusted: bool = True
    """Whether the conditions are compared at the same covariates, if there are any."""
    is_compared: bool = True
    claim: str = ""
    """A headline about {others} and a {reference}, with [lower|higher] readings, if the usual one is poor."""

    can_simulate: bool = True
    """False where the participants' own answers decide which items count."""
    usual_level: float = 0.6
    """What a power plan assumes of a share or of tracking."""
    span: float = 0
    """How far the ends of a mean's scale lie apart. Without it, a mean's power cannot be planned."""
    published_sds: tuple[float, ...] = ()
    """Its standard deviations in the third study of Schuff et al. (2022), in the order of `Spreads`."""

    @property
    def columns(self) -> list[str]:
        """The columns that its own formulas read, the answer first."""
        return _names_in(" ".join([self.formula, self.among, self.weight, self.against]))

    @property
    def parts(self) -> tuple["Measure", ...]:
        return (self, self.minus) if self.minus else (self,)

    @property
    def is_in_points(self) -> bool:
        """Whether its differences are told in percentage points."""
        return self.kind in ("share", "head to head")

    def values(self, rows: "pd.DataFrame") -> "pd.Series":
        """Return each answer's value, which is NaN where the answer does not count."""
        values = evaluate(self.formula, rows)
        if self.among:
            values = values.where(evaluate(self.among, rows) == 1)
        return values


def evaluate(formula: str, rows: "pd.DataFrame") -> "pd.Series":
    """Return a formula's value in each row. What is not finite, as after a division by zero, is NaN."""
    import pandas as pd

    functions: dict[str, Callable[..., Any]] = {
        "abs": abs,
        "same": lambda one, other: (one == other) + 0 * (one + other),
        "where": lambda values, holds: np.where(holds == 1, values, np.nan),
        "first_of": lambda values, otherwise: np.where(np.isnan(values), otherwise, values),
        "clip": lambda values, least, most: np.where(np.isfinite(values), values, np.nan).clip(least, most),
        "median": lambda values: np.nan if np.isnan(values).all() else np.nanmedian(values),
        "max_in_condition": lambda values: (
            pd.Series(values, rows.index).groupby(rows["condition"]).transform("max").to_numpy()
        ),
    }
    columns = {name: rows[name].to_numpy(float) for name in _names_in(formula)}
    with np.errstate(divide="ignore", invalid="ignore"):
        values = eval(formula, {"__builtins__": {}, **functions}, columns)
    return pd.Series(np.where(np.isfinite(values), values, np.nan), rows.index)


def _names_in(formula: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\b[a-z]\w*\b(?!\()", formula)))
