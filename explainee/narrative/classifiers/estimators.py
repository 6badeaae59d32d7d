"""Linear estimators of scikit-learn, alone or at the end of a pipeline.

Effects are computed on the values that the last step sees. Outputs that stem from one input column,
such as its one-hot levels or splines, are added up and told as that column.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, is_regressor
from sklearn.pipeline import Pipeline

from explainee.errors import InputError
from explainee.narrative.evidence import Evidence, plain_label
from explainee.narrative.profiles import MIN_CLASS_ROWS, profiles_of
from explainee.narrative.roles import Expectation
from explainee.wording import counted

Rows: TypeAlias = pd.DataFrame | list[str]


def as_fitted(estimator: Any, rows: Rows) -> Any:
    """The rows in the form that the estimator was fitted on, as scikit-learn warns of any other."""
    return rows if isinstance(rows, list) or hasattr(estimator, "feature_names_in_") else rows.to_numpy()


def has_pairwise_margins(estimator: Any) -> bool:
    """A one-against-one SVC scores pairs of classes, and three classes happen to make three pairs."""
    last = _steps(getattr(estimator, "best_estimator_", estimator))[-1]
    return getattr(last, "decision_function_shape", "") == "ovo" and len(last.classes_) > 2


def require_classifier(estimator: Any) -> None:
    if hasattr(estimator, "tokenizer") or hasattr(estimator, "save_pretrained"):
        raise InputError(
            "Give a Hugging Face model by its name, or by the folder that save_pretrained wrote."
        )
    if not hasattr(estimator, "predict") or (
        isinstance(estimator, BaseEstimator) and is_regressor(estimator)
    ):
        raise InputError(f"A {type(estimator).__name__} is not a classifier with a predict method.")


def target_of(labels: Any) -> str:
    """What is predicted, if the labels are a named column."""
    name = getattr(labels, "name", None)
    return name.strip() if isinstance(name, str) else ""


def predictions(estimator: Any, rows: Rows) -> Any:
    try:
        return estimator.predict(as_fitted(estimator, rows))
    except (ValueError, TypeError) as error:
        raise InputError(f"The classifier does not take these rows: {error}") from error


def checked_labels(estimator: Any, training: Rows, labels: Any) -> np.ndarray:
    """The training rows' classes: as given, or else as predicted."""
    # Also where labels are given, since this refuses rows that the classifier does not take.
    predicted = predictions(estimator, training)
    try:
        labels = np.asarray(predicted if labels is None else labels)
    except ValueError as error:
        raise InputError("Give the labels as a flat list.") from error
    if labels.shape != (len(training),):
        raise InputError(f"Give one label each for the {counted(len(training), 'training row')}.")
    classes = set(getattr(estimator, "classes_", labels))
    if strangers := set(labels.tolist()) - classes:
        raise InputError(f"The label {strangers.pop()!r} is not one of the classifier's classes.")
    return labels


@dataclass(frozen=True)
class LinearEstimator:
    estimator: Any
    preparation: list[Any]
    coefficients: np.ndarray
    intercepts: np.ndarray
    features: list[str]
    feature_of_output: np.ndarray

    @classmethod
    def of(cls, estimator: Any, training: Rows) -> "LinearEstimator | None":
        """None unless the estimator is linear in values that can be named after its input."""
        *preparation, last = _steps(getattr(estimator, "best_estimator_", estimator))
        weights, sources = _weights(last), _sources(preparation, training)
        if has_pairwise_margins(estimator):
            return None
        if weights is None or sources is None or len(sources) != weights[0].shape[1]:
            return None
        positions, features = pd.factorize(pd.Series(sources, dtype=object))
        linear = cls(estimator, preparation, *weights, list(features), positions)
        return linear if linear._is_faithful(last, training[:200]) else None

    def evidence(self, instances: Rows, training: Rows, labels: np.ndarray) -> Iterator[Evidence]:
        classes, prepared = list(self.estimator.classes_), self._prepared(training)
        expectations = [
            Expectation.of(self._by_feature(row * _mean(prepared, labels == label)))
            for label, row in zip(classes, self.coefficients, strict=True)
        ]
        outputs = self._prepared(instances)
        predictions = self.estimator.predict(as_fitted(self.estimator, instances))
        if isinstance(training, list):
            profiles, shares = {}, [self._word_shares(prepared, labels == label) for label in classes]
        else:
            profiles = profiles_of(training[self.features], labels, self._own_effects(prepared, labels))
        average = _mean(prepared, np.ones(len(training), dtype=bool))
        for position, label in enumerate(predictions):
            best, values = classes.index(label), outputs[[position]].toarray()[0]
            effects = self._by_feature(self.coefficients[best] * values)
            told = (
                plain_label(label),
                self.features,
                effects,
                float(self.intercepts[best]),
                expectations[best],
            )
            if isinstance(instances, list):
                present = (self._by_feature(values) != 0).tolist()
                yield Evidence(*told, present, features_are_words=True, word_shares=shares[best])
                continue
            # Uncentred, a low income still adds to the score. It must not be said to do so by being low.
            misleading = effects * self._by_feature(self.coefficients[best] * (values - average)) < 0
            cells = [instances[name].iloc[position] for name in self.features]
            yield Evidence(*told, cells, profiles, not_to_compare=set(compress(self.features, misleading)))

    def _own_effects(self, prepared: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
        """Rows × features: the effects of each training row on its own class."""
        effects = np.zeros((len(labels), len(self.features)))
        outputs = np.arange(len(self.feature_of_output))
        for label, weights in zip(self.estimator.classes_, self.coefficients, strict=True):
            rows = np.flatnonzero(labels == label)
            effects[rows] = (
                prepared[rows] @ sparse.csr_array((weights, (outputs, self.feature_of_output)))
            ).toarray()
        return effects

    def _word_shares(self, prepared: sparse.csr_array, members: np.ndarray) -> dict[str, float] | None:
        if members.sum() < MIN_CLASS_ROWS:
            return None
        return dict(zip(self.features, self._by_feature(_mean(prepared != 0, members)).tolist(), strict=True))

    def scores(self, rows: Rows) -> np.ndarray:
        return self._prepared(rows) @ self.coefficients.T + self.intercepts

    def _prepared(self, rows: Rows) -> sparse.csr_array:
        values = self._transformed(rows)
        return sparse.csr_array(
            values if sparse.issparse(values) else np.asarray(values, dtype=float), dtype=float
        )

    def _transformed(self, rows: Rows) -> Any:
        values = as_fitted(self.estimator, rows)
        for step in self.preparation:
            values = step.transform(values)
        return values

    def _by_feature(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.feature_of_output, weights=values)

    def _is_faithful(self, last: Any, rows: Rows) -> bool:
        """A coef_ proves little: that of a three-class SVC, for one, belongs to pairs of classes."""
        scores = self.scores(rows)
        if hasattr(last, "decision_function"):
            theirs = last.decision_function(self._transformed(rows))
            ours = scores[:, 1] if theirs.ndim == 1 else scores
        else:
            theirs = last.predict_joint_log_proba(self._transformed(rows))
            ours, theirs = scores, theirs - theirs.mean(axis=1, keepdims=True)
        return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-4, atol=1e-4)


def _steps(estimator: Any) -> list[Any]:
    if not isinstance(estimator, Pipeline):
        return [estimator]
    return [leaf for _, step in estimator.steps if step not in (None, "passthrough") for leaf in _steps(step)]


def _weights(estimator: Any) -> tuple[np.ndarray, np.ndarray] | None:
    if hasattr(estimator, "feature_log_prob_") and isinstance(estimator.feature_log_prob_, np.ndarray):
        # Every log probability is negative. What speaks for a class is its lead over the other classes.
        logs, priors = estimator.feature_log_prob_, estimator.class_log_prior_
        return logs - logs.mean(axis=0), priors - priors.mean()
    if not (hasattr(estimator, "coef_") and hasattr(estimator, "decision_function")):
        return None
    coefficients = np.atleast_2d(
        estimator.coef_.toarray() if sparse.issparse(estimator.coef_) else estimator.coef_
    )
    intercepts = np.broadcast_to(estimator.intercept_, len(coefficients))
    if len(coefficients) == 1:
        return np.vstack([-coefficients, coefficients]), np.concatenate([-intercepts, intercepts])
    return coefficients, intercepts


def _sources(preparation: list[Any], training: Rows) -> list[str] | None:
    """For each value that the last step sees, the input column or the word that it stems from."""
    names = None if isinstance(training, list) else list(training.columns)
    for step in preparation:
        try:
            names = list(step.get_feature_names_out(names))
        except (AttributeError, ValueError):
            return None
    if isinstance(training, list):
        is_vocabulary = (
            preparation and set(names or [""]) <= getattr(preparation[0], "vocabulary_", {}).keys()
        )
        return names if is_vocabulary else None
    sources = [_source(name, set(training.columns)) for name in names or []]
    return None if "" in sources else sources


def _source(output: str, columns: set[str]) -> str:
    """'job' for 'onehot__job_teacher' and 'age' for 'age^2'; '' for 'pca0' or the product 'age income'."""
    while output not in columns:
        prefixes = [column for column in columns if output.startswith((f"{column}_", f"{column}^"))]
        if prefixes and not output.startswith(f"{max(prefixes, key=len)}__"):
            column = max(prefixes, key=len)
            return "" if set(output[len(column) :].split(" ")[1:]) & columns else column
        if "__" not in output:
            return ""
        output = output.split("__", 1)[1]
    return output


def _mean(values: sparse.csr_array, members: np.ndarray) -> np.ndarray:
    return values[np.flatnonzero(members)].sum(axis=0) / max(members.sum(), 1)
