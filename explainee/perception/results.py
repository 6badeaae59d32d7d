"""What the paper's model found in word ratings."""

from dataclasses import dataclass, field
from functools import cached_property

from explainee.analysis.model import Model
from explainee.perception.exclusions import Exclusion
from explainee.perception.ratings import Ratings
from explainee.perception.settings import Settings
from explainee.stats.checks import Checks
from explainee.stats.diagnostics import Diagnostics, diagnose
from explainee.stats.differences import Comparison, compare_curves


@dataclass(eq=False, repr=False)
class Results(Model):
    ratings: Ratings
    settings: Settings
    exclusions: tuple[Exclusion, ...]
    checks: Checks = field(default_factory=Checks)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Of each covariate's curve in each other display with that in the reference."""
        return compare_curves(self.tests, self.findings)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return diagnose(self.frame, self.estimate, self.options.seed)
