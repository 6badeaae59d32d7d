"""From a fitted GAMM to a perception model."""

from typing import Any

import numpy as np
import pandas as pd

from explainee import __version__
from explainee.correction.model import PerceptionModel, References
from explainee.errors import InputError
from explainee.perception.columns import DISPLAY, HEATMAP
from explainee.perception.results import Results
from explainee.perception.tabulation import DECIMALS, rounded, tabulate

PAPER_CANDIDATES = 10_001
REFERENCE_SALIENCIES = np.linspace(0, 1, 201)

_SPREADS = {
    "worker_intercept": "s(worker_id)",
    "worker_slope": "s(saliency,worker_id)",
    "sentence_intercept": "s(sentence_id)",
    "sentence_slope": "s(saliency,sentence_id)",
}


def perception_model(fit: Results, display: str | None = None, *, seed: int = 0) -> PerceptionModel:
    """The model of one display: the heatmap by default. `seed` draws the paper's reference context."""
    ratings, rows = fit.ratings, fit.frame.rows
    displays = fit.frame.conditions or [fit.frame.only_condition or HEATMAP]
    display = display or displays[0]
    if display not in displays:
        raise InputError(f"The ratings have no display {display!r}, only {', '.join(displays)}.")
    if len(displays) > 1:
        rows = rows[rows[DISPLAY] == display]
    intercept, terms = tabulate(fit.frame, fit.estimate, rows, display)
    model = PerceptionModel(
        format="explainee-perception-model",
        version=1,
        language=ratings.language or (ratings.covariate_recipe or "").partition("-")[0] or None,
        recipe=ratings.covariate_recipe,
        display=display,
        simulated=ratings.simulated,
        origin={
            "explainee": __version__,
            "engine": fit.engine,
            "model": fit.frame.model,
            "n_used": len(rows),
            "ratings_sha256": ratings.sha256,
        },
        intercept=intercept,
        cut_points=rounded(fit.estimate.cut_points),
        scale_points=fit.frame.scale_points.tolist(),
        spreads={name: _spread(fit, label) for name, label in _SPREADS.items()},
        references=References(average=[0, 0], paper=[0, 0], paper_context={}),
        longest_sentence=int(lengths.max())
        if (lengths := ratings.table.get("sentence_length")) is not None
        else None,
        terms=terms,
    )
    return model.model_copy(update={"references": _references(model, rows, seed)})


def _spread(fit: Results, label: str) -> float:
    if (term := fit.estimate.terms.get(label)) is None:
        return 0.0
    # Predicted effects are shrunk towards zero. Their posterior variance restores what that took.
    squares = fit.estimate.coefficients[term.columns] ** 2 + np.diag(fit.estimate.covariance)[term.columns]
    return round(float(np.sqrt(squares.mean())), DECIMALS)


def _references(model: PerceptionModel, rows: pd.DataFrame, seed: int) -> References:
    training = {name: rows[name].to_numpy() for name in model.covariates}
    # Only the terms with saliency change along the curve; the others add their mean once.
    varying = [term for term in model.terms if "saliency" in term.covariates]
    level = model.intercept + sum(term.at(training).mean() for term in model.terms if term not in varying)
    average = level + model.model_copy(update={"intercept": 0, "terms": varying}).predict(
        {"saliency": REFERENCE_SALIENCIES}
    )
    context = _median_context(model, training, seed)
    in_context = {name: [value] * len(REFERENCE_SALIENCIES) for name, value in context.items()}
    paper = model.predict(in_context | {"saliency": REFERENCE_SALIENCIES})
    return References(average=rounded(average), paper=rounded(paper), paper_context=context)


def _median_context(model: PerceptionModel, training: dict[str, np.ndarray], seed: int) -> dict[str, Any]:
    """Of contexts drawn uniformly from the observed ranges, the median one at a saliency of 0.5."""
    rng = np.random.default_rng(seed)
    candidates = {
        name: rng.choice(np.unique(values.astype(str)), PAPER_CANDIDATES)
        if values.dtype == object
        else rng.uniform(values.min(), values.max(), PAPER_CANDIDATES)
        for name, values in training.items()
        if name != "saliency"
    }
    predictions = model.predict(candidates | {"saliency": np.full(PAPER_CANDIDATES, 0.5)})
    median = np.argsort(predictions, kind="stable")[PAPER_CANDIDATES // 2]
    return {name: values[median].item() for name, values in candidates.items()}
