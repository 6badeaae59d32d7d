"""Whether the findings survive another optimum, the excluded participants, and new readers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from explainee.errors import InputError
from explainee.progress import Progress, part
from explainee.stats import builtin
from explainee.stats.effects import Effects
from explainee.stats.estimate import Estimate
from explainee.stats.findings import Finding, find_all, remeasure
from explainee.stats.frame import ModelFrame
from explainee.stats.stability import Stability, assess_stability
from explainee.stats.validation import Validation, cross_validate


@dataclass(frozen=True)
class Sensitivity:
    """Both fits are the built-in engine's, so that only the participants differ between them."""

    ratings: int
    pairs: list[tuple[Finding, Finding]]
    """Each finding without the excluded participants, and the same comparison with them."""

    @property
    def changed(self) -> list[Finding]:
        return [without for without, wider in self.pairs if without.significant != wider.significant]


@dataclass
class Checks:
    stability: Stability | None = None
    sensitivity: Sensitivity | None = None
    validation: Validation | None = None
    notes: list[str] = field(default_factory=list)

    def verdict(self, term: str) -> str:
        return str(self.stability.verdicts[term]) if self.stability else ""


def run_checks(
    frame: ModelFrame,
    estimate: Estimate,
    everyone: Callable[[], ModelFrame] | None,
    seed: int,
    progress: Progress,
) -> Checks:
    """`everyone` gives the model with the excluded participants, if there are any.

    A check that these ratings cannot carry leaves a note, and costs nobody the report.
    """
    checks = Checks()
    with _or_note(checks, "Stability was not assessed."):
        ours = estimate
        if not estimate.near_optima:
            ours = builtin.fit_model(frame, seed=seed, progress=_step(progress, 0, "stability"))
        checks.stability = assess_stability(frame, replace(estimate, near_optima=ours.near_optima))
    if checks.stability and everyone:
        with _or_note(checks, "The model was not fitted with the excluded participants."):
            wider = everyone()
            refitted = builtin.fit_model(wider, seed=seed, progress=_step(progress, 1, "the exclusions"))
            pairs = remeasure(find_all(Effects(frame, ours)), Effects(wider, refitted))
            checks.sensitivity = Sensitivity(len(wider.rows), pairs)
    with _or_note(checks, "The model was not validated on new readers."):
        checks.validation = cross_validate(frame, seed=seed, progress=part(progress, 2 / 3, 1))
    return checks


def _step(progress: Progress, number: int, subject: str) -> Progress:
    return lambda share, activity: progress((number + share) / 3, f"Checking {subject}")


@contextmanager
def _or_note(checks: Checks, consequence: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        checks.notes.append(f"{consequence} {error}")
