"""A paradigm is a kind of task, such as rating a word. Consent, seats, traps, pay and exports are shared."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Self, TypeVar, cast

from django import forms
from pydantic import BaseModel, ValidationError

from explainee.design import Role, Slot
from explainee.design.classes import Classes
from explainee.design.conditions import Condition
from explainee.design.explanations import Explanation, TokenScores
from explainee.design.limits import STORED
from explainee.design.part import Part
from explainee.design.questions import Answer, BaseQuestion, Choice, Question, Scale, Value
from explainee.design.screens import Screen
from explainee.design.stages import Trials
from explainee.errors import InputError
from explainee.files.documents import first_problem
from explainee.items.case import Case
from studies.forms import MaterialForm
from studies.models import Item, Study
from studies.models.job import Queue

if TYPE_CHECKING:
    from explainee.display.figure import Block

ITEMS_PER_QUERY = 20
MOST_LOADED_ONE_BY_ONE = 30


class Shown(Part):
    """What was drawn at random for one trial. It is stored with the trial, and a paradigm adds its fields."""

    expected: Value | None = None
    """The answer that a trap asks for."""
    awaits_calibration: Literal[True] | None = None
    """Until `Paradigm.calibrated` has fitted it to the participant."""


SettingsType = TypeVar("SettingsType", bound=BaseModel)
DataType = TypeVar("DataType", bound=BaseModel)
ShownType = TypeVar("ShownType", bound=Shown)


@dataclass(frozen=True)
class TypedItem(Generic[DataType]):
    pk: int
    name: str
    stage: str
    data: DataType
    explanations: Mapping[str, Explanation]
    covariates: Mapping[str, str | float]

    def explanation_in(self, condition: Condition) -> Explanation | None:
        return self.explanations.get(condition.source.explanation) if condition.source else None


@dataclass(frozen=True)
class Planned(Generic[DataType]):
    """A trial before anything has been drawn for it."""

    item: TypedItem[DataType]
    screen: Screen
    slot: Slot
    seat: int


@dataclass(frozen=True)
class TrialView(Generic[DataType, ShownType]):
    """All that decides how a trial of an item looks."""

    item: TypedItem[DataType]
    screen: Screen
    shown: ShownType


class Paradigm(ABC, Generic[SettingsType, DataType, ShownType]):
    """An instance serves one study. A subclass needs the first six attributes and the abstract methods."""

    name: ClassVar[str]
    """Also the key of its measures in `explainee.analysis.catalogue`."""
    settings_type: type[SettingsType]
    data_type: type[DataType]
    shown_type: type[ShownType]
    displays: ClassVar[Sequence[type | None]]
    """The kinds of display that it can show. With None among them, an item can go unexplained."""
    item_noun: ClassVar[str]
    """In the singular, such as "sentence"."""

    presets: ClassVar[Sequence[Condition]] = ()
    hides_the_model: ClassVar[bool] = False
    """Whether `stimulus` obeys a screen that hides the prediction or the explanation, or shows the truth."""
    calibrates: ClassVar[bool] = False
    """Whether it offers calibration stages and personal conditions."""
    balanced_classes: ClassVar[Sequence[str]] = ()
    """The fields of `Classes` whose every value should come up in each task and learning stage."""
    required_questions: ClassVar[Sequence[Question]] = ()
    """What its analysis reads. A study may reword these, and ask more."""
    required_placeholders: ClassVar[Mapping[str, str]] = {}
    """What the text of such a question must contain, by the question's name."""
    placeholder_help: ClassVar[str] = ""
    item_column: ClassVar[str] = "item_id"
    condition_column: ClassVar[str] = "condition"
    public_setting_names: ClassVar[Sequence[str]] = ()
    """The settings that may be published as they are."""
    neutral_sources: ClassVar[Mapping[str, str]] = {}
    """The settings that name a file or data set, each with the words that are published in its place."""
    shipped_sources: ClassVar[Sequence[str]] = ()
    """The names of the material that comes with Explainee, which need no such words."""
    references: ClassVar[Sequence[str]] = ()
    stylesheets: ClassVar[Sequence[str]] = ()
    material_form: ClassVar[type[MaterialForm]] = MaterialForm
    analysis_form: ClassVar[type[forms.Form]] = forms.Form
    analysis_queue: ClassVar[Queue] = "short"
    """The queue of the workers that analyse such a study."""
    analysis_actions: ClassVar[Mapping[str, str]] = {}
    """Buttons beside a finished analysis: their labels, by the study page that gets its id as `fit`."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def settings(self) -> SettingsType:
        return self._typed_settings(STORED)

    def _typed_settings(self, context: object) -> SettingsType:
        try:
            return self.settings_type.model_validate(self.study.settings, context=context)
        except ValidationError as error:
            raise InputError(f"settings: {first_problem(error)}") from error

    @cached_property
    def items(self) -> list[TypedItem[DataType]]:
        """All items, whole. They can take hundreds of megabytes, so pages use the methods below."""
        return list(self._typed(self.study.items.iterator(ITEMS_PER_QUERY)))

    @cached_property
    def outline(self) -> list[TypedItem[DataType]]:
        """All items, for checks and counts.

        To save memory, token scores keep only their lowest value, which still tells whether any is negative.
        """
        whole = self.__dict__.get("items") or self._typed(self.study.items.iterator(ITEMS_PER_QUERY))
        return [
            replace(item, explanations={name: _abridged(each) for name, each in item.explanations.items()})
            for item in whole
        ]

    @cached_property
    def stage_sizes(self) -> Counter[str]:
        """How many items are marked for each stage."""
        return Counter(self.study.items.values_list("stage", flat=True))

    @cached_property
    def items_by_pk(self) -> Mapping[int, TypedItem[DataType]]:
        return _ItemsOnDemand(self)

    def with_few_items(self, count: int) -> Self:
        """Return a paradigm that knows only the first `count` items of each stage, as a preview needs."""
        few = type(self)(self.study)
        rows = (row for stage in self.stage_sizes for row in self.study.items.filter(stage=stage)[:count])
        few.items = few.load(rows)
        return few

    def load(self, rows: Iterable[Item]) -> list[TypedItem[DataType]]:
        return list(self._typed(rows))

    def accept(self, rows: Iterable[Item]) -> dict[str, Any]:
        """Check items that are about to be stored, and return the settings that follow from them."""
        self._typed_settings(None)
        items = list(self._typed(rows, None))
        self.check(items)
        return self.settings_for_items(items)

    def _typed(self, rows: Iterable[Item], context: object = STORED) -> Iterator[TypedItem[DataType]]:
        for number, item in enumerate(rows, start=1):
            try:
                data = self.data_type.model_validate(item.data, context=context)
            except ValidationError as error:
                raise InputError(f"{self.item_noun.capitalize()} {number}: {first_problem(error)}") from error
            yield TypedItem(item.pk, item.name, item.stage, data, item.explanations, item.covariates)

    @cached_property
    def picture_urls(self) -> dict[str, str]:
        return {picture.name: picture.get_absolute_url() for picture in self.study.pictures.defer("content")}

    def items_for(self, stage: str) -> list[TypedItem[DataType]]:
        return [item for item in self.items if item.stage == stage]

    def outline_for(self, stage: str) -> list[TypedItem[DataType]]:
        """Return the items of `outline` that are marked for a stage."""
        return [item for item in self.outline if item.stage == stage]

    def shown_in(self, stage: Trials) -> list[TypedItem[DataType]]:
        return self.items_for(stage.items)

    def count_shown_in(self, stage: Trials) -> int:
        return len(self.shown_in(stage)) if stage.role == "calibration" else self.stage_sizes[stage.items]

    # Material

    @abstractmethod
    def use_sample_material(self, count: int | None = None) -> None:
        """Give a draft the material that ships with Explainee, through `drafts.set_material`."""

    @abstractmethod
    def item_text(self, item: TypedItem[DataType]) -> str:
        """The item in plain text, for the researcher's lists."""

    def content_of(self, cases: Sequence[Case]) -> list[tuple[DataType, dict[str, Explanation]]]:
        """The data and the explanations of the item that each case of an items file becomes."""
        raise InputError(f"A {self.name} study takes no file of items.")

    def settings_for_cases(self, source: str) -> dict[str, Any]:
        """What to record of items that came from a file."""
        return {"source": source}

    def settings_for_items(self, items: Sequence[TypedItem[DataType]]) -> dict[str, Any]:
        """Return the settings that change when these become the study's items, from whatever source."""
        return {}

    def check(self, items: Sequence[TypedItem[DataType]]) -> None:
        """Raise `InputError` if these items, which may come from a file, cannot be stored."""

    def public_data(self, item: TypedItem[DataType]) -> dict[str, Any]:
        """Return an item's data as JSON, without what the study neither showed nor analysed."""
        return item.data.model_dump(mode="json")

    def public_settings(self) -> dict[str, Any]:
        """Return the settings that may be published, with neutral words for the names of files."""
        stored = self.study.settings
        public = {name: stored[name] for name in self.public_setting_names if name in stored}
        for name, neutral in self.neutral_sources.items():
            if stored.get(name):
                public[name] = stored[name] if stored[name] in self.shipped_sources else neutral
        return public

    def problems(self) -> list[str]:
        """What the researcher must mend before anyone can take the study, even as a preview."""
        return []

    def launch_problems(self) -> list[str]:
        """Why a study that can be taken could not answer its question."""
        return []

    def warnings(self) -> list[str]:
        """What the researcher should look at again before launching."""
        return []

    def launch_facts(self) -> dict[str, str]:
        """What the launch check shows of the material beside its stages and language, by heading."""
        return {}

    def classes(self, item: TypedItem[DataType]) -> Classes:
        return Classes()

    def provenance(self) -> list[str]:
        """Where the material came from, in sentences for the overview and the Material page."""
        return []

    # Trials

    def show(self, trial: Planned[DataType], rng: random.Random) -> ShownType:
        return self.shown_type()

    def build(self, planned: Sequence[Planned[DataType]], rng: random.Random) -> list[ShownType]:
        """What each of one participant's trials of one stage shows."""
        trials = []
        for trial in planned:
            shown = self.show(trial, rng)
            if trial.slot.is_trap:
                shown.expected = trial.screen.stage.draw_trap_answer(rng)
            trials.append(shown)
        return trials

    def calibrated(
        self,
        trials: Sequence[TrialView[DataType, ShownType]],
        calibration: Sequence[tuple[TrialView[DataType, ShownType], Answer]],
    ) -> list[ShownType]:
        """What trials that await calibration show, given its trials in order, with their answers."""
        return [trial.shown for trial in trials]

    @abstractmethod
    def stimulus(self, trial: TrialView[DataType, ShownType]) -> str:
        """Safe HTML, which holds nothing that the participant must not learn."""

    def questions_html(self, trial: TrialView[DataType, ShownType]) -> str:
        """A trap's text takes the place of its question's."""
        placeholders, traps = self.placeholders(trial), trial.screen.stage.traps
        trapped = traps.question if traps and trial.shown.expected is not None else None
        return "".join(
            question.html(
                placeholders,
                trap_text(trial.screen.stage, trial.shown.expected) if question.name == trapped else None,
            )
            for question in trial.screen.questions
        )

    def bare_trap_html(self, stage_index: int, expected: Value) -> str:
        """Return a trap that has no item, because a later stage asks about every item again."""
        stage = cast(Trials, self.study.stages[stage_index])
        placeholders = {name.strip("{}"): "…" for name in self.required_placeholders.values()}
        placeholders |= self.fixed_placeholders()
        return "".join(
            question.html(
                placeholders, trap_text(stage, expected) if question is stage.trap_question else None
            )
            for question in stage.asked(Role.TRAP)
        )

    def fixed_placeholders(self) -> dict[str, str]:
        """Return the placeholders that are the same in every trial."""
        return {}

    def placeholders(self, trial: TrialView[DataType, ShownType]) -> dict[str, str]:
        """What fills each {name} in the questions' texts."""
        return self.fixed_placeholders()

    def right_answer(self, item: TypedItem[DataType], question: Question) -> str | None:
        """The item's truth or prediction, where the question asks for it."""
        asks_for = question.asks_for if isinstance(question, Choice) else None
        return getattr(item.data, asks_for, None) if asks_for else None

    def answers_from_material(self, item: TypedItem[DataType], question: BaseQuestion) -> list[str | None]:
        """Return the answers that follow from the item's true class and from the model's prediction."""
        return list(self.classes(item)) if isinstance(question, Choice) and question.asks_for else []

    def simulate(
        self, trials: Sequence[TrialView[DataType, ShownType]], seed: int, careful: bool
    ) -> list[Answer]:
        """One simulated participant's answers. Traps, and questions left open, are answered for it."""
        return [{} for _ in trials]

    # Results

    def columns(self) -> dict[str, str]:
        """Its columns of the ratings export, with their codebook entries.

        The questions' columns follow them. One that is named here, with an empty entry, keeps that place.
        """
        return {}

    def item_row(self, item: TypedItem[DataType]) -> dict[str, Any]:
        """Return those of its columns that follow from the item alone."""
        return {}

    def export_row(self, trial: TrialView[DataType, ShownType]) -> dict[str, Any]:
        return self.item_row(trial.item)

    def dashboard(self) -> str:
        """Safe HTML that sums up the answers so far, from a fixed number of queries."""
        return ""

    @abstractmethod
    def describe(self) -> str:
        """A few sentences on material and task, for the ethics pack and the methods paragraph."""

    def figure_blocks(self, trial: TrialView[DataType, ShownType]) -> "list[Block]":
        """The stimulus, for a paper's figure."""
        return [self.item_text(trial.item)]

    def analysis_details(self) -> dict[str, Any]:
        """Return the fields of the study's `AnalysisDesign` that only this kind of task has."""
        return {}

    def notes(self) -> list[str]:
        """Return the sentences that join the notes of the study's report."""
        return [self.describe()]


class _ItemsOnDemand(dict[int, TypedItem[DataType]]):
    """Loads an item when it is asked for, and all of them once it is clear that many are needed."""

    def __init__(self, paradigm: Paradigm[Any, DataType, Any]) -> None:
        self.paradigm = paradigm

    def __missing__(self, pk: int) -> TypedItem[DataType]:
        paradigm = self.paradigm
        needs_few = "items" not in paradigm.__dict__ and len(self) < MOST_LOADED_ONE_BY_ONE
        loaded = paradigm.load(paradigm.study.items.filter(pk=pk)) if needs_few else paradigm.items
        by_pk = {item.pk: item for item in loaded}
        self.update(by_pk)
        return by_pk[pk]


def _abridged(explanation: Explanation) -> Explanation:
    if not (isinstance(explanation, TokenScores) and explanation.scores):
        return explanation
    tokens = explanation.tokens and explanation.tokens[:1]
    return TokenScores(tokens=tokens, scores=[min(explanation.scores)])


def trap_text(stage: Trials, expected: Value | None) -> str:
    question, traps = stage.trap_question, stage.traps
    assert traps and expected is not None
    named = expected if isinstance(question, Scale) else question.captions[expected]
    return traps.text.replace("{answer}", str(named))
