"""A linear classifier as a JSON document: the only form in which the server takes a model."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from explainee.errors import InputError
from explainee.files import Source, column_key, read_json
from explainee.files.documents import first_problem
from explainee.narrative.evidence import PLAIN, Evidence, Label, Reading, level_reading
from explainee.narrative.roles import Expectation
from explainee.wording import counted

MAX_FEATURES = 50_000
MAX_CLASSES = 100
MAX_MAGNITUDE = 1e100
"""Beyond it a product of a coefficient and a value could overflow."""

Number = Annotated[float, Field(allow_inf_nan=False, ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Name = Annotated[str, StringConstraints(pattern=r"\S", max_length=200)]


class LinearModel(BaseModel):
    """The score of a class is its intercept plus Σ coefficient · (value − centre). The highest wins."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    version: Literal[1] = 1
    classes: list[Label] = Field(min_length=2, max_length=MAX_CLASSES)
    features: list[Name] = Field(min_length=1, max_length=MAX_FEATURES)
    coefficients: list[list[Number]]
    intercepts: list[Number]
    class_means: list[list[Number]]
    centres: list[Number] | None = Field(None, validation_alias=AliasChoices("centres", "centers"))
    """Each feature's average, from which effects are measured. A blank value then counts as average."""
    spreads: list[Number] | None = None
    """Each feature's standard deviation. With the centres, it lets the text call a value high or low."""
    categories: dict[Name, list[Name]] = {}
    """A column's levels. Each has a feature 'column=level' that is 1 or 0; the text tells of the column."""
    outcomes: list[Name] | None = None
    """For each class, the words that complete 'The model predicts ...'."""

    @classmethod
    def of(cls, model: "LinearModel | dict[str, Any] | str | PathLike[str] | Source") -> "LinearModel":
        if isinstance(model, LinearModel | dict):
            try:
                return cls.model_validate(model)
            except ValidationError as error:
                raise InputError(f"The model: {first_problem(error)}") from error
        source = Source.open(model)
        if source.suffix in (".pkl", ".pickle", ".joblib") or source.data.startswith(b"\x80"):
            raise source.error(
                "this is a pickle, which is never loaded because it can run code. "
                "Write the model as JSON with explainee.narrative.export_model."
            )
        return read_json(source, cls)

    def json_text(self) -> str:
        return self.model_dump_json(exclude_none=True, indent=1) + "\n"

    @model_validator(mode="before")
    @classmethod
    def _one_entry_a_class(cls, document: Any) -> Any:
        """Also take entries keyed by class, and the single row that scikit-learn keeps for two classes."""
        if not isinstance(document, dict) or not isinstance(document.get("classes"), list):
            return document
        document, names = dict(document), [str(name) for name in document["classes"]]
        for key in ("coefficients", "intercepts", "class_means", "outcomes"):
            entries = document.get(key)
            if isinstance(entries, dict) and set(entries) == set(names):
                document[key] = [entries[name] for name in names]
            elif key in ("coefficients", "intercepts") and len(names) == 2 and _is_single_entry(entries):
                document[key] = [np.negative(entries[0]).tolist(), entries[0]]
        return document

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        for what, names in (
            ("classes", map(str, self.classes)),
            ("features", map(column_key, self.features)),
        ):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"{what} holds {repeated[0]!r} twice")
        for key in ("coefficients", "intercepts", "class_means", "outcomes"):
            _require_length(key, getattr(self, key), len(self.classes), "class")
        for key in ("coefficients", "class_means"):
            for position, row in enumerate(getattr(self, key)):
                _require_length(f"{key} of {self.classes[position]!r}", row, len(self.features), "feature")
        for key in ("centres", "spreads"):
            _require_length(key, getattr(self, key), len(self.features), "feature")
        if lacking := self._indicators.keys() - set(self.features):
            raise ValueError(f"categories calls for a feature named {min(lacking)!r}")
        if both := self.categories.keys() & set(self.features):
            raise ValueError(f"{min(both)!r} is both a feature and a column of categories")
        return self

    @cached_property
    def columns(self) -> list[str]:
        """The columns that an instance needs, which are also what the text tells of."""
        return list(dict.fromkeys(self._indicators.get(name, (name, ""))[0] for name in self.features))

    @property
    def outcome_phrases(self) -> dict[Label, str]:
        return dict(zip(self.classes, self.outcomes or [], strict=False))

    def predict(self, instances: pd.DataFrame) -> list[Label]:
        scores = self._deviations(instances) @ np.transpose(self.coefficients) + self.intercepts
        return [self.classes[best] for best in scores.argmax(axis=1)]

    def evidence(self, instances: pd.DataFrame, block_rows: int = 256) -> Iterator[Evidence]:
        """`instances` has the model's `columns`: text for categories, else numbers."""
        coefficients = np.array(self.coefficients)
        usual = coefficients * (np.array(self.class_means) - (self.centres or 0.0))
        expectations = [Expectation.of(self._by_column(row)) for row in usual]
        for start in range(0, len(instances), block_rows):
            block = instances.iloc[start : start + block_rows][self.columns]
            for deviations, values in zip(self._deviations(block), block.to_numpy(dtype=object), strict=True):
                effects = coefficients * deviations
                best = int(np.argmax(effects.sum(axis=1) + self.intercepts))
                yield Evidence(
                    self.classes[best],
                    self.columns,
                    self._by_column(effects[best]),
                    self.intercepts[best],
                    expectations[best],
                    [
                        self._reading(column, value)
                        for column, value in zip(self.columns, values, strict=True)
                    ],
                )

    @cached_property
    def _indicators(self) -> dict[str, tuple[str, str]]:
        return {
            f"{column}={level}": (column, level)
            for column, levels in self.categories.items()
            for level in levels
        }

    @cached_property
    def _column_of_feature(self) -> list[int]:
        positions = {column: position for position, column in enumerate(self.columns)}
        return [positions[self._indicators.get(name, (name, ""))[0]] for name in self.features]

    @cached_property
    def _scales(self) -> dict[str, tuple[float, float]]:
        return dict(
            zip(self.features, zip(self.centres or [], self.spreads or [], strict=False), strict=False)
        )

    def _by_column(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._column_of_feature, weights=values)

    def _deviations(self, instances: pd.DataFrame) -> np.ndarray:
        values = np.column_stack(
            [
                indicator(instances[self._indicators[name][0]], self._indicators[name][1])
                if name in self._indicators
                else instances[name].to_numpy(dtype=float)
                for name in self.features
            ]
        )
        return np.nan_to_num(values - (self.centres or 0.0))

    def _reading(self, column: str, value: Any) -> Reading:
        if column in self.categories:
            return Reading(category=value.replace("_", " "))
        return level_reading(value, *self._scales[column]) if column in self._scales else PLAIN


def indicator(values: pd.Series, level: str) -> np.ndarray:
    """1 where the value is the level and 0 where it is another; NaN where it is blank."""
    return np.where(values == "", np.nan, values == level)


def _is_single_entry(entries: Any) -> bool:
    if not isinstance(entries, list) or len(entries) != 1:
        return False
    numbers = entries[0] if isinstance(entries[0], list) else entries
    return all(type(number) in (int, float) for number in numbers)


def _require_length(what: str, entries: list | None, length: int, unit: str) -> None:
    if entries is not None and len(entries) != length:
        raise ValueError(
            f"{what} needs {counted(length, 'entry')}, one for each {unit}, but has {len(entries)}"
        )
