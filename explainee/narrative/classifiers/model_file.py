"""What linear models and trees share as JSON documents: the only form in which the server takes a model."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from explainee.files import column_key
from explainee.narrative.evidence import Evidence, Label
from explainee.narrative.glossary import Glossary
from explainee.narrative.names import is_postcode
from explainee.narrative.outcomes import Outcomes, name_outcomes
from explainee.narrative.profiles import Profile, kind_of, profiles_of
from explainee.narrative.roles import Expectation
from explainee.wording import counted

MAX_FEATURES = 50_000
MAX_CLASSES = 100
MAX_MAGNITUDE = 1e100
"""Beyond it a product of a coefficient and a value could overflow."""
BLOCK_ROWS = 256

Number = Annotated[float, Field(allow_inf_nan=False, ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Name = Annotated[str, StringConstraints(pattern=r"\S", max_length=200)]


class ModelFile(BaseModel):
    """The score of a class is its intercept plus the effects of the features. The highest wins."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    version: Literal[1, 2, 3] = 1
    classes: list[Label] = Field(min_length=2, max_length=MAX_CLASSES)
    features: list[Name] = Field(min_length=1, max_length=MAX_FEATURES)
    categories: dict[Name, list[Name]] = {}
    """A column's levels. Each has a feature 'column=level' that is 1 or 0; the text tells of the column."""
    outcomes: list[Name] | None = None
    """For each class, the words that complete 'The model predicts ...'."""
    target: Name | None = None
    """The column that is predicted."""
    id_column: Name | None = None
    profiles: dict[Name, Profile] | None = None
    """Without a column's profile, a text gives its value and side, and calls nothing high or usual."""

    @abstractmethod
    def feature_effects(self, design: np.ndarray) -> np.ndarray:
        """Rows × classes × features, and after the features the intercept."""

    @abstractmethod
    def class_importances(self) -> np.ndarray:
        """Classes × columns: the mean effect in each class."""

    @property
    @abstractmethod
    def takes_blanks(self) -> bool: ...

    def json_text(self) -> str:
        return self.model_dump_json(exclude_none=True, indent=1) + "\n"

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for what, names in (
            ("classes", map(str, self.classes)),
            ("features", map(column_key, self.features)),
        ):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"{what} holds {repeated[0]!r} twice")
        require_length("outcomes", self.outcomes, len(self.classes), "class")
        if lacking := self._indicators.keys() - set(self.features):
            raise ValueError(f"categories calls for a feature named {min(lacking)!r}")
        if both := self.categories.keys() & set(self.features):
            raise ValueError(f"{min(both)!r} is both a feature and a column of categories")
        for column, profile in (self.profiles or {}).items():
            if column in self.categories and not profile.is_discrete:
                raise ValueError(f"the profile of {column!r} must be of the kind category or yes/no")
        return self

    @cached_property
    def columns(self) -> list[str]:
        """The columns that an instance needs, which are also what the text tells of."""
        return list(dict.fromkeys(self._indicators.get(name, (name, ""))[0] for name in self.features))

    @property
    def column_profiles(self) -> dict[str, Profile]:
        profiles = {}
        for name in self.columns:
            levels, profile = self.categories.get(name), (self.profiles or {}).get(name)
            if levels is not None:
                profile = profile or Profile(kind=kind_of(pd.Series(levels, dtype=object), name))
            elif is_postcode(name) and not (profile and profile.is_discrete):
                # A model may compute with a postcode as a number, but a text must not call it low.
                profile = Profile(kind="category")
            profiles[name] = profile or Profile()
        return profiles

    def named_outcomes(self, glossary: Glossary, phrases: Mapping[Label, str] | None = None) -> Outcomes:
        """Return the words for the rows and the classes. `phrases` replace the file's own `outcomes`."""
        given = dict(zip(self.classes, self.outcomes or [], strict=False)) | dict(phrases or {})
        return name_outcomes(
            self.classes, given, self.target or "", self.id_column or "", self.columns, glossary
        )

    def predict(self, instances: pd.DataFrame) -> list[Label]:
        return [self.classes[effects.sum(axis=1).argmax()] for effects in self._effects(instances)]

    def evidence(self, instances: pd.DataFrame) -> Iterator[Evidence]:
        """`instances` has the model's `columns`: text for categories, else numbers."""
        expectations = [Expectation.of(row) for row in self.class_importances()]
        profiles, rows = self.column_profiles, instances[self.columns].itertuples(index=False, name=None)
        for effects, cells in zip(self._effects(instances), rows, strict=True):
            best = int(effects.sum(axis=1).argmax())
            by_column, intercept = self.by_column(effects[best, :-1]), float(effects[best, -1])
            yield Evidence(
                self.classes[best], self.columns, by_column, intercept, expectations[best], cells, profiles
            )

    def own_effects(self, instances: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
        """Rows × columns: the effects of each row on its own class."""
        pairs = zip(self._effects(instances), labels.tolist(), strict=True)
        return np.array([self.by_column(effects[self.classes.index(label), :-1]) for effects, label in pairs])

    def profiled(
        self, instances: pd.DataFrame, labels: np.ndarray, declared: dict[str, Profile] | None = None
    ) -> Self:
        """With the profiles of these training rows."""
        profiles = profiles_of(instances[self.columns], labels, self.own_effects(instances, labels), declared)
        return self.model_copy(update={"version": 3, "profiles": profiles})

    def by_column(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._column_of_feature, weights=values)

    def _effects(self, instances: pd.DataFrame) -> Iterator[np.ndarray]:
        block_rows = max(1, min(BLOCK_ROWS, 10**7 // (len(self.features) * len(self.classes))))
        for start in range(0, len(instances), block_rows):
            yield from self.feature_effects(self._design(instances.iloc[start : start + block_rows]))

    def _design(self, instances: pd.DataFrame) -> np.ndarray:
        return np.column_stack(
            [
                indicator(instances[self._indicators[name][0]], self._indicators[name][1])
                if name in self._indicators
                else instances[name].to_numpy(dtype=float)
                for name in self.features
            ]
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
        # Not an array: pydantic compares cached values too, and arrays have no single truth.
        positions = {column: position for position, column in enumerate(self.columns)}
        return [positions[self._indicators.get(name, (name, ""))[0]] for name in self.features]


def design_matrix(
    instances: pd.DataFrame, categories: dict[str, list[str]] | None = None
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The features, and the levels of each column of text. `categories` may list more than occur."""
    features, categories = {}, dict(categories or {})
    for column, values in instances.items():
        if pd.api.types.is_numeric_dtype(values):
            features[column] = values.to_numpy(dtype=float)
        else:
            levels = categories.setdefault(column, sorted(set(values) - {""}))
            features |= {f"{column}={level}": indicator(values, level) for level in levels}
    return pd.DataFrame(features), categories


def indicator(values: pd.Series, level: str) -> np.ndarray:
    """1 where the value is the level and 0 where it is another; NaN where it is blank."""
    cells = values.to_numpy(dtype=object)
    return np.where(cells == "", np.nan, cells == level)


def require_length(what: str, entries: list | None, length: int, unit: str) -> None:
    if entries is not None and len(entries) != length:
        raise ValueError(
            f"{what} needs {counted(length, 'entry')}, one for each {unit}, but has {len(entries)}"
        )
