"""What a model is about: the columns of a table, their roles, and how a report speaks of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from explainee.wording import capitalised

Family = Literal["binary", "ordinal", "continuous"]

EXCLUSION = "exclusion_reason"


@dataclass(frozen=True)
class Variable:
    column: str
    label: str


@dataclass(frozen=True)
class Outcome(Variable):
    family: Family
    scale: tuple[int, ...] = ()
    """The answers that an ordinal question offered."""


@dataclass(frozen=True)
class Covariate(Variable):
    """A phrase that is left empty is made from the label."""

    ends: str = ""
    """What has a low value and what has a high one: "[shorter|longer] words"."""
    value: str = ""
    """One value in words, singular and plural: "{} character[|s]"."""
    axis: str = ""
    categorical: bool = False
    levels: Mapping[str, str] = field(default_factory=dict)
    """Phrases for the levels of a factor that are known in advance."""
    bounds: tuple[float, float] = (0, 10**9)
    basis_size: int = 10
    """How far its curve may bend: mgcv's k."""

    @property
    def axis_label(self) -> str:
        return self.axis or capitalised(self.label)


@dataclass(frozen=True)
class Specification:
    outcome: Outcome
    conditions: Mapping[str, str]
    """Each condition's label by its key, in the order in which they are reported."""
    participant: Variable = Variable("worker_id", "participant")
    item: Variable = Variable("item_id", "item")
    condition: Variable = Variable("condition", "condition")
    covariates: tuple[Covariate, ...] = ()
    baseline: str | None = None
    """The key of the condition with which the others are compared."""
    order: Covariate | None = None
    """The order in which a participant met the conditions."""
    signal: str | None = None
    """The column of the covariate that is meant to move the outcome. The others' effects are biases."""
    expendable: tuple[str, ...] = ()
    """The columns that a small study's model gives up, the least essential first."""

    @property
    def groups(self) -> tuple[str, str]:
        """The columns whose values recur, and are a sample from many more."""
        return self.participant.column, self.item.column

    def covariate(self, column: str) -> Covariate:
        return next(each for each in (*self.covariates, self.order) if each and each.column == column)

    def label(self, column: str) -> str:
        roles = {each.column: each for each in (self.participant, self.item, self.condition)}
        return (roles.get(column) or self.covariate(column)).label

    def condition_label(self, key: str) -> str:
        return self.conditions.get(key, key)
