"""A fitted scikit-learn model as the JSON file that the command line and the server take."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from explainee.errors import InputError
from explainee.files import replacing
from explainee.narrative.classifiers.estimators import (
    LinearEstimator,
    checked_labels,
    require_classifier,
    target_of,
)
from explainee.narrative.classifiers.instances import as_frame, column_names
from explainee.narrative.classifiers.model_file import design_matrix
from explainee.narrative.classifiers.reading import read_model
from explainee.narrative.evidence import plain_label

PROBES_PER_FEATURE = 20


def export_model(
    estimator: Any,
    training: Any,
    labels: Any,
    path: str | PathLike[str],
    *,
    feature_names: Sequence[str] | None = None,
    outcomes: Mapping[Any, str] | None = None,
) -> None:
    """Write a linear classifier, with its scaling and one-hot coding, in the units of its input.

    The file's effects are measured from each feature's training average.
    """
    require_classifier(estimator)
    frame = as_frame(training, column_names(estimator, feature_names))
    target, labels = target_of(labels), checked_labels(estimator, frame, labels)
    design, categories = design_matrix(_levels_as_text(frame))
    centres = design.mean()
    intercepts, coefficients = _weights(estimator, frame, centres)
    classes = [plain_label(label) for label in estimator.classes_]
    document = {
        "classes": classes,
        "features": list(design.columns),
        "coefficients": coefficients.tolist(),
        "intercepts": intercepts.tolist(),
        "class_means": [design[labels == label].mean().fillna(centres).tolist() for label in classes],
        "centres": centres.tolist(),
        "spreads": design.std(ddof=0).tolist(),
        "categories": categories,
        "outcomes": [outcomes.get(label, f"“{label}”") for label in classes] if outcomes else None,
        "target": target[:200] or None,
    }
    model = read_model(document).profiled(_levels_as_text(frame), labels)
    with replacing(Path(path)) as file:
        file.write(model.json_text())


def _weights(estimator: Any, frame: pd.DataFrame, centres: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Solve for the weights from the model's scores, whatever steps lead to them."""
    random, count = np.random.default_rng(0), PROBES_PER_FEATURE * len(centres) + 100
    # Each column is shuffled apart, so that columns that move together in the data can be told apart.
    probes = pd.DataFrame(
        {
            name: random.permutation(np.resize(random.permutation(values.dropna().unique()), count))
            for name, values in frame.items()
        }
    )
    design, _ = design_matrix(_levels_as_text(probes))
    design = (design.reindex(columns=centres.index, fill_value=0) - centres).fillna(0).to_numpy()
    if linear := LinearEstimator.of(estimator, frame):
        scores, scale = linear.scores(probes), np.maximum(np.abs(design).max(axis=0), 1e-300)
        terms = np.column_stack([np.ones(count), design / scale])
        weights = np.linalg.lstsq(terms, scores)[0]
        if np.allclose(terms @ weights, scores, rtol=0, atol=1e-5 * np.abs(scores).max()):
            return weights[0], weights[1:].T / scale
    raise InputError(
        "This model is not linear in its input columns, so a JSON file cannot hold it. "
        "explainee.justify takes it as it is."
    )


def _levels_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    worded = [name for name, values in frame.items() if not pd.api.types.is_numeric_dtype(values)]
    return frame.assign(**{name: frame[name].astype(object).fillna("").map(str) for name in worded})
