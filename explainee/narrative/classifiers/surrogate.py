"""Any other classifier, through a linear model fitted around each instance (after Ribeiro et al., 2016).

A number has one slope upward and one downward, since a middling value can be just what a class needs.
A feature's effect is how far the fitted score falls, on average, when its value is swapped for a training
row's. The fit passes through the instance, so effects plus intercept equal the classifier's own score.
Its fidelity is R² on neighbours that it was not fitted to.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from explainee.narrative.classifiers.estimators import Rows, as_fitted, has_pairwise_margins
from explainee.narrative.classifiers.words import Attribution, word_evidence
from explainee.narrative.evidence import Evidence, Label, plain_label
from explainee.narrative.profiles import profiles_of
from explainee.narrative.roles import Expectation

MIN_NEIGHBOURS = 600
NEIGHBOURS_PER_FEATURE = 40
CHANGED_SHARE = 0.3
HELD_OUT_SHARE = 0.25
ROWS_PER_CLASS = 40
"""How many training rows of a class get a surrogate of their own, whose mean effects are the importances."""


@dataclass(frozen=True)
class LocalFit:
    effects: np.ndarray
    intercept: float
    fidelity: float


def surrogate_evidence(
    classifier: Any, instances: Rows, training: Rows, labels: np.ndarray, seed: int
) -> Iterator[Evidence]:
    predictions = [plain_label(label) for label in classifier.predict(as_fitted(classifier, instances))]
    examples = {label: _sample(np.flatnonzero(labels == label), seed) for label in set(predictions)}
    if isinstance(instances, list):
        usual = [
            _around_text(classifier, training[row], label, seed)
            for label in examples
            for row in examples[label]
        ]
        found = (
            _around_text(classifier, text, label, seed)
            for text, label in zip(instances, predictions, strict=True)
        )
        yield from word_evidence(found, usual)
        return
    neighbourhood = Neighbourhood(classifier, training, seed)
    expectations = {}
    for label, rows in examples.items():
        effects = [neighbourhood.fit(neighbourhood.training.iloc[row], label).effects for row in rows]
        expectations[label] = Expectation.of(np.mean(effects or [np.zeros(instances.shape[1])], axis=0))
    profiles = profiles_of(training, labels)
    for (_, row), label in zip(instances.astype(object).iterrows(), predictions, strict=True):
        fit = neighbourhood.fit(row, label)
        yield Evidence(
            label,
            list(instances.columns),
            fit.effects,
            fit.intercept,
            expectations[label],
            row.tolist(),
            profiles,
            fidelity=fit.fidelity,
        )


class Neighbourhood:
    """A neighbour is the instance with some of its values taken from a random training row."""

    def __init__(self, classifier: Any, training: pd.DataFrame, seed: int) -> None:
        self.classifier, self.training = classifier, training
        numbers = training.select_dtypes(["number", "bool"]).astype(float)
        self.centres, self.spreads = numbers.mean(), numbers.std(ddof=0)
        random = np.random.default_rng(seed)
        self.changed = _changes(training.shape[1], random)
        self.donors = training.iloc[random.integers(len(training), size=len(self.changed))]

    def fit(self, row: pd.Series, label: Label) -> LocalFit:
        neighbours, distances, departures = {}, [], []
        for (name, usual), changed in zip(self.training.items(), self.changed.T, strict=True):
            own = np.nan if pd.isna(row[name]) else row[name]
            neighbours[name] = values = np.where(
                changed, _cells(self.donors[name]), np.array(own, dtype=object)
            )
            if name in self.centres:
                neighbours[name] = values.astype(float)
                scale = self.centres[name], self.spreads[name]
                distances.append(_steps(values, own, *scale))
                departures.append(_steps(_cells(usual), own, *scale).mean(axis=0))
            else:
                distances.append(np.column_stack([changed & (values != own), np.zeros(len(values))]))
                departures.append(np.array([(_cells(usual) != own).mean(), 0]))
        scores = _scores(self.classifier, pd.DataFrame(neighbours), label)
        fit = _fit(np.hstack(distances), scores, np.hstack(departures))
        return replace(fit, effects=fit.effects.reshape(-1, 2).sum(axis=1))


def _cells(column: pd.Series) -> np.ndarray:
    """With NaN for every kind of blank, since pd.NA cannot be compared."""
    return column.to_numpy(dtype=object, na_value=np.nan)


def _steps(values: np.ndarray, own: float, centre: float, spread: float) -> np.ndarray:
    """How far each value lies above the instance's own, and how far below, in standard deviations."""
    numbers = np.nan_to_num(np.append(values, own).astype(float), nan=centre)
    steps = np.nan_to_num((numbers[:-1] - numbers[-1]) / (spread or 1.0))
    return np.column_stack([steps.clip(min=0), (-steps).clip(min=0)])


def _around_text(classifier: Any, text: str, label: Label, seed: int) -> Attribution:
    """A text's neighbours lack some of its words."""
    tokens = text.split()
    positions, words = pd.factorize(pd.Series(tokens, dtype=object))
    dropped = _changes(len(words), np.random.default_rng(seed))
    neighbours = [
        " ".join(token for token, gone in zip(tokens, row[positions], strict=True) if not gone)
        for row in dropped
    ]
    fit = _fit(dropped.astype(float), _scores(classifier, neighbours, label), np.ones(len(words)))
    return Attribution(label, list(words), fit.effects.tolist(), fit.intercept, fit.fidelity)


def _changes(features: int, random: np.random.Generator) -> np.ndarray:
    """Which features each neighbour changes. The first one is the instance itself."""
    changed = (
        random.random((max(MIN_NEIGHBOURS, NEIGHBOURS_PER_FEATURE * features), features)) < CHANGED_SHARE
    )
    changed[0] = False
    return changed


def _fit(distances: np.ndarray, scores: np.ndarray, departures: np.ndarray) -> LocalFit:
    drops, held_out = scores[0] - scores, int(len(scores) * HELD_OUT_SHARE)
    slopes = np.linalg.lstsq(distances[held_out:], drops[held_out:])[0]
    error = np.mean((drops[:held_out] - distances[:held_out] @ slopes) ** 2)
    variance = drops[:held_out].var()
    fidelity = max(0.0, 1 - error / variance) if variance > 1e-24 else float(error < 1e-24)
    effects = slopes * departures
    return LocalFit(effects, float(scores[0] - effects.sum()), float(fidelity))


def _scores(classifier: Any, rows: Rows, label: Label) -> np.ndarray:
    """The margin where there is one, as it does not saturate; else the probability; else the vote."""
    rows, classes = as_fitted(classifier, rows), list(getattr(classifier, "classes_", []))
    if classes and hasattr(classifier, "decision_function") and not has_pairwise_margins(classifier):
        margins = classifier.decision_function(rows)
        return (np.column_stack([-margins, margins]) if margins.ndim == 1 else margins)[
            :, classes.index(label)
        ]
    if classes and hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(rows)[:, classes.index(label)]
    return (np.asarray(classifier.predict(rows)) == label).astype(float)


def _sample(rows: np.ndarray, seed: int) -> list[int]:
    return np.random.default_rng(seed).permutation(rows)[:ROWS_PER_CLASS].tolist()
