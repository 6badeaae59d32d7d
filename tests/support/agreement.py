"""How close the built-in engine must come to mgcv."""

from dataclasses import dataclass

import numpy as np

from explainee.perception.columns import BARS, HEATMAP
from explainee.perception.settings import specify
from explainee.stats.stability import assess_stability
from tests.support.simulated_study import textbook_ratings

CUT_POINT_LIMIT, PREDICTOR_LIMIT = 0.05, 0.12
BORDERLINE = (0.02, 0.10)

# mgcv is slow, so the larger models do without these.
LEFT_OUT = ["lemma_polarity", "word_position", "relative_word_frequency", "normalized_saliency_rank"]
SIMULATIONS = {
    "main": lambda seed: specify(textbook_ratings(20, 50, seed=seed)),
    "pilot": lambda seed: specify(textbook_ratings(5, 30, seed=seed)),
    "interactions": lambda seed: specify(
        textbook_ratings(25, 40, seed=seed).drop(columns=LEFT_OUT), "interactions"
    ),
    "per-display": lambda seed: specify(
        textbook_ratings(24, 40, displays=(HEATMAP, BARS), seed=seed).drop(columns=LEFT_OUT)
    ),
}


@dataclass
class Agreement:
    cut_points: float
    predictor: float
    compared: list[str]
    differing: list[str]
    fragile: list[str]

    @property
    def holds(self):
        return self.cut_points <= CUT_POINT_LIMIT and self.predictor <= PREDICTOR_LIMIT and not self.differing


def agreement(frame, ours, theirs):
    """`theirs` is mgcv's estimate. Which verdicts are stable is decided without looking at it."""
    verdicts = assess_stability(frame, ours).verdicts
    labels = [term.label for term in frame.terms if len(term.covariates) == 1]
    pairs = {
        label: (ours.terms[label].p_value, theirs.terms[label].p_value)
        for label in labels
        if verdicts[label].stable
    }
    low, high = BORDERLINE
    compared = [label for label, pair in pairs.items() if not any(low <= p <= high for p in pair)]
    return Agreement(
        cut_points=float(np.abs(ours.cut_points - theirs.cut_points).max()),
        predictor=float(np.sqrt(np.mean((ours.linear_predictor - theirs.linear_predictor) ** 2))),
        compared=compared,
        differing=[label for label in compared if min(pairs[label]) < 0.05 <= max(pairs[label])],
        fragile=[label for label in labels if label not in pairs],
    )
