"""A paradigm is a kind of task, such as rating a word. Consent, seats, traps, pay and exports are shared."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from django import forms
from pydantic import BaseModel, ValidationError

from explainee.design import Slot
from explainee.design.conditions import Condition
from explainee.design.explanations import Explanation
from explainee.design.part import Part
from explainee.design.questions import Answer, Question, Scale, Value
from explainee.errors import InputError
from explainee.files import Source
from explainee.files.documents import first_problem
from explainee.progress import Progress
from explainee.report import Analysis
from explainee.stats.specification import Outcome, Specification, Variable
from studies.forms import MaterialForm
from studies.models import Study


class Shown(Part):
    """What one trial shows. It is stored with the trial, and a paradigm adds its own fields."""

    expected: Value | None = None
    """The answer that a trap asks for."""


SettingsType = TypeVar("SettingsType", bound=BaseModel)
DataType = TypeVar("DataType", bound=BaseModel)
ShownType = TypeVar("ShownType", bound=Shown)


@dataclass(frozen=True)
class TypedItem(Generic[DataType]):
    pk: int
    name: str
    data: DataType
    explanations: Mapping[str, Explanation]

    def explanation_in(self, condition: Condition) -> Explanation | None:
        return self.explanations[condition.source.explanation] if condition.source else None


class Paradigm(ABC, Generic[SettingsType, DataType, ShownType]):
    """An instance serves one study. A subclass needs the first six attributes and the abstract methods."""

    name: ClassVar[str]
    settings_type: type[SettingsType]
    data_type: type[DataType]
    shown_type: type[ShownType]
    presets: ClassVar[Sequence[Condition]]
    """The conditions that Settings offers. A study file may hold others, with the same kinds of display."""
    item_noun: ClassVar[str]
    """In the singular, such as "sentence"."""

    required_questions: ClassVar[Sequence[Question]] = ()
    """What its analysis reads. A study may reword these, and ask more."""
    required_placeholders: ClassVar[Mapping[str, str]] = {}
    """What the text of such a question must contain, by the question's name."""
    placeholder_help: ClassVar[str] = ""
    columns: ClassVar[Mapping[str, str]] = {}
    """Its columns of the ratings export, with their codebook entries. A question's column follows them,
    unless it is given a place here."""
    item_column: ClassVar[str] = "item_id"
    condition_column: ClassVar[str] = "condition"
    stylesheets: ClassVar[Sequence[str]] = ()
    material_form: ClassVar[type[MaterialForm]] = MaterialForm
    analysis_form: ClassVar[type[forms.Form]] = forms.Form
    analysis_job: ClassVar[str] = "report"
    """The `kind` of the jobs that analyse such a study."""

    analysis_actions: ClassVar[Mapping[str, str]] = {}
    """Buttons beside a finished analysis: their labels, by the study page that gets its id as `fit`."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def settings(self) -> SettingsType:
        try:
            return self.settings_type.model_validate(self.study.settings)
        except ValidationError as error:
            raise InputError(f"settings: {first_problem(error)}") from error

    @cached_property
    def items(self) -> list[TypedItem[DataType]]:
        items = []
        for number, item in enumerate(self.study.items.all(), start=1):
            try:
                data = self.data_type.model_validate(item.data)
            except ValidationError as error:
                raise InputError(f"{self.item_noun.capitalize()} {number}: {first_problem(error)}") from error
            items.append(TypedItem(item.pk, item.name, data, item.explanations))
        return items

    @cached_property
    def items_by_pk(self) -> dict[int, TypedItem[DataType]]:
        return {item.pk: item for item in self.items}

    @abstractmethod
    def use_sample_material(self, count: int | None = None) -> None:
        """Give a draft the material that ships with Explainee, through `drafts.set_material`."""

    @abstractmethod
    def item_text(self, item: TypedItem[DataType]) -> str:
        """The item in plain text, for the researcher's lists."""

    @abstractmethod
    def describe(self) -> str:
        """A few sentences on material and task, for the ethics pack and the methods paragraph."""

    @abstractmethod
    def show(self, item: TypedItem[DataType], condition: Condition, rng: random.Random) -> ShownType:
        """What a trial of this item shows. Leave out whatever the participant must not learn."""

    @abstractmethod
    def stimulus(self, condition: Condition, shown: ShownType) -> str:
        """Safe HTML."""

    def build(self, slots: Sequence[Slot], rng: random.Random) -> list[ShownType]:
        """What each of one participant's slots shows."""
        trap_values = self.study.stages.trials.trap_question.values
        trials = []
        for slot in slots:
            shown = self.show(self.items[slot.item], self.study.condition(slot.condition), rng)
            if slot.is_trap:
                shown.expected = trap_values[int(rng.random() * len(trap_values))]
            trials.append(shown)
        return trials

    def render(self, condition: Condition, shown: ShownType) -> str:
        """The stimulus and its questions, as safe HTML. A trap's text takes the place of its question's."""
        stage, placeholders = self.study.stages.trials, self.placeholders(shown)
        parts = [self.stimulus(condition, shown)]
        for question in stage.questions:
            is_trap = shown.expected is not None and question.name == stage.traps.question
            parts.append(question.html(placeholders, self.trap_text(shown) if is_trap else None))
        return "".join(parts)

    def trap_text(self, shown: ShownType) -> str:
        stage = self.study.stages.trials
        question = stage.trap_question
        assert shown.expected is not None
        named = shown.expected if isinstance(question, Scale) else question.captions[shown.expected]
        return stage.traps.text.replace("{answer}", str(named))

    def placeholders(self, shown: ShownType) -> dict[str, str]:
        """What fills each {name} in the questions' texts."""
        return {}

    def export_row(self, item: TypedItem[DataType], shown: ShownType) -> dict[str, Any]:
        """The values of `columns`, but for the questions'."""
        return {}

    def simulate(
        self, trials: Sequence[tuple[TypedItem[DataType], Condition, ShownType]], seed: int, careful: bool
    ) -> list[Answer]:
        """One simulated participant's answers. Traps, and questions left open, are answered for it."""
        return [{} for _ in trials]

    def check(self) -> None:
        """Raise `InputError` if the study, which may come from a file, cannot be shown."""

    def warnings(self) -> list[str]:
        """What the researcher should look at again before launching."""
        return []

    def provenance(self) -> list[str]:
        """Where the material came from, in sentences for the overview and the Material page."""
        return []

    def dashboard(self) -> str:
        """Safe HTML that sums up the answers so far, from a fixed number of queries."""
        return ""

    def analysis_defaults(self) -> dict[str, Any]:
        """What `analysis_form` starts with."""
        return {}

    def analyse(self, ratings: Source, options: Mapping[str, Any], progress: Progress) -> Analysis:
        """By default, the conditions are compared on each question that has numbers for answers."""
        from explainee.comparison import compare_conditions

        outcomes = [
            Outcome(question.column, question.text, question.family)
            for question in self.study.stages.trials.questions
            if question.family
        ]
        specification = Specification(
            outcomes=tuple(outcomes),
            conditions=self.study.condition_labels,
            item=Variable(self.item_column, self.item_noun),
            condition=Variable(self.condition_column, "condition"),
        )
        return compare_conditions(ratings, specification, title=self.study.title, notes=[self.describe()])
