"""The tests of an outcome's covariates, and the additive mixed model that is fitted beside them."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from explainee.errors import InputError
from explainee.progress import Progress, silent
from explainee.stats import builtin, mgcv
from explainee.stats.effects import Effects
from explainee.stats.estimate import Estimate
from explainee.stats.findings import Finding, find_all
from explainee.stats.frame import ModelFrame
from explainee.stats.specification import Specification
from explainee.stats.tables import coefficient_table, term_table
from explainee.stats.verdicts import Verdicts
from explainee.wording import listed


@dataclass(frozen=True)
class ModelOptions:
    engine: str | None = None
    """None takes mgcv where R is installed and finds a solution, and otherwise the built-in engine."""
    seed: int = 0
    time_limit: float = mgcv.TIME_LIMIT
    model_tests: bool = False
    """Whether to show the model's own tests, whose p-values are too small for people at large."""

    def __post_init__(self) -> None:
        if self.engine not in (None, "mgcv", "builtin"):
            raise InputError(f"The engine must be mgcv or builtin, not {self.engine!r}.")
        if not (self.seed >= 0 and self.time_limit >= 0):
            raise InputError("The seed and the time limit must not be negative.")

    @property
    def asks_for_a_fit(self) -> bool:
        return self.engine is not None or self.model_tests


@dataclass(eq=False, repr=False)
class ModelFit:
    """The covariates of any outcome. The mixed model is fitted when it is first needed."""

    frame: ModelFrame
    options: ModelOptions
    is_reported: bool
    """Whether the report and the files hold the mixed model."""
    _fitted: tuple[str, Estimate, list[str]] | None = field(default=None, init=False)

    def fit(self, progress: Progress = silent) -> tuple[str, Estimate, list[str]]:
        """Return the engine that fitted the mixed model, its estimate, and notes on the choice."""
        options, notes = self.options, []
        if not self._fitted and (
            options.engine == "mgcv" or (options.engine is None and mgcv.is_installed())
        ):
            try:
                self._fitted = (
                    "mgcv",
                    mgcv.fit_model(self.frame, progress=progress, time_limit=options.time_limit),
                    [],
                )
            except mgcv.NoSolution:
                if options.engine:
                    raise
                notes.append("mgcv found no solution for these ratings, so the built-in engine fitted them.")
        if not self._fitted:
            self._fitted = (
                "builtin",
                builtin.fit_model(self.frame, seed=options.seed, progress=progress),
                notes,
            )
        return self._fitted

    @property
    def engine(self) -> str:
        return self.fit()[0]

    @property
    def estimate(self) -> Estimate:
        return self.fit()[1]

    @property
    def specification(self) -> Specification:
        return self.frame.specification

    @property
    def terms(self) -> pd.DataFrame:
        table = term_table(self.frame, self.estimate)
        return table if self.options.model_tests else table[["term", "edf"]]

    @property
    def coefficients(self) -> pd.DataFrame:
        table = coefficient_table(self.frame, self.estimate)
        return table if self.options.model_tests else table[["term", "estimate"]]

    @property
    def cut_points(self) -> list[float]:
        """Empty unless the outcome is ordinal."""
        return self.estimate.cut_points.tolist() if self.frame.family == "ordinal" else []

    @cached_property
    def tests(self) -> Verdicts:
        return Verdicts(self.frame)

    @cached_property
    def findings(self) -> list[Finding]:
        return find_all(self.tests)

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.frame, self.estimate)

    @property
    def verdicts(self) -> pd.DataFrame:
        """Whether each covariate moves the outcome, with participants and items as the sample."""
        return self.tests.table.drop(columns=[] if self.tests.conditions[0] else ["condition"])

    def adjusters(self, covariates: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Return the columns of each covariate's curve, for rows that may go beyond the model's own."""
        return {
            name: pd.DataFrame(curve.at(covariates[name].to_numpy(curve.usual.dtype)), covariates.index)
            for name, curve in self.tests.curves.items()
        }

    def names(self, findings: list[Finding], conjunction: str = "and") -> str:
        return listed((self.specification.label(finding.covariate) for finding in findings), conjunction)

    def engine_name(self) -> str:
        versions = self.estimate.versions
        return (
            f"mgcv {versions['mgcv']} in R {versions['R']}"
            if self.engine == "mgcv"
            else "Explainee's built-in engine"
        )
