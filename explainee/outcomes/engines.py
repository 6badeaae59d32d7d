"""Choosing an engine, and fitting a model with it."""

from dataclasses import dataclass

from explainee.errors import InputError
from explainee.progress import Progress
from explainee.stats import builtin, mgcv
from explainee.stats.estimate import Estimate
from explainee.stats.frame import ModelFrame


@dataclass(frozen=True)
class EngineChoice:
    name: str | None
    """None takes mgcv where R is installed and finds a solution, and otherwise the built-in engine."""
    seed: int
    time_limit: float = mgcv.TIME_LIMIT

    def __post_init__(self) -> None:
        if self.name not in (None, "mgcv", "builtin"):
            raise InputError(f"The engine must be mgcv or builtin, not {self.name!r}.")
        if not (self.seed >= 0 and self.time_limit >= 0):
            raise InputError("The seed and the time limit must not be negative.")

    def fit(self, frame: ModelFrame, progress: Progress) -> tuple[str, Estimate, list[str]]:
        """The engine that fitted the model, its estimate, and notes on the choice."""
        notes: list[str] = []
        if self.name == "mgcv" or (self.name is None and mgcv.is_installed()):
            try:
                return "mgcv", mgcv.fit_model(frame, progress=progress, time_limit=self.time_limit), notes
            except mgcv.NoSolution:
                if self.name:
                    raise
                notes.append("mgcv found no solution for these ratings, so the built-in engine fitted them.")
        return "builtin", builtin.fit_model(frame, seed=self.seed, progress=progress), notes
