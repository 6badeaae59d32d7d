"""What an analysis is about: the columns of a ratings table, their roles, and how a report speaks of them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from explainee.wording import capitalised, column_key

Family = Literal["binary", "ordinal", "continuous"]

EXCLUSION = "exclusion_reason"


@dataclass(frozen=True)
class Variable:
    column: str
    label: str


@dataclass(frozen=True)
class Outcome(Variable):
    family: Family
    change: str = ""
    """What people did where it is lower and where it is higher: "earned [less|more]"."""
    scale: tuple[int, ...] = ()
    """The answers that an ordinal question offered."""
    per: str = ""
    """A column whose sum divides this one's. Without it, the number of answers does."""
    yardsticks: tuple["Outcome", ...] = ()
    """What could be had on the same items without any judgement. They are shown, and not tested."""
    minus: "Outcome | None" = None
    """Another measure of the same condition. It is subtracted, which makes this one a change."""
    left_out_in: tuple[str, ...] = ()
    """The keys of the conditions whose design leaves it nothing to measure. It must be blank there."""

    @property
    def is_share(self) -> bool:
        return self.family == "binary" and self.minus is None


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
class AnalysisPlan:
    """What was fixed before the data were collected. All else in a report is exploratory."""

    outcome: str
    """The primary outcome, by the name that the report's files give it."""
    pairs: tuple[tuple[str, str], ...] = ()
    """The keys of the conditions to compare on it. The tests are two-sided, and one family."""

    def compares(self, one: str, other: str) -> bool:
        return (one, other) in self.pairs or (other, one) in self.pairs


@dataclass(frozen=True)
class Specification:
    outcomes: tuple[Outcome, ...]
    """A GAMM is fitted to the first."""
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
    factors: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each factor's name, each condition's level by its key. A condition may stand outside them."""
    plan: AnalysisPlan | None = None

    @property
    def groups(self) -> tuple[str, str]:
        """The columns whose values recur, and are a sample from many more."""
        return self.participant.column, self.item.column

    @property
    def measures(self) -> tuple[Outcome, ...]:
        """The outcomes, and then their yardsticks."""
        return (*self.outcomes, *(each for outcome in self.outcomes for each in outcome.yardsticks))

    def covariate(self, column: str) -> Covariate:
        return next(each for each in (*self.covariates, self.order) if each and each.column == column)

    def label(self, column: str) -> str:
        roles = {each.column: each for each in (self.participant, self.item, self.condition)}
        return (roles.get(column) or self.covariate(column)).label

    def condition_label(self, key: str) -> str:
        return self.conditions.get(key, key)

    def is_planned(self, outcome: str, one: str, other: str) -> bool:
        return self.plan is not None and self.plan.outcome == outcome and self.plan.compares(one, other)

    def outcomes_renamed(self, reserved: Collection[str]) -> tuple[Outcome, ...]:
        """Under names that a report's own measures leave free. A question may well be called "accuracy"."""
        taken = {*reserved, *(column_key(each.column) for each in self.outcomes)}
        renamed = []
        for outcome in self.outcomes:
            name = outcome.column
            if column_key(name) in reserved:
                while column_key(name) in taken:
                    name += "_question"
            renamed.append(replace(outcome, column=name))
        return tuple(renamed)
