"""Whether the findings survive another optimum, the excluded participants, and new readers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from explainee.errors import InputError
from explainee.gamm import builtin
from explainee.gamm.columns import EXCLUSION
from explainee.gamm.effects import Effects
from explainee.gamm.estimate import Estimate
from explainee.gamm.findings import Finding, find_all, remeasure
from explainee.gamm.ratings import Ratings
from explainee.gamm.settings import Settings
from explainee.gamm.specification import Specification
from explainee.gamm.stability import Stability, assess_stability
from explainee.gamm.validation import Validation, cross_validate
from explainee.progress import Progress, part


@dataclass(frozen=True)
class Sensitivity:
    """Both fits are the built-in engine's, so that only the participants differ between them."""

    ratings: int
    pairs: list[tuple[Finding, Finding]]
    """Each finding without the excluded participants, and the same comparison with them."""

    @property
    def changed(self) -> list[Finding]:
        return [without for without, everyone in self.pairs if without.significant != everyone.significant]


@dataclass
class Checks:
    stability: Stability | None = None
    sensitivity: Sensitivity | None = None
    validation: Validation | None = None
    notes: list[str] = field(default_factory=list)

    def verdict(self, term: str) -> str:
        return str(self.stability.verdicts[term]) if self.stability else ""


def run_checks(
    ratings: Ratings, settings: Settings, specification: Specification, estimate: Estimate, progress: Progress
) -> Checks:
    """A check that these ratings cannot carry leaves a note, and costs nobody the report."""
    checks, seed = Checks(), settings.seed
    with _or_note(checks, "Stability was not assessed."):
        ours = estimate
        if not estimate.near_optima:
            ours = builtin.fit_model(specification, seed=seed, progress=_step(progress, 0, "stability"))
        checks.stability = assess_stability(specification, replace(estimate, near_optima=ours.near_optima))
    if checks.stability and EXCLUSION in ratings.table:
        with _or_note(checks, "The model was not fitted with the excluded participants."):
            _, wider = settings.prepare(ratings, everyone=True)
            refitted = builtin.fit_model(wider, seed=seed, progress=_step(progress, 1, "the exclusions"))
            pairs = remeasure(find_all(Effects(specification, ours)), Effects(wider, refitted))
            checks.sensitivity = Sensitivity(len(wider.rows), pairs)
    with _or_note(checks, "The model was not validated on new readers."):
        checks.validation = cross_validate(specification, seed=seed, progress=part(progress, 2 / 3, 1))
    return checks


def _step(progress: Progress, number: int, subject: str) -> Progress:
    return lambda share, activity: progress((number + share) / 3, f"Checking {subject}")


@contextmanager
def _or_note(checks: Checks, consequence: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        checks.notes.append(f"{consequence} {error}")
