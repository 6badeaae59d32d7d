"""The analysis plan: what a study sets out to test, said before it has any data."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from explainee.design.part import Label, Name, Part

MAX_STATEMENT_CHARACTERS = 5_000

Pair = Annotated[list[Name], Field(min_length=2, max_length=2)]


class Plan(Part):
    """The primary outcome and the planned comparisons. The report marks all else as exploratory."""

    outcome: Label
    """A measure of the study's report, or the column of a question of its task, or a scale score."""
    comparisons: Literal["baseline", "all", "interaction"] | Annotated[list[Pair], Field(min_length=1)] = (
        "all"
    )
    """Each condition against the one without an explanation, all pairs, the interaction of two crossed
    factors, or pairs of conditions' keys."""
    smallest_effect: float | None = Field(default=None, gt=0, le=1e12)
    """The smallest difference of interest, on the outcome's scale. It adds a test of equivalence."""
    hypotheses: str = Field(default="", max_length=MAX_STATEMENT_CHARACTERS)
    """What you expect to find, in your own words."""
    sample_size_reason: str = Field(default="", max_length=MAX_STATEMENT_CHARACTERS)
    """Why the study has this many places, such as the result of a power analysis."""
    registration: str = Field(default="", max_length=300)
    """The id or address of the study's preregistration. The report then lists departures from it."""

    @model_validator(mode="after")
    def _each_pair_once(self) -> Self:
        pairs = [frozenset(pair) for pair in self.chosen_pairs]
        if any(len(pair) == 1 for pair in pairs):
            raise ValueError("a comparison needs two different conditions")
        if len(set(pairs)) < len(pairs):
            raise ValueError("a comparison is listed twice")
        return self

    @property
    def chosen_pairs(self) -> list[tuple[str, str]]:
        """Those that are listed one by one. A rule has none."""
        return [] if isinstance(self.comparisons, str) else [(a, b) for a, b in self.comparisons]

    def pairs_among(self, keys: Sequence[str], baseline: str | None) -> list[tuple[str, str]]:
        """What the plan compares, given the conditions that measure its outcome."""
        if self.comparisons == "interaction":
            return []
        if self.comparisons == "baseline" and baseline is not None and baseline in keys:
            return [(baseline, key) for key in keys if key != baseline]
        return self.chosen_pairs or list(combinations(keys, 2))
