"""The two kinds of classifier that can be trained from a table."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from explainee.narrative.classifiers.linear import LinearModel
from explainee.narrative.classifiers.model_file import design_matrix
from explainee.narrative.classifiers.trees import TreeModel, tree_from_lightgbm
from explainee.narrative.evidence import plain_label
from explainee.narrative.profiles import Profile


def regression() -> Pipeline:
    blanks_as_average = SimpleImputer(keep_empty_features=True)
    return make_pipeline(blanks_as_average, StandardScaler(), LogisticRegression(max_iter=1000))


def boosting() -> Any:
    from lightgbm import LGBMClassifier

    # Small, slow-learning trees: a study's table has hundreds of rows more often than millions.
    return LGBMClassifier(
        n_estimators=100, learning_rate=0.05, num_leaves=8, min_child_samples=10, n_jobs=1, verbose=-1
    )


def fit_logistic(
    instances: pd.DataFrame,
    labels: pd.Series,
    categories: dict[str, list[str]] | None = None,
    declared: dict[str, Profile] | None = None,
    *,
    usual_as_predicted: bool = False,
) -> LinearModel:
    """Fit on standardised values, then write the model in the data's own units, centred on its means.

    `usual_as_predicted` takes the class means over the rows predicted to be in the class. That suits a
    very weak model, whose labelled classes all average near the centre, making every effect exceptional.
    It moves only the roles: what a text calls typical of an outcome is always so of the labelled class.
    """
    design, categories = design_matrix(instances, categories)
    centres = design.mean()
    design = design.fillna(centres)
    pipeline = regression().fit(design, labels)
    scaler, last = pipeline[1], pipeline[2]
    predicted = pipeline.predict(design) if usual_as_predicted else labels.to_numpy()
    members = [predicted == label if label in predicted else labels == label for label in last.classes_]
    model = LinearModel(
        classes=[plain_label(label) for label in last.classes_],
        features=list(design.columns),
        coefficients=(last.coef_ / scaler.scale_).tolist(),
        intercepts=last.intercept_.tolist(),
        class_means=[design[np.asarray(rows)].mean().tolist() for rows in members],
        centres=centres.tolist(),
        spreads=scaler.scale_.tolist(),
        categories=categories,
    )
    return model.profiled(instances, labels.to_numpy(), declared)


def fit_trees(
    instances: pd.DataFrame,
    labels: pd.Series,
    categories: dict[str, list[str]] | None = None,
    declared: dict[str, Profile] | None = None,
) -> TreeModel:
    design, categories = design_matrix(instances, categories)
    fitted = boosting().fit(design.to_numpy(), labels)
    dumped = fitted.booster_.dump_model()["tree_info"]
    model = TreeModel(
        classes=[plain_label(label) for label in fitted.classes_],
        features=list(design.columns),
        categories=categories,
        trees=[tree_from_lightgbm(tree["tree_structure"], len(design)) for tree in dumped],
        importances=np.zeros((len(fitted.classes_), instances.shape[1])).tolist(),
    )
    own_class = labels.to_numpy()
    effects = model.own_effects(instances, own_class)
    importances = [effects[own_class == label].mean(axis=0).tolist() for label in model.classes]
    return model.model_copy(update={"importances": importances}).profiled(instances, own_class, declared)
