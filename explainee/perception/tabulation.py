"""A fit's terms as tables, whichever engine estimated them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from explainee.correction.terms import Axis, Term
from explainee.perception.columns import CATEGORICAL, SALIENCY, SENTENCE, WORKER, is_own
from explainee.stats.effects import spread
from explainee.stats.estimate import Estimate
from explainee.stats.frame import ModelFrame
from explainee.stats.frame import Term as ModelTerm

DECIMALS = 4
# Term selection shrinks most interactions to nothing. Terms that together stay below this are left out.
NEGLIGIBLE = 0.002


def rounded(values: Any) -> list[float]:
    return (np.round(np.ravel(values), DECIMALS) + 0.0).tolist()


def tabulate(
    frame: ModelFrame, estimate: Estimate, rows: pd.DataFrame, display: str
) -> tuple[float, list[Term]]:
    """The intercept and terms for the `rows` of one display, averaged over participants and sentences.

    The model is additive, so the mean prediction over every pair of participant and sentence is the
    prediction with their mean intercepts and mean slopes. A study's own covariates are averaged over
    too, because the texts that the model will correct do not have them.
    """
    intercept, slope = float(estimate.coefficients[0]), 0.0
    tables: dict[tuple[str, ...], tuple[list[Axis], np.ndarray]] = {}
    for term in frame.terms:
        if term.condition not in (None, display):
            continue
        fitted = estimate.terms[term.label]
        effects, name = estimate.coefficients[fitted.columns], term.covariates[-1]
        if term.kind == "factor":
            effects = np.append(0, effects)
        if not term.categorical and any(is_own(each, frame.specification) for each in term.covariates):
            left, values = _averaged_over_own(frame, term, fitted.basis @ effects, rows)
            if not left:
                intercept += float(values)
            for covariate, points in left.items():
                # What is left of an interaction joins the other covariate's curve, which came before it.
                (main_axis,), curve = tables[(covariate,)]
                curve += np.interp(main_axis.points, points, values)
        elif not term.categorical:
            axes = zip(term.covariates, frame.axes(term), strict=True)
            tables[term.covariates] = [_axis(rows, *axis) for axis in axes], fitted.basis @ effects
        elif name in CATEGORICAL:
            tables[term.covariates] = [_axis(rows, name, levels=frame.levels(name))], effects
        elif len(term.covariates) == 2:
            slope += effects.mean()
        elif name in (WORKER, SENTENCE):
            intercept += effects.mean()
        else:
            # The display itself, the order of displays, and a study's own categories.
            intercept += effects[rows[name].cat.codes].mean()
    (saliency,), curve = tables.pop((SALIENCY,))
    terms = [Term(axes=[saliency], values=rounded(curve + slope * np.array(saliency.points)))]
    sizes = np.array([np.abs(values).max() for _, values in tables.values()])
    terms += [
        Term(axes=axes, values=rounded(values))
        for (axes, values), size in zip(tables.values(), sizes, strict=True)
        if sizes[sizes <= size].sum() >= NEGLIGIBLE
    ]
    return float(intercept), terms


def _averaged_over_own(
    frame: ModelFrame, term: ModelTerm, values: np.ndarray, rows: pd.DataFrame
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The points of the covariate that is left, if any, and the term's mean value at each."""
    axes = dict(zip(term.covariates, frame.axes(term), strict=True))
    values = values.reshape([len(points) for points in axes.values()])
    for dimension, covariate in reversed(list(enumerate(term.covariates))):
        if is_own(covariate, frame.specification):
            values = np.tensordot(values, spread(rows[covariate], axes.pop(covariate)), (dimension, 0))
    return axes, values


def _axis(rows: pd.DataFrame, covariate: str, points: Any = (), levels: Sequence[str] = ()) -> Axis:
    size = len(points) or len(levels)
    axis = Axis(covariate=covariate, points=list(points), levels=list(levels), shares=[0] * size)
    row, towards = axis.locate(rows[covariate])
    # A value between two points counts towards both, so that averaging and interpolating agree.
    counts = np.bincount(row, 1 - towards, size + 2) + np.bincount(row + 1, towards, size + 2)
    return axis.model_copy(update={"shares": (counts[:size] / len(rows)).round(7).tolist()})
