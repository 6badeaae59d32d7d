"""The tables of terms and of coefficients."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from explainee.gamm.estimate import Estimate
from explainee.gamm.specification import Specification

ALPHA = 0.05


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def term_table(specification: Specification, estimate: Estimate) -> pd.DataFrame:
    """The statistic is F, as mgcv prints it. Holm's adjustment takes all the terms as one family."""
    terms = {term.label: estimate.terms[term.label] for term in specification.terms}
    table = pd.DataFrame(
        [
            (label, term.edf, term.statistic / (term.reference_df or 1), term.p_value)
            for label, term in terms.items()
        ],
        columns=["term", "edf", "statistic", "p_value"],
    )
    return table.assign(p_holm=holm(table["p_value"].to_numpy()))


def coefficient_table(specification: Specification, estimate: Estimate) -> pd.DataFrame:
    """The parametric coefficients, named as R names them. A level's is relative to its factor's first."""
    names, positions = ["(Intercept)"], [0]
    for term in specification.terms:
        if term.parametric:
            levels = specification.levels(term.label)[1:] if term.categorical else [""]
            names += [term.label + level for level in levels]
            positions += range(specification.size)[estimate.terms[term.label].columns]
    values, errors = estimate.coefficients[positions], np.sqrt(np.diag(estimate.covariance)[positions])
    # mgcv gives a level that only repeats others neither an estimate nor an error.
    statistics = values / np.where(errors > 0, errors, np.nan)
    freedom = len(specification.rows) - 1 - sum(term.edf for term in estimate.terms.values())
    margins = stdtrit(freedom, 1 - ALPHA / 2) * errors
    return pd.DataFrame(
        {
            "term": names,
            "estimate": values,
            "std_error": errors,
            "statistic": statistics,
            "p_value": 2 * stdtr(freedom, -np.abs(statistics)),
            "lower": values - margins,
            "upper": values + margins,
        }
    )


def p_text(p_value: float) -> str:
    if np.isnan(p_value):
        return "–"
    return "< 0.0001" if p_value < 0.0001 else f"{p_value:.4f}"
