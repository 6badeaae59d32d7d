"""How well the items of a scale agree. Every table has a column for each item, after reverse keying."""

import math

import pandas as pd
from scipy.special import fdtri

MIN_RESPONDENTS = 5
"""With fewer complete sets of answers, nothing is said about a scale's reliability."""


def cronbach_alpha(items: pd.DataFrame) -> float:
    """Over those who answered every item."""
    complete = items.dropna()
    count = len(items.columns)
    if count < 2 or len(complete) < MIN_RESPONDENTS:
        return math.nan
    total_variance = complete.sum(axis=1).var()
    if total_variance == 0:
        return math.nan
    return float(count / (count - 1) * (1 - complete.var().sum() / total_variance))


def alpha_interval(items: pd.DataFrame) -> tuple[float, float]:
    """Feldt's 95% interval: (1 - true alpha) / (1 - observed alpha) has an F distribution."""
    alpha = cronbach_alpha(items)
    if math.isnan(alpha):
        return math.nan, math.nan
    freedom = len(items.dropna()) - 1
    low, high = 1 - (1 - alpha) * fdtri(freedom, freedom * (len(items.columns) - 1), [0.975, 0.025])
    return float(low), float(high)


def opposed_items(items: pd.DataFrame) -> dict[str, float]:
    """The items that correlate negatively with the sum of the others, each with that correlation."""
    remaining = items.dropna()
    opposed: dict[str, float] = {}
    while len(remaining) >= MIN_RESPONDENTS and len(remaining.columns) > 1:
        total = remaining.sum(axis=1)
        correlations = {name: _correlation(item, total - item) for name, item in remaining.items()}
        worst = min(reversed(correlations), key=correlations.__getitem__)
        if correlations[worst] >= 0:
            break
        opposed[worst] = correlations[worst]
        # One item that is keyed wrongly would make the sound ones look opposed too.
        remaining = remaining.drop(columns=worst)
    return opposed


def _correlation(first: pd.Series, second: pd.Series) -> float:
    """Rounded, so that the two items of a short scale tie exactly. 0 if either is constant."""
    return round(float(first.corr(second)), 12) if first.nunique() > 1 and second.nunique() > 1 else 0.0
