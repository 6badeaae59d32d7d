"""The tables of terms and of coefficients."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from explainee.stats.estimate import Estimate
from explainee.stats.frame import ModelFrame
from explainee.stats.regression import ALPHA, holm


def term_table(frame: ModelFrame, estimate: Estimate) -> pd.DataFrame:
    """The statistic is F, as mgcv prints it. Holm's adjustment takes all the terms as one family."""
    terms = {term.label: estimate.terms[term.label] for term in frame.terms}
    table = pd.DataFrame(
        [
            (label, term.edf, term.statistic / (term.reference_df or 1), term.p_value)
            for label, term in terms.items()
        ],
        columns=["term", "edf", "statistic", "p_value"],
    )
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))


def coefficient_table(frame: ModelFrame, estimate: Estimate) -> pd.DataFrame:
    """The parametric coefficients, named as R names them. A level's is relative to its factor's first."""
    names, positions = ["(Intercept)"], [0]
    for term in frame.terms:
        if term.parametric:
            levels = frame.levels(term.label)[1:] if term.categorical else [""]
            names += [term.label + level for level in levels]
            positions += range(frame.size)[estimate.terms[term.label].columns]
    values, errors = estimate.coefficients[positions], np.sqrt(np.diag(estimate.covariance)[positions])
    # mgcv gives a level that only repeats others neither an estimate nor an error.
    statistics = values / np.where(errors > 0, errors, np.nan)
    freedom = len(frame.rows) - 1 - sum(term.edf for term in estimate.terms.values())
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
