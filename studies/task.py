"""A task is a way of putting an item before a participant: its type, what is drawn for it, and its HTML.

Consent, seats, traps, pay and exports are shared. What a study does with a task is its `Template`.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar, cast

from pydantic import BaseModel, ValidationError

from explainee.design import Slot
from explainee.design.classes import Classes
from explainee.design.conditions import Condition
from explainee.design.content import Content
from explainee.design.explanations import Explanation
from explainee.design.itinerary import Itinerary
from explainee.design.limits import STORED
from explainee.design.part import Part
from explainee.design.pools import Pool, Stratum
from explainee.design.questions import Answer, Question, Value
from explainee.design.screens import Screen
from explainee.design.stages import Trials
from explainee.errors import InputError
from explainee.files.documents import first_problem
from explainee.items.case import Case
from studies.material import DataType, Material, TypedItem
from studies.models import Item, Study

if TYPE_CHECKING:
    from explainee.display.figure import Block
    from studies.template import Template

KINDS: "dict[str, type[Template]]" = {}
"""For each `Study.kind`, a template of that kind. `studies.registry` fills it."""


class Settings(BaseModel, use_attribute_docstrings=True):
    """A study's choices about its material, and where that came from."""

    public_names: ClassVar[Sequence[str]] = ()
    """The settings that may be published as they are."""
    neutral_sources: ClassVar[Mapping[str, str]] = {}
    """The settings that name a file or data set, each with the words that are published in its place."""
    shipped_sources: ClassVar[Sequence[str]] = ()
    """The names of the material that comes with Explainee, which need no such words."""

    @property
    def links_can_be_followed(self) -> bool:
        return False

    @classmethod
    def public(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings that may be published, with neutral words for the names of files."""
        public = {name: stored[name] for name in cls.public_names if name in stored}
        for name, neutral in cls.neutral_sources.items():
            if stored.get(name):
                public[name] = stored[name] if stored[name] in cls.shipped_sources else neutral
        return public


class Shown(Part):
    """What was drawn at random for one trial. It is stored with the trial, and a task adds its fields."""

    expected: Value | None = None
    """The answer that a trap asks for."""
    awaits_calibration: Literal[True] | None = None
    """Until `Task.calibrated` has fitted it to the participant."""


SettingsType = TypeVar("SettingsType", bound=Settings)
ShownType = TypeVar("ShownType", bound=Shown)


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


class Task(Material[DataType], ABC, Generic[SettingsType, DataType, ShownType]):
    """An instance serves one study."""

    shown_type: type[ShownType]
    item_column: ClassVar[str] = "item_id"
    condition_column: ClassVar[str] = "condition"
    stylesheets: ClassVar[Sequence[str]] = ()

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.template = KINDS[study.kind](self)
        self.item_noun = self.template.item_noun
        self._pools: dict[tuple[int, int, int], Pool] = {}

    @cached_property
    def settings(self) -> SettingsType:
        return self._typed_settings(STORED)

    def _typed_settings(self, context: object) -> Any:
        try:
            return self.template.settings_type.model_validate(self.study.settings, context=context)
        except ValidationError as error:
            raise InputError(f"settings: {first_problem(error)}") from error

    # Items

    def accept(self, rows: Iterable[Item]) -> dict[str, Any]:
        """Check items that are about to be stored, and return the settings that follow from them."""
        self._typed_settings(None)
        items = list(self._typed(rows, None))
        self.template.check(items)
        return self.settings_for_items(items)

    def settings_for_items(self, items: Sequence[TypedItem[DataType]]) -> dict[str, Any]:
        """Return the settings that change when these become the study's items, from whatever source."""
        return {}

    @abstractmethod
    def content_of(self, cases: Sequence[Case]) -> list[tuple[DataType, dict[str, Explanation]]]:
        """Return the data and the explanations of the item that each case of an items file becomes."""

    def settings_for_cases(self, source: str) -> dict[str, Any]:
        """Return what to record of items that came from a file."""
        return {"source": source}

    @abstractmethod
    def item_text(self, item: TypedItem[DataType]) -> str:
        """Return the item in plain text, for the researcher's lists."""

    def public_data(self, item: TypedItem[DataType]) -> dict[str, Any]:
        """Return an item's data as JSON, without what the study neither showed nor analysed."""
        return item.data.model_dump(mode="json")

    def classes(self, item: TypedItem[DataType]) -> Classes:
        """Return the item's true and predicted class, if all items share their classes."""
        return Classes()

    def case_in(self, item: TypedItem[DataType], condition: Condition) -> Content | None:
        """Return the item with the advice that a condition gives, if the task shows a model's advice."""
        return None

    def sample_case(self, stage: Trials, condition: Condition) -> Content | None:
        """Return a stage's first item as a condition shows it, to describe the stage by."""
        rows = self.study.items.filter(stage=stage.items)
        if condition.item_set:
            rows = rows.filter(pk__in=self.keys_in(stage.items, condition)[:1])
        first = self.load(rows[:1])
        return self.case_in(first[0], condition) if first else None

    def is_model_right(self, item: TypedItem[DataType], condition: Condition) -> bool | None:
        """None where that is not known, or is a matter of degree."""
        return None

    def stratum(self, item: TypedItem[DataType]) -> Stratum:
        """Return what a pool is balanced by."""
        return ()

    def pictures_of(self, item: TypedItem[DataType]) -> list[str]:
        """Return the names of the pictures that some condition shows with the item."""
        return []

    def links_in(self, trial: TrialView[DataType, ShownType]) -> list[str]:
        """Return the web addresses that a trial links to."""
        return []

    def word_scores(self, item: TypedItem[DataType]) -> Mapping[str, Sequence[float]]:
        """Return the size of each word's score, for each attribution that highlights are compared with."""
        return {}

    def sets_for(
        self, items: Sequence[TypedItem[DataType]], count: int, blocks: int, seat: int
    ) -> list[list[int]]:
        """Deal `count` items of a pool to a seat, and return their indexes for each of its blocks."""
        key = items[0].pk, len(items), blocks
        if key not in self._pools:
            self._pools[key] = Pool(list(map(self.stratum, items)), blocks, self.study.seed)
        return self._pools[key].sets_of(seat, count)

    # Stages

    def itinerary(self, order: int | None) -> Itinerary:
        """Return the stages of one of `Study.orders`, which take turns through the groups as seats do."""
        return self._itineraries[(order or 0) % len(self._itineraries)]

    @cached_property
    def _itineraries(self) -> list[Itinerary]:
        return self.study.itineraries

    @cached_property
    def is_timed(self) -> bool:
        return any(condition.is_timed for condition in self.study.conditions)

    @cached_property
    def varies_bonus_within(self) -> bool:
        """Whether one participant can meet conditions with different bonuses."""
        return any(len({each.bonus_percent for each in way.conditions}) > 1 for way in self._itineraries)

    # Trials

    def show(self, trial: Planned[DataType], rng: random.Random) -> ShownType:
        return self.shown_type()

    def build(self, planned: Sequence[Planned[DataType]], rng: random.Random) -> list[ShownType]:
        """What each of one participant's trials of one stage shows."""
        trials = []
        for trial in planned:
            shown = self.show(trial, rng)
            if trial.slot.is_trap:
                question = self.view(trial.item, trial.screen, shown).screen.trap_question
                shown.expected = question.draw_trap_answer(rng)
            trials.append(shown)
        return trials

    def view(
        self, item: TypedItem[DataType], screen: Screen, shown: ShownType
    ) -> TrialView[DataType, ShownType]:
        """Return a trial with its item and its questions resolved for its condition."""
        return TrialView(item, screen, shown)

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
        """Return a trial's questions. In an attention check, its instruction replaces one question's text."""
        placeholders, traps = self.placeholders(trial), trial.screen.stage.traps
        trapped = traps.question if traps and trial.shown.expected is not None else None
        return "".join(
            question.html(
                placeholders,
                trap_text(trial.screen.stage, question, trial.shown.expected)
                if question.name == trapped
                else None,
                self.widget_for(question, trial),
            )
            for question in trial.screen.questions
        )

    def widget_for(self, question: Question, trial: TrialView[DataType, ShownType]) -> str:
        """Return safe HTML to answer with, or nothing if the question's own serves."""
        return ""

    def bare_trap_html(self, stage_index: int, questions: Sequence[Question], expected: Value) -> str:
        """Return a trap that has no item, because a later stage asks about every item again."""
        stage = cast(Trials, self.study.stages[stage_index])
        placeholders = {name.strip("{}"): "…" for name in self.template.required_placeholders.values()}
        placeholders |= self.template.fixed_placeholders()
        return "".join(
            question.html(
                placeholders,
                trap_text(stage, question, expected) if question is stage.trap_question else None,
            )
            for question in questions
        )

    def placeholders(self, trial: TrialView[DataType, ShownType]) -> dict[str, str]:
        """What fills each {name} in the questions' texts."""
        return self.template.fixed_placeholders()

    @abstractmethod
    def figure_blocks(self, trial: TrialView[DataType, ShownType]) -> "list[Block]":
        """Return the stimulus, for a paper's figure."""


def trap_text(stage: Trials, question: Question, expected: Value | None) -> str:
    assert stage.traps and expected is not None
    return stage.traps.text.replace("{answer}", question.in_a_trap(expected))
