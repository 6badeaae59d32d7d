"""A classifier from a table, with what its researcher should know about the columns."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from explainee.files import Table, column_key
from explainee.narrative.classifiers import fitting
from explainee.narrative.classifiers.columns import Column, Use, may_hold_ids, one_spelling, read_column
from explainee.narrative.classifiers.model_file import ModelFile, design_matrix
from explainee.narrative.profiles import EPOCH
from explainee.wording import counted

FOLDS = 5
MAX_TRAINING_CLASSES = 20
MAX_TRAINING_COLUMNS = 500
MAX_TRAINING_CELLS = 20_000_000
GIVEAWAY_ACCURACY = 0.95
"""A column that alone tells the classes apart this well, on average over the classes, gets a warning."""
GIVEAWAY_ROWS_PER_CLASS = 500

METHODS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "linear": (fitting.regression, fitting.fit_logistic),
    "trees": (fitting.boosting, fitting.fit_trees),
}


@dataclass(frozen=True)
class Training:
    model: ModelFile
    accuracy: float
    """Cross-validated."""
    base_rate: float
    """The accuracy of always naming the commonest class."""
    columns: list[Column]
    notes: list[str]
    held_out: pd.DataFrame
    """The rows that were kept from training, as a table to justify."""


def train(
    table: Table,
    target: str,
    ignored: Sequence[str] = (),
    held_out_share: float = 0,
    return_column: str = "",
    *,
    method: str = "linear",
    uses: Mapping[str, Use] | None = None,
) -> Training:
    """Predict the `target` column from the others. `uses` says what to take a column for, by its name."""
    # What acting returned is known only afterwards, so it is carried along but is no feature.
    target, carried = column_key(target), [column_key(return_column)] if return_column else []
    chosen: dict[str, Use] = dict.fromkeys(map(column_key, ignored), "left out")
    chosen |= {column_key(name): use for name, use in (uses or {}).items()}
    _check_table(table, [target, *sorted([*chosen, *carried])])
    labels = _labels(table, target)
    unlabelled = table.frame.index.difference(labels.index)
    table = replace(table, frame=table.frame.loc[labels.index])
    kept = _training_rows(labels, held_out_share)
    keys = [key for key in table.headers if key != target and key not in carried]
    columns = [read_column(table, key, chosen.get(key), kept) for key in keys]
    notes = [
        f"The column {column.header} was left out: {column.reason}."
        for key, column in zip(keys, columns, strict=True)
        if column.reason and chosen.get(key) not in ("id", "left out")
    ]
    if len(unlabelled):
        notes.append(
            f"Training left out {counted(len(unlabelled), 'row')} in which {table.headers[target]} is blank, "
            f"starting with row {unlabelled[0]}."
        )
    features = {column.header[:100]: column for column in columns if column.values is not None}
    if not features:
        raise table.source.error(
            f"no column is left to predict {table.headers[target]} from. {' '.join(notes)[:300]}".strip()
        )
    instances = pd.DataFrame({name: column.values for name, column in features.items()})
    # The levels of all rows, so that a held-out row keeps a level that training never met.
    design, categories = design_matrix(instances)
    estimator, fit = METHODS[method]
    declared = {name: column.profile for name, column in features.items() if column.profile}
    model = fit(instances[kept], labels[kept], categories, declared)
    id_column = _id_column(table, columns)
    model = model.model_copy(update={"target": table.headers[target][:200], "id_column": id_column})
    return Training(
        model,
        _accuracy(estimator(), design[kept.to_numpy()], labels[kept]),
        float(labels[kept].value_counts(normalize=True).max()),
        columns,
        notes + _warnings(features, labels),
        _held_out(table, instances, labels, model, carried)[~kept],
    )


def _check_table(table: Table, needed: list[str]) -> None:
    if lacking := [name for name in needed if name not in table]:
        raise table.source.error(
            f"no column named {lacking[0]}. The header has: {', '.join(table.headers.values())[:300]}."
        )
    if len(table.headers) > MAX_TRAINING_COLUMNS or table.frame.size > MAX_TRAINING_CELLS:
        raise table.source.error(
            f"more than the limit of {MAX_TRAINING_COLUMNS} columns or {MAX_TRAINING_CELLS:,} cells."
        )


def _labels(table: Table, target: str) -> pd.Series:
    """Return the class of each row that has one."""
    labels = one_spelling(table.labels(target, allow_blank=True))
    counts = labels[labels != ""].value_counts()
    if not 2 <= len(counts) <= MAX_TRAINING_CLASSES:
        raise table.source.error(
            f"{table.headers[target]} needs 2 to {MAX_TRAINING_CLASSES} classes, but has {len(counts):,}."
        )
    table.require(target, ~(labels.map(counts) < FOLDS), f"is a class with fewer than {FOLDS} rows")
    return labels[labels != ""]


def _training_rows(labels: pd.Series, held_out_share: float) -> pd.Series:
    """The same share is held out of each class, but enough are left for every fold."""
    draws = pd.Series(np.random.default_rng(0).random(len(labels)), index=labels.index).groupby(labels)
    return draws.rank() <= np.maximum(FOLDS, (draws.transform("size") * (1 - held_out_share)).round())


def _id_column(table: Table, columns: list[Column]) -> str | None:
    """The first column of ids that tells every row apart."""
    ids = (column.header for column in columns if column.use == "id" and len(column.header) <= 200)
    return next(
        (header for header in ids if table.text(column_key(header), allow_blank=True).is_unique), None
    )


def _accuracy(estimator: object, design: pd.DataFrame, labels: pd.Series, scoring: str = "accuracy") -> float:
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    with warnings.catch_warnings():
        # LightGBM names an array's columns itself, and scikit-learn then misses the names.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return float(cross_val_score(estimator, design.to_numpy(), labels, cv=folds, scoring=scoring).mean())


def _warnings(features: dict[str, Column], labels: pd.Series) -> list[str]:
    sample = labels.sample(frac=1, random_state=0).groupby(labels).head(GIVEAWAY_ROWS_PER_CLASS)
    found = []
    for name, column in features.items():
        assert column.values is not None
        # Ranks, since the tree computes in single precision.
        alone = design_matrix(column.values[sample.index].to_frame(name))[0].rank(method="dense")
        tree = DecisionTreeClassifier(
            max_leaf_nodes=4 * labels.nunique(), class_weight="balanced", random_state=0
        )
        accuracy = _accuracy(tree, alone, sample, "balanced_accuracy") if alone.size else 0
        if accuracy >= GIVEAWAY_ACCURACY:
            found.append(
                f"The column {column.header} may give the outcome away: alone, it predicts {accuracy:.0%} "
                "of each class. Leave it out if it is known only after the outcome."
            )
        if column.use == "number" and may_hold_ids(column.values):
            found.append(f"The column {column.header} is used as a number, but may be an identifier.")
    return found


def _held_out(
    table: Table, instances: pd.DataFrame, labels: pd.Series, model: ModelFile, carried: list[str]
) -> pd.DataFrame:
    """All rows in one clean spelling, since a part of a file may not show which mark is its decimal one."""
    if model.id_column:
        ids = {model.id_column: table.text(column_key(model.id_column), allow_blank=True)}
    else:
        ids = {"id": "row " + table.frame.index.to_series().astype(str)}
    returns = {key: table.amounts(key, allow_blank=True)[0] for key in carried}
    dates = {
        name: (EPOCH + pd.to_timedelta(instances[name], unit="D")).dt.strftime("%Y-%m-%d")
        for name, profile in model.column_profiles.items()
        if profile.kind == "date"
    }
    return pd.DataFrame(ids | returns | dict(instances) | dates | {labels.name: labels})
