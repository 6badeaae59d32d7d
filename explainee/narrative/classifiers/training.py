"""A logistic regression from a table, as a `LinearModel`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from explainee.files import Table, column_key
from explainee.narrative.classifiers.instances import level_key
from explainee.narrative.classifiers.linear import MAX_MAGNITUDE, LinearModel, indicator
from explainee.narrative.evidence import plain_label
from explainee.narrative.names import readable

FOLDS = 5
MAX_TRAINING_CLASSES = 20
MAX_LEVELS = 30
MAX_TRAINING_COLUMNS = 500
MAX_TRAINING_CELLS = 20_000_000
IDENTIFIER = re.compile(r"(?:.*_)?id|index|row|unnamed:_\d+")


@dataclass(frozen=True)
class Training:
    model: LinearModel
    accuracy: float
    """Cross-validated."""
    base_rate: float
    """The accuracy of always naming the commonest class."""
    notes: list[str]
    held_out: pd.DataFrame
    """The rows that were kept from training, as a table to justify."""


def train(
    table: Table, target: str, ignored: Sequence[str] = (), held_out_share: float = 0, return_column: str = ""
) -> Training:
    """Predict the `target` column from all others. Columns of text become categories."""
    # What acting returned is known only afterwards, so it is carried along but is no feature.
    carried = [column_key(return_column)] if return_column else []
    target, left_out = column_key(target), {*map(column_key, ignored), *carried}
    if lacking := [name for name in (target, *sorted(left_out)) if name not in table]:
        raise table.source.error(
            f"no column named {lacking[0]}. The header has: {', '.join(table.headers.values())[:300]}."
        )
    if len(table.headers) > MAX_TRAINING_COLUMNS or table.frame.size > MAX_TRAINING_CELLS:
        raise table.source.error(
            f"more than the limit of {MAX_TRAINING_COLUMNS} columns or {MAX_TRAINING_CELLS:,} cells."
        )
    labels = _labels(table, target)
    kept = _training_rows(labels, held_out_share)
    columns, notes = {}, []
    for key, header in table.headers.items():
        if key != target and key not in left_out:
            values = _column(table, key)
            if reason := _unusable(key, values[kept]):
                notes.append(f"The column {header} was left out: {reason}.")
            else:
                columns[header[:100]] = values
    if not columns:
        raise table.source.error(
            f"no column is left to predict {table.headers[target]} from. {' '.join(notes)[:300]}".strip()
        )
    instances, all_labels, labels = pd.DataFrame(columns)[kept], labels, labels[kept]
    design, _ = design_matrix(instances)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    accuracy = cross_val_score(_regression(), design.fillna(design.mean()), labels, cv=folds).mean()
    model = fit_logistic(instances, labels)
    if set(level_key(labels)) == {"yes", "no"}:
        answers = level_key(pd.Series(model.classes, dtype=object))
        outcomes = [f"“{answer}” for “{readable(table.headers[target])}”" for answer in answers]
        model = model.model_copy(update={"outcomes": outcomes})
    held_out = _held_out(table, pd.DataFrame(columns)[~kept], all_labels[~kept], model, carried)
    return Training(model, float(accuracy), float(labels.value_counts(normalize=True).max()), notes, held_out)


def _training_rows(labels: pd.Series, held_out_share: float) -> pd.Series:
    """The same share is held out of each class, but enough are left for every fold."""
    draws = pd.Series(np.random.default_rng(0).random(len(labels)), index=labels.index).groupby(labels)
    return draws.rank() <= np.maximum(FOLDS, (draws.transform("size") * (1 - held_out_share)).round())


def _held_out(
    table: Table, instances: pd.DataFrame, labels: pd.Series, model: LinearModel, carried: list[str]
) -> pd.DataFrame:
    # A level that training never met counts as blank.
    known = {
        name: instances[name].where(instances[name].isin(levels), "")
        for name, levels in model.categories.items()
    }
    others = {key: table.numbers(key, allow_blank=True) for key in carried}
    ids = (
        table.text("id", allow_blank=True)
        if "id" in table
        else "row " + table.frame.index.to_series().astype(str)
    )
    columns = {"id": ids} | others | dict(instances) | known | {labels.name: labels}
    return pd.DataFrame({name: values[instances.index] for name, values in columns.items()})


def fit_logistic(
    instances: pd.DataFrame, labels: pd.Series, *, usual_as_predicted: bool = False
) -> LinearModel:
    """Fit on standardised values, then write the model in the data's own units, centred on its means.

    `usual_as_predicted` takes the class means over the rows predicted to be in the class. That suits a
    very weak model, whose labelled classes all average near the centre, making every effect exceptional.
    """
    design, categories = design_matrix(instances)
    centres = design.mean()
    design = design.fillna(centres)
    pipeline = _regression().fit(design, labels)
    scaler, regression = pipeline[0], pipeline[1]
    predicted = pipeline.predict(design) if usual_as_predicted else labels.to_numpy()
    members = [predicted == label if label in predicted else labels == label for label in regression.classes_]
    return LinearModel(
        classes=[plain_label(label) for label in regression.classes_],
        features=list(design.columns),
        coefficients=(regression.coef_ / scaler.scale_).tolist(),
        intercepts=regression.intercept_.tolist(),
        class_means=[design[np.asarray(rows)].mean().tolist() for rows in members],
        centres=centres.tolist(),
        spreads=scaler.scale_.tolist(),
        categories=categories,
    )


def _regression() -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


def design_matrix(instances: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    features, categories = {}, {}
    for column, values in instances.items():
        if pd.api.types.is_numeric_dtype(values):
            features[column] = values.to_numpy(dtype=float)
        else:
            categories[column] = sorted(set(values) - {""})
            features |= {f"{column}={level}": indicator(values, level) for level in categories[column]}
    return pd.DataFrame(features), categories


def _labels(table: Table, target: str) -> pd.Series:
    labels = _one_spelling(table.text(target))
    table.require(target, labels != "", "must name a class")
    counts = labels.value_counts()
    if not 2 <= len(counts) <= MAX_TRAINING_CLASSES:
        raise table.source.error(
            f"{table.headers[target]} needs 2 to {MAX_TRAINING_CLASSES} classes, but has {len(counts):,}."
        )
    table.require(target, labels.map(counts) >= FOLDS, f"is a class with fewer than {FOLDS} rows")
    return labels


def _column(table: Table, key: str) -> pd.Series:
    text = table.text(key, allow_blank=True)
    levels = level_key(text)
    filled = levels != ""
    if set(levels[filled]) <= {"yes", "no"}:
        return levels.astype(object)
    # A column that is mostly numbers is one of numbers, and a slip in it is reported by its row.
    if text[filled].str.fullmatch(r"[+\-−]?[.,]?\d[\d.,'’\s]*(?:[eE][+-]?\d+)?%?").mean() > 0.8:
        numbers = table.numbers(key, allow_blank=True)
        table.require(key, ~(numbers.abs() > MAX_MAGNITUDE), "is too large")
        return numbers
    return _one_spelling(text)


def _one_spelling(text: pd.Series) -> pd.Series:
    keys = level_key(text)
    return text.groupby(keys).transform("first").mask(keys == "", "").astype(object)


def _unusable(key: str, values: pd.Series) -> str:
    distinct = set(values.dropna()) - {""}
    if len(distinct) < 2:
        return "it never varies"
    if IDENTIFIER.fullmatch(key):
        return "it looks like an identifier"
    if not pd.api.types.is_numeric_dtype(values) and (
        len(distinct) > MAX_LEVELS or max(map(len, distinct)) > 80
    ):
        return f"it holds long texts or more than {MAX_LEVELS} different ones"
    return ""
