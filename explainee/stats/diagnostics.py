"""How well the model describes the ratings it was fitted on, and signs that it may mislead."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from explainee.stats.estimate import Estimate
from explainee.stats.frame import ModelFrame
from explainee.stats.scale import cumulative, expected_rating

CALIBRATION_BINS = 12
FEW_PARTICIPANTS = 10
FULL_BASIS_SHARE = 0.9
HIGH_CORRELATION = 0.9
WIDEST_CATEGORY = 8.0


@dataclass(frozen=True, eq=False)
class Diagnostics:
    shares: pd.DataFrame
    """Observed and predicted share of each point of the scale. Empty for a continuous outcome."""
    calibration: pd.DataFrame
    """Predicted and observed mean rating, in equally large groups of rising prediction."""
    residuals: np.ndarray
    """Randomized quantile residuals (Dunn and Smyth): standard normal if the model is right."""
    correlations: np.ndarray
    """Between the signal and the rating, for each participant."""
    exact: float
    within_one: float
    """Both are NaN for a continuous outcome."""
    mean_error: float


def diagnose(frame: ModelFrame, estimate: Estimate, seed: int) -> Diagnostics:
    ratings = frame.ratings
    expected = expected_rating(estimate.linear_predictor, estimate.cut_points, frame.scale_points)
    if estimate.residual_sd is None:
        shares, residuals, misses = _by_category(frame, estimate, seed)
        exact = float(np.mean(misses == 0))
        within_one = float(np.mean(misses <= 1))
    else:
        shares = pd.DataFrame(columns=["observed", "predicted"], dtype=float)
        residuals = (ratings - expected) / estimate.residual_sd
        exact = within_one = np.nan
    groups = expected.argsort().argsort() * CALIBRATION_BINS // len(ratings)
    signal = frame.rows.get(frame.specification.signal, np.nan)
    readers = pd.DataFrame({"signal": signal, "rating": ratings}).groupby(frame.participants)
    return Diagnostics(
        shares=shares,
        calibration=pd.DataFrame({"predicted": expected, "observed": ratings}).groupby(groups).mean(),
        residuals=residuals,
        # Somebody who always gives one rating has no correlation, and ignores the signal all the same.
        correlations=readers.corr().xs("signal", level=1)["rating"].fillna(0).to_numpy(),
        exact=exact,
        within_one=within_one,
        mean_error=float(np.mean(np.abs(expected - ratings))),
    )


def _by_category(
    frame: ModelFrame, estimate: Estimate, seed: int
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The shares, the residuals, and how far each rating lies from the likeliest one."""
    given, scale = frame.categories, frame.scale_points
    edges = cumulative(estimate.linear_predictor, estimate.cut_points)
    chances = np.diff(edges)
    row = np.arange(len(given))
    quantiles = edges[row, given] + chances[row, given] * np.random.default_rng(seed).random(len(given))
    shares = {"observed": np.bincount(given) / len(given), "predicted": chances.mean(axis=0)}
    misses = np.abs(scale[chances.argmax(axis=1)] - frame.ratings)
    return pd.DataFrame(shares, scale), ndtri(quantiles.clip(1e-9, 1 - 1e-9)), misses


def cautions(frame: ModelFrame, estimate: Estimate) -> list[str]:
    label = frame.specification.label
    notes = []
    if not estimate.converged:
        notes.append("The fit did not converge. Treat every figure as rough, and collect more ratings.")
    if np.diff(estimate.cut_points).max(initial=0) > WIDEST_CATEGORY:
        notes.append(
            "The model predicts some ratings almost without error, which makes its estimates extreme and "
            "its p-values unreliable. More ratings usually cure that."
        )
    people = frame.participants.max() + 1
    # A researcher's own table need not say who answered.
    knows_people = frame.specification.signal or frame.specification.participant.column in frame.rows
    if knows_people and people < FEW_PARTICIPANTS:
        who = "one participant" if people == 1 else f"{people} participants"
        notes.append(f"This is a pilot of {who}: what it finds may not hold for other readers.")
    for term in frame.terms:
        if term.kind == "smooth" and estimate.terms[term.label].edf > FULL_BASIS_SHARE * (term.k - 1) > 4:
            notes.append(f"{term.label} uses nearly all of its basis, so the true curve may bend more.")
    correlations = frame.rows.drop(columns=frame.specification.outcome.column).select_dtypes(float).corr()
    for first, second in combinations(correlations, 2):
        if abs(correlation := correlations.at[first, second]) > HIGH_CORRELATION:
            notes.append(
                f"The {label(first)} and the {label(second)} go closely together "
                f"(r = {correlation:.2f}), so an effect of one may be credited to the other."
            )
    return notes
