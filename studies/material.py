"""A study's items and pictures, loaded as sparingly as each page allows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Self, TypeVar

from pydantic import BaseModel, ValidationError

from explainee.design.conditions import Condition, ItemSet
from explainee.design.explanations import Explanation, Map, TokenScores
from explainee.design.limits import STORED
from explainee.design.stages import Trials
from explainee.errors import InputError
from explainee.files.documents import first_problem
from studies.models import Item, Study

ITEMS_PER_QUERY = 20
MOST_LOADED_ONE_BY_ONE = 30

DataType = TypeVar("DataType", bound=BaseModel)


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
class Share:
    """Those of a participant's conditions that draw on the same items, and how many of these they get."""

    conditions: list[Condition]
    count: int


class Material(Generic[DataType]):
    data_type: type[DataType]
    item_noun: str
    """In the singular, such as "sentence"."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def items(self) -> list[TypedItem[DataType]]:
        """All items, whole. They can take hundreds of megabytes, so pages use the methods below."""
        return list(self._typed(self.study.items.iterator(ITEMS_PER_QUERY)))

    @cached_property
    def outline(self) -> list[TypedItem[DataType]]:
        """All items, for checks and counts.

        To save memory, maps lose their pixels and token scores keep only their lowest value, which still
        tells whether any is negative.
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
        """Return a copy that knows only the first `count` items of each stage, as a preview needs."""
        few = type(self)(self.study)
        if self.has_item_sets:
            keys = {
                key
                for stage in self.stage_sizes
                for condition in self.study.conditions
                for key in self.keys_in(stage, condition)[:count]
            }
            few.items = few.load(self.study.items.filter(pk__in=keys))
        else:
            few.items = few.load(
                row for stage in self.stage_sizes for row in self.study.items.filter(stage=stage)[:count]
            )
        return few

    def load(self, rows: Iterable[Item]) -> list[TypedItem[DataType]]:
        return list(self._typed(rows))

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
        """Return the items that a stage shows in any condition."""
        return self.in_sets_of(self.study.conditions, self.items_for(stage.items))

    def count_shown_in(self, stage: Trials, group: Sequence[str] | None = None) -> int:
        """Return how many items one participant gets in a stage: one of this group, or else at most."""
        if stage.role == "calibration":
            return len(self.shown_in(stage))
        if not self.has_item_sets:
            return stage.count_shown(self.stage_sizes[stage.items])
        groups = [group] if group else self.study.groups
        return max(sum(share.count for share in self.shares_in(stage, each)) for each in groups)

    # Item sets

    @cached_property
    def has_item_sets(self) -> bool:
        return any(condition.item_set for condition in self.study.conditions)

    @cached_property
    def covariates_by_stage(self) -> Mapping[str, dict[int, dict[str, str | float]]]:
        """For each mark, the covariates of its items by their keys. This loads none of their content."""
        found: dict[str, dict[int, dict[str, str | float]]] = {}
        for key, stage, covariates in self.study.items.values_list("pk", "stage", "covariates"):
            found.setdefault(stage, {})[key] = covariates
        return found

    def item_set_in(self, mark: str, condition: Condition) -> ItemSet | None:
        """Return the condition's item set, unless the items of this mark all lack its covariate."""
        if (wanted := condition.item_set) is None:
            return None
        is_known = any(wanted.covariate in each for each in self.covariates_by_stage.get(mark, {}).values())
        return wanted if is_known else None

    def keys_in(self, mark: str, condition: Condition) -> list[int]:
        """Return the keys of the items of a mark that a condition can show."""
        wanted, items = self.item_set_in(mark, condition), self.covariates_by_stage.get(mark, {})
        return [key for key, covariates in items.items() if wanted is None or wanted.holds(covariates)]

    def in_sets_of(
        self, conditions: Sequence[Condition], items: list[TypedItem[DataType]]
    ) -> list[TypedItem[DataType]]:
        """Return those of one mark's items that any of the conditions can show."""
        if not (items and self.has_item_sets):
            return items
        keys = {key for condition in conditions for key in self.keys_in(items[0].stage, condition)}
        return [item for item in items if item.pk in keys]

    def shares_in(self, stage: Trials, group: Sequence[str]) -> list[Share]:
        """Divide a participant's conditions by their item sets, and say how many items each part gets."""
        alike: dict[ItemSet | None, list[Condition]] = {}
        for condition in map(self.study.condition, group):
            alike.setdefault(self.item_set_in(stage.items, condition), []).append(condition)
        shares = []
        for wanted, conditions in alike.items():
            size = len(self.keys_in(stage.items, conditions[0])) if wanted else self.stage_sizes[stage.items]
            most = stage.per_participant and max(1, stage.per_participant * len(conditions) // len(group))
            shares.append(Share(conditions, min(size, most or size)))
        return shares


class _ItemsOnDemand(dict[int, TypedItem[DataType]]):
    """Loads an item when it is asked for, and all of them once it is clear that many are needed."""

    def __init__(self, material: Material[DataType]) -> None:
        self.material = material

    def __missing__(self, pk: int) -> TypedItem[DataType]:
        material = self.material
        needs_few = "items" not in material.__dict__ and len(self) < MOST_LOADED_ONE_BY_ONE
        loaded = material.load(material.study.items.filter(pk=pk)) if needs_few else material.items
        by_pk = {item.pk: item for item in loaded}
        self.update(by_pk)
        return by_pk[pk]


def _abridged(explanation: Explanation) -> Explanation:
    if isinstance(explanation, Map):
        return explanation.model_copy(update={"png": ""})
    if not (isinstance(explanation, TokenScores) and explanation.scores):
        return explanation
    tokens = explanation.tokens and explanation.tokens[:1]
    return explanation.model_copy(update={"tokens": tokens, "scores": [min(explanation.scores)]})
