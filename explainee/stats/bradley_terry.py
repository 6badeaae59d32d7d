"""Bradley–Terry strengths from choices between two, with intervals clustered by participant and item."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit

from explainee.stats.ratios import MIN_CLUSTERS, Clusters

MAX_STEPS = 200
LONGEST_STEP = 1.0
TOLERANCE = 1e-11


def strength_table(sides: np.ndarray, left_won: np.ndarray, clusters: Clusters) -> pd.DataFrame:
    """Each competitor's log-odds of beating an average one, with its 95% interval and number of choices.

    `sides` has a row for each choice and a column for each competitor: 1 on the left, -1 on the right.
    """
    strengths, information = _fit(sides, left_won)
    count = len(strengths)
    centring = np.eye(count) - 1 / count
    sensitivity = np.linalg.solve(information, centring)
    residuals = left_won - expit(sides @ strengths)
    influences = (sides * residuals[:, None]) @ sensitivity
    unclustered = np.diag(centring @ sensitivity)
    every_choice = np.ones(len(sides), dtype=bool)
    rows = []
    for index, strength in enumerate(centring @ strengths):
        shown = sides[:, index] != 0
        fewest = clusters.fewest(shown)
        margin = math.nan
        if fewest >= MIN_CLUSTERS:
            # One that always wins has almost no residuals, and so a clustered variance that is far too small.
            variance = max(clusters.variance(influences[:, index], every_choice), unclustered[index])
            margin = stdtrit(fewest - 1, 0.975) * math.sqrt(variance)
        rows.append((strength, strength - margin, strength + margin, shown.sum()))
    return pd.DataFrame(rows, columns=["strength", "low", "high", "n"])


def _fit(sides: np.ndarray, left_won: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The strengths and their information matrix, by Newton's method."""
    count = sides.shape[1]
    # Each competitor also draws once with an imaginary one of strength 0, which keeps all strengths finite.
    design = np.vstack([sides, np.eye(count)])
    wins = np.concatenate([left_won, np.full(count, 0.5)])
    strengths = np.zeros(count)
    for _ in range(MAX_STEPS):
        expected = expit(design @ strengths)
        information = (design.T * expected * (1 - expected)) @ design
        step = np.linalg.solve(information, design.T @ (wins - expected))
        length = np.abs(step).max()
        if length < TOLERANCE:
            break
        strengths += step * min(1, LONGEST_STEP / length)
    return strengths, information
