"""The figures of an analysis, from which its report and its files are made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from explainee.analysis.answers import Answers
from explainee.analysis.catalogue import HEAD_TO_HEAD
from explainee.analysis.comparisons import Comparisons
from explainee.analysis.highlights import Highlights
from explainee.analysis.model import Model
from explainee.analysis.preference import Preferences
from explainee.files import column_key
from explainee.report.content import Section
from explainee.report.publication import software_versions

SIMULATED_NOTE = "These answers are simulated. They show how the analysis works, and nothing about people."


@dataclass(frozen=True, eq=False, repr=False)
class Statistics:
    answers: Answers
    model: Model | None
    """The covariates and the mixed model, if the report has either."""
    make_model: Callable[[], Model] | None = None
    """Otherwise, for a program that asks for the mixed model afterwards."""
    title: str = ""
    remarks: Sequence[str] = ()
    seed: int = 0
    exploratory: bool = False
    """Whether the question was chosen after the answers came in."""
    appended: Sequence[Section] = ()
    """Further sections for the report."""

    @cached_property
    def found(self) -> Comparisons:
        has_covariates = self.model and self.answers.specification.covariates
        return Comparisons(
            self.answers,
            self.model.adjusters(self.answers.covariates) if self.model and has_covariates else {},
        )

    @cached_property
    def preferences(self) -> Preferences | None:
        return Preferences(self.found) if HEAD_TO_HEAD in self.answers.measures else None

    @cached_property
    def highlights(self) -> list[Highlights]:
        """One for each question that highlights words, unless another outcome was asked for."""
        answers = self.answers
        return [
            Highlights(answers, each)
            for each in answers.design.highlights
            if answers.design.highlight_measures[each.column][-1] in answers.measures
            and column_key(each.column) in answers.table
        ]

    @property
    def engine(self) -> str | None:
        """The one that fitted the report's mixed model, if it has one."""
        return self.model.engine if self.model and self.model.is_reported else None

    @property
    def family(self) -> str:
        return self.model.frame.family if self.model else self.answers.specification.outcome.family

    @property
    def n_used(self) -> int:
        return len(self.answers.given)

    @property
    def n_participants(self) -> int:
        return int(self.answers.given["participant"].nunique())

    @property
    def n_items(self) -> int:
        """0 if no column names the items."""
        return int(self.answers.given["item"].nunique()) if "item" in self.answers.rows else 0

    @cached_property
    def simulated(self) -> bool:
        return self.answers.table.is_simulated()

    @property
    def is_interim(self) -> bool:
        return self.answers.rows["participant"].nunique() < self.answers.design.places

    @property
    def versions(self) -> dict[str, str]:
        return software_versions() | (self._mixed_model.estimate.versions if self.engine else {})

    @property
    def notes(self) -> list[str]:
        answers = self.answers
        empty = [answers.label(key) for key in answers.design.conditions if key not in answers.labels]
        return [
            *([SIMULATED_NOTE] if self.simulated else []),
            *self.remarks,
            *answers.notes,
            *(f"There are no usable answers in {label}." for label in empty),
            *(self.preferences.notes() if self.preferences else []),
            *(self.model.notes() if self.model else []),
        ]

    @cached_property
    def _mixed_model(self) -> Model:
        model = self.model or (self.make_model and self.make_model())
        assert model
        return model
