"""A notebook's explanations of a batch of inputs, each in the form in which an items file writes it.

A stored score speaks for its item's prediction. SHAP and LIME explain a class of their own choosing, so their
results are turned towards the prediction here. Plain numbers are taken as they are.
"""

from collections.abc import Mapping, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from explainee.design.explanations import MAX_FEATURES, Picture
from explainee.display.images import as_array, grid_of, is_shaps
from explainee.display.overlay import map_of
from explainee.errors import InputError
from explainee.items.values import is_quantity
from explainee.pieces import words
from explainee.pieces.tools import as_numbers, lime_weights

UNKNOWN_CLASS = (
    "SHAP has one output here, and the predictions do not show which class it speaks for. Give SHAP's "
    "result for all classes, name its outputs as the predictions are named, or give plain scores whose "
    "positive sign speaks for each item's prediction."
)
# A model's output and a quantity that was rounded or rescaled from it rise together.
LEAST_RANK_CORRELATION = 0.9


class Subject(NamedTuple):
    """What an explanation is of."""

    input: str | Mapping[str, Any] | Picture
    prediction: str | None


class ShapRow(NamedTuple):
    """SHAP's result for one input, with only the values that speak for its prediction."""

    values: np.ndarray
    data: Any
    feature_names: Any


def shap_rows(batch: Any, subjects: Sequence[Subject]) -> list[ShapRow]:
    """Split what a SHAP explainer returned for all inputs."""
    rows, outputs, matched = [], [], []
    for index, subject in enumerate(subjects):
        result = batch[index]
        values, base = as_numbers(result.values), np.atleast_1d(np.asarray(result.base_values, dtype=float))
        # The last axis is that of the classes, of which there may be one.
        has_classes = len(base) > 1 or values.ndim > (3 if isinstance(subject.input, Picture) else 1)
        values = values if has_classes else values[..., None]
        totals = base + values.reshape(-1, values.shape[-1]).sum(axis=0)
        names = [] if result.output_names is None else np.ravel(result.output_names).tolist()
        named = _place_among(names, subject.prediction) if len(names) == len(totals) else None
        column = int(totals.argmax()) if named is None else named
        rows.append(ShapRow(values[..., column], result.data, result.feature_names))
        outputs.append(totals)
        matched.append(named is not None)
    predictions = [each.prediction for each in subjects if each.prediction is not None]
    if len(outputs[0]) > 1 or all(matched) or len(predictions) < len(subjects):
        return rows
    # Of two classes, what speaks for the one speaks against the other.
    # For pictures, SHAP is often asked for each one's top class, so an unnamed output may be any class.
    can_be_binary = not isinstance(subjects[0].input, Picture)
    signs = _signs_for_one_output(np.concatenate(outputs), predictions, can_be_binary)
    return [row._replace(values=sign * row.values) for row, sign in zip(rows, signs, strict=True)]


def _signs_for_one_output(outputs: np.ndarray, predictions: Sequence[str], can_be_binary: bool) -> list[int]:
    """Return 1 where a larger output speaks for the item's prediction, and −1 where it speaks against it."""
    from scipy.stats import spearmanr

    classes = sorted(set(predictions))
    if all(map(is_quantity, classes)) and not set(classes) <= {"-1", "0", "1"}:
        numbers = np.array(predictions, dtype=float)
        rise_together = len(classes) > 2 and spearmanr(numbers, outputs).statistic > LEAST_RANK_CORRELATION
        if rise_together or np.allclose(numbers, outputs, rtol=0.01):
            return [1] * len(predictions)
    if can_be_binary and len(classes) == 2:
        for high in classes:
            is_high = np.array(predictions) == high
            if outputs[is_high].min() > outputs[~is_high].max():
                return [1 if each else -1 for each in is_high]
    raise InputError(UNKNOWN_CLASS)


def _place_among(classes: Sequence[Any], prediction: str | None) -> int | None:
    names = [str(name).casefold() for name in classes]
    return names.index(prediction.casefold()) if prediction and prediction.casefold() in names else None


def written_form(given: Any, subject: Subject) -> Any:
    """Return one input's explanation as JSON."""
    if given is None or isinstance(given, str | Mapping | float):
        return given
    if is_shaps(given):
        raise InputError("Give SHAP's result for all inputs as it is, and not as a list of its rows.")
    if isinstance(subject.input, Picture):
        return _of_picture(given)
    if isinstance(subject.input, str):
        return _of_text(given, subject.input, subject.prediction)
    return _of_record(given, list(subject.input), subject.prediction)


def _of_text(given: Any, text: str, prediction: str | None) -> Any:
    if isinstance(given, ShapRow):
        found = words(_ShapText(given.data, given.values, 0.0), text=text)
    elif hasattr(given, "local_exp"):
        found = words(given, label=_place_among(given.class_names, prediction), text=text)
    elif isinstance(given, tuple) and len(given) == 2 and np.ndim(given[0]) == 1:
        found = words(*given, text=text)
    elif isinstance(given, list) and all(isinstance(each, list | tuple) for each in given):
        return _strongest(given)
    elif isinstance(given, list | tuple) or hasattr(given, "tolist"):
        return as_numbers(given).tolist()
    else:
        found = words(given, text=text)
    return {"tokens": found.tokens, "scores": found.scores}


class _ShapText(NamedTuple):
    """What `words` recognises as SHAP's result, whose fragments it merges in a way of their own."""

    data: Any
    values: np.ndarray
    base_values: float


def _of_record(given: Any, fields: list[str], prediction: str | None) -> Any:
    if hasattr(given, "local_exp"):
        if given.mode == "regression":
            return _strongest(given.as_list())
        weights = lime_weights(given, _place_among(given.class_names, prediction))
        return _strongest(given.domain_mapper.map_exp_ids(weights))
    if isinstance(given, list) and all(isinstance(each, list | tuple) for each in given):
        return _strongest(given)
    names, scores = fields, as_numbers(given.values if isinstance(given, ShapRow) else given)
    if isinstance(given, ShapRow) and given.feature_names is not None:
        own = list(map(str, given.feature_names))
        # SHAP numbers the columns of a plain array in this way.
        names = fields if own == [f"Feature {index}" for index in range(len(fields))] else own
    if scores.shape != (len(names),):
        raise InputError(
            f"There are {len(names)} fields, but the scores have the shape {scores.shape}. Give one score "
            "for each field, for the predicted class."
        )
    return _strongest(list(zip(names, scores, strict=True)))


def _strongest(pairs: Sequence[Any]) -> dict[str, list[Any]]:
    try:
        weighted = [(str(name), float(weight)) for name, weight in pairs]
    except (TypeError, ValueError) as error:
        raise InputError("Give pairs of a feature's name and its weight.") from error
    kept = set(nlargest(MAX_FEATURES, weighted, key=lambda pair: abs(pair[1])))
    weighted = [pair for pair in weighted if pair in kept]
    return {"features": [name for name, _ in weighted], "weights": [weight for _, weight in weighted]}


def _of_picture(given: Any) -> Any:
    if hasattr(given, "segments"):
        # LIME lists the classes that it explained, with the model's first choice first.
        label = getattr(given, "top_labels", None) or list(given.local_exp)
        weights = np.zeros(given.segments.max() + 1)
        for segment, weight in given.local_exp[label[0]]:
            weights[segment] = weight
        grid = weights[given.segments]
    else:
        grid = grid_of(as_array(given.values if isinstance(given, ShapRow) else given, "scores"), False)
    if not np.isfinite(grid).all():
        raise InputError("Every score must be a finite number.")
    return map_of(grid).model_dump(mode="json")
