"""A linear classifier as a JSON document."""

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from explainee.narrative.classifiers.model_file import MAX_MAGNITUDE, ModelFile, Number, require_length


class LinearModel(ModelFile):
    """A feature's effect is its coefficient · (value − centre)."""

    coefficients: list[list[Number]]
    intercepts: list[Number]
    class_means: list[list[Number]]
    centres: list[Number] | None = None
    """Each feature's average, from which effects are measured. A blank value then counts as average."""
    spreads: list[Number] | None = None
    """Each feature's standard deviation. No text depends on it."""

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, document: Any) -> Any:
        """Rename `centers`, which earlier files could have. Ignoring it would change every effect."""
        if isinstance(document, dict) and "centers" in document:
            return {"centres": document["centers"]} | document
        return document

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
        for key in ("coefficients", "intercepts", "class_means"):
            require_length(key, getattr(self, key), len(self.classes), "class")
        for key in ("coefficients", "class_means"):
            for position, row in enumerate(getattr(self, key)):
                require_length(f"{key} of {self.classes[position]!r}", row, len(self.features), "feature")
        for key in ("centres", "spreads"):
            require_length(key, getattr(self, key), len(self.features), "feature")
        return self

    @property
    def takes_blanks(self) -> bool:
        return self.centres is not None

    def feature_effects(self, design: np.ndarray) -> np.ndarray:
        deviations = np.nan_to_num(design - (self.centres or 0.0))
        return np.column_stack([deviations, np.ones(len(design))])[:, np.newaxis] * self._weights

    def class_importances(self) -> np.ndarray:
        usual = np.array(self.coefficients) * (np.array(self.class_means) - (self.centres or 0.0))
        return np.array([self.by_column(row) for row in usual])

    @property
    def _weights(self) -> np.ndarray:
        return np.column_stack([self.coefficients, self.intercepts])


def _is_single_entry(entries: Any) -> bool:
    if not isinstance(entries, list) or len(entries) != 1:
        return False
    numbers = entries[0] if isinstance(entries[0], list) else entries
    return all(type(number) in (int, float) and abs(number) <= MAX_MAGNITUDE for number in numbers)
