"""`explainee.justify`: from any kind of model and rows to justifications."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from io import IOBase
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from explainee.arguments import as_list, checks_options
from explainee.errors import InputError
from explainee.files.source import split_name
from explainee.narrative.classifiers import instances as rows
from explainee.narrative.classifiers.instance_file import InstanceFile
from explainee.narrative.classifiers.model_file import ModelFile
from explainee.narrative.classifiers.reading import read_model
from explainee.narrative.evidence import Evidence, plain_label
from explainee.narrative.glossary import Glossary
from explainee.narrative.justification import Justification, Justifications, Narrator
from explainee.narrative.key_features import MAX_FEATURES
from explainee.narrative.outcomes import name_outcomes

MIN_ROWS_TO_STAND_IN = 30
"""With this many instances, they can show what is usual in place of training rows."""


@checks_options
def justify(
    model: Any,
    instances: Any,
    training: Any = None,
    labels: Any = None,
    *,
    feature_names: Sequence[str] | None = None,
    glossary: Mapping[str, str] | str | PathLike[str] | pd.DataFrame | Glossary | None = None,
    outcomes: Mapping[Any, str] | Sequence[str] | None = None,
    seed: int = 0,
    max_features: int = MAX_FEATURES,
    numbers: bool = False,
) -> Justification | Justifications:
    """Put a classifier's prediction into a few English sentences, with a chart of the key features.

    Args:
        model: A fitted classifier, a model's JSON file or dict, or a Hugging Face name or folder.
        instances: What to justify: a DataFrame, array, dict or text, a list of dicts or texts, or, for a
            JSON model, a file.
        training: The training rows, which show what is usual for each class.
        labels: The classes of the training rows. By default, the model's predictions for them.
        feature_names: The names of the columns, for a model that was fitted on an array.
        glossary: A table with the columns feature, name and definition, or a dict of definitions.
        outcomes: For each class, the words that complete "The model predicts …", as a dict or in the order
            of the classes.
        seed: Another seed gives other wording. One seed gives one text for a row, whatever the other rows.
        max_features: The most features that a text names.
        numbers: Whether the text gives each feature's effect as a number.

    Returns:
        For one instance, a justification, and for several, a list of them. Both show themselves in a
        notebook. A justification has the `prediction`, the `text`, each feature's `roles` and `effects`, the
        `intercept`, a surrogate model's `fidelity`, and the `sentences` with their claims. `reasons` is the
        text without the prediction, for a page that hides it.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.linear_model import LogisticRegression
        >>> iris = load_iris(as_frame=True)
        >>> X, y = iris.data, iris.target_names[iris.target]
        >>> model = LogisticRegression(max_iter=1000).fit(X, y)
        >>> justification = explainee.justify(model, X.iloc[0], X, y)
        >>> "setosa" in justification.text
        True
    """
    vocabulary = Glossary.of(glossary)
    instances, training, labels = (
        list(each) if isinstance(each, Iterator) and not isinstance(each, IOBase) else each
        for each in (instances, training, labels)
    )
    is_json = isinstance(model, str | PathLike) and split_name(str(model))[0].lower().endswith(".json")
    if isinstance(model, dict | ModelFile) or is_json:
        stored = read_model(model)
        _warn_of_unused(vocabulary, stored.columns)
        if is_file := isinstance(instances, str | PathLike | IOBase):
            evidence: Iterator[Evidence] = (each for _, each in InstanceFile(instances, stored).evidence())
        else:
            evidence = stored.evidence(rows.instances_from(instances, stored))
        single = not is_file and _is_one(instances)
        named = stored.named_outcomes(vocabulary, _by_class(outcomes, stored.classes))
    elif isinstance(model, str | PathLike):
        from explainee.narrative.classifiers.attributions import transformer_evidence

        named = name_outcomes([], _by_class(outcomes, []))
        examples = [] if training is None else _texts(training)
        evidence, single = transformer_evidence(str(model), _texts(instances), examples), _is_one(instances)
    else:
        from explainee.narrative.classifiers.estimators import target_of

        evidence = _estimator_evidence(model, instances, training, labels, feature_names, seed, vocabulary)
        classes = [plain_label(label) for label in getattr(model, "classes_", [])]
        table = training if isinstance(training, pd.DataFrame) else pd.DataFrame()
        id_column, columns = str(table.index.name or ""), list(map(str, table.columns))
        phrases = _by_class(outcomes, classes)
        named = name_outcomes(classes, phrases, target_of(labels), id_column, columns, vocabulary)
        single = _is_one(instances)
    narrator = Narrator(vocabulary, named, seed, max_features, numbers)
    justifications = Justifications(map(narrator.tell, evidence))
    return justifications[0] if single else justifications


def _by_class(outcomes: Any, classes: Sequence[Any]) -> dict[Any, str]:
    if outcomes is None:
        return {}
    if isinstance(outcomes, Mapping | pd.Series):
        phrases = dict(outcomes)
    else:
        in_order = as_list(outcomes, "outcomes")
        if in_order and len(in_order) != len(classes):
            raise InputError("Give the outcomes as a dict by class, or as a list with one for each class.")
        phrases = dict(zip(classes, in_order, strict=False))
    if not all(isinstance(phrase, str) for phrase in phrases.values()):
        raise InputError("Each of the outcomes must be a text.")
    return phrases


def _estimator_evidence(
    estimator: Any,
    instances: Any,
    training: Any,
    labels: Any,
    names: Sequence[str] | None,
    seed: int,
    glossary: Glossary,
) -> Iterator[Evidence]:
    from explainee.narrative.classifiers.estimators import (
        LinearEstimator,
        checked_labels,
        predictions,
        require_classifier,
    )
    from explainee.narrative.classifiers.surrogate import surrogate_evidence

    require_classifier(estimator)
    usual = instances if training is None else training
    if _are_texts(usual):
        usual, instances = _texts(usual), _texts(instances)
    else:
        usual = rows.as_frame(usual, rows.column_names(estimator, names))
        instances = rows.as_frame(instances, list(usual.columns))
        if lacking := [name for name in usual.columns if name not in instances]:
            raise InputError(f"The instances have no column named {', '.join(lacking[:10])}.")
        instances = rows.typed_like(instances, usual)
        _warn_of_unused(glossary, list(usual.columns))
    if not len(usual) or (training is None and len(usual) < MIN_ROWS_TO_STAND_IN):
        raise InputError(
            "A justification compares an instance with what is usual for its class. "
            "Pass the training data too: justify(model, instances, X_train, y_train)."
        )
    if not len(instances):
        return iter(())
    labels = checked_labels(estimator, usual, labels)
    predictions(estimator, instances)
    if linear := LinearEstimator.of(estimator, usual):
        return linear.evidence(instances, usual, labels)
    return surrogate_evidence(estimator, instances, usual, labels, seed)


def _warn_of_unused(glossary: Glossary, columns: list[str]) -> None:
    if notice := glossary.unused_notice(columns):
        warnings.warn(notice, stacklevel=2)


def _are_texts(data: Any) -> bool:
    if isinstance(data, str):
        return True
    is_flat = isinstance(data, list | tuple) or getattr(data, "ndim", 0) == 1
    return is_flat and all(isinstance(item, str) for item in data)


def _texts(data: Any) -> list[str]:
    if not _are_texts(data):
        raise InputError("A text classifier needs a text, or a list of texts.")
    return [data] if isinstance(data, str) else list(data)


def _is_one(instances: Any) -> bool:
    if isinstance(instances, str | dict):
        return np.ndim(next(iter(instances.values()), "")) == 0 if isinstance(instances, dict) else True
    if isinstance(instances, pd.Series):
        # A row is indexed by column names, a column of texts by row numbers.
        return not _are_texts(instances) or not pd.api.types.is_numeric_dtype(instances.index)
    is_flat = isinstance(instances, list | tuple) or getattr(instances, "ndim", 2) == 1
    return is_flat and not _are_texts(instances) and np.isscalar(instances[0])
