"""What every fitted model tells, whatever its outcome."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explainee.stats.estimate import Estimate
from explainee.stats.findings import Finding, find_all
from explainee.stats.frame import ModelFrame
from explainee.stats.specification import Specification
from explainee.stats.tables import coefficient_table, term_table
from explainee.stats.verdicts import Verdicts


@dataclass(frozen=True, eq=False, repr=False)
class ModelResults:
    frame: ModelFrame
    engine: str
    estimate: Estimate
    versions: dict[str, str]
    title: str
    remarks: tuple[str, ...]

    @property
    def specification(self) -> Specification:
        return self.frame.specification

    @property
    def n_used(self) -> int:
        return len(self.frame.rows)

    @property
    def terms(self) -> pd.DataFrame:
        return term_table(self.frame, self.estimate)

    @property
    def coefficients(self) -> pd.DataFrame:
        return coefficient_table(self.frame, self.estimate)

    @cached_property
    def tests(self) -> Verdicts:
        return Verdicts(self.frame)

    @cached_property
    def findings(self) -> list[Finding]:
        return find_all(self.tests)
