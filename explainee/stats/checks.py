"""Whether the model survives another optimum and new readers, and the verdicts the excluded participants."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial

from explainee.errors import InputError
from explainee.progress import Progress, part
from explainee.stats.builtin.threads import in_background
from explainee.stats.estimate import Estimate
from explainee.stats.findings import Finding, find_all, remeasure
from explainee.stats.frame import ModelFrame
from explainee.stats.stability import Stability, assess_stability
from explainee.stats.validation import Validation, cross_validate
from explainee.stats.verdicts import Verdicts

MOST_ROWS_SIDE_BY_SIDE = 30_000


@dataclass(frozen=True)
class Sensitivity:
    ratings: int
    pairs: list[tuple[Finding, Finding]]
    """Each finding without the excluded participants, and the same comparison with them."""

    @property
    def changed(self) -> list[Finding]:
        return [without for without, wider in self.pairs if without.is_significant != wider.is_significant]


@dataclass
class Checks:
    stability: Stability | None = None
    sensitivity: Sensitivity | None = None
    validation: Validation | None = None
    notes: list[str] = field(default_factory=list)

    def verdict(self, term: str) -> str:
        return str(self.stability.verdicts[term]) if self.stability else ""


@contextmanager
def checking(
    frame: ModelFrame, everyone: Callable[[], ModelFrame] | None, seed: int, *, stability: bool
) -> Iterator[Callable[[Estimate, Progress], Checks]]:
    """Fit the model inside this block, and give its estimate to the function that the block gets.

    Cross-validation needs no estimate, so it runs meanwhile on the core that the fit leaves idle.
    In a large study it runs afterwards, because each fold holds its own copy of the model matrix.
    `everyone` gives the model with the excluded participants, if there are any. `stability` is about the
    model's own tests, so it is needless where they are not shown.
    """

    def validate(progress: Progress) -> Validation:
        return cross_validate(frame, seed=seed, progress=progress)

    is_small = len(frame.rows) <= MOST_ROWS_SIDE_BY_SIDE
    with in_background(validate) if is_small else nullcontext(validate) as validation:
        yield partial(_checks, frame, everyone, seed, stability, validation)


def _checks(
    frame: ModelFrame,
    everyone: Callable[[], ModelFrame] | None,
    seed: int,
    stability: bool,
    validation: Callable[[Progress], Validation],
    estimate: Estimate,
    progress: Progress,
) -> Checks:
    """A check that these ratings cannot carry leaves a note, and costs nobody the report."""
    checks = Checks()
    if stability:
        with _or_note(checks, "Stability was not assessed."):
            checks.stability = assess_stability(
                frame,
                estimate,
                seed=seed,
                progress=lambda share, _: progress(share / 2, "Checking stability"),
            )
    if everyone:
        with _or_note(checks, "The tests were not repeated with the excluded participants."):
            wider = everyone()
            pairs = remeasure(find_all(Verdicts(frame)), Verdicts(wider))
            checks.sensitivity = Sensitivity(len(wider.rows), pairs)
    with _or_note(checks, "The model was not validated on new readers."):
        checks.validation = validation(part(progress, 1 / 2, 1))
    return checks


@contextmanager
def _or_note(checks: Checks, consequence: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        checks.notes.append(f"{consequence} {error}")
