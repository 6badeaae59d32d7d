"""How close the built-in engine must come to mgcv."""

from dataclasses import dataclass

import numpy as np

from explainee.gamm.stability import assess_stability

CUT_POINT_LIMIT, PREDICTOR_LIMIT = 0.05, 0.12
BORDERLINE = (0.02, 0.10)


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


def agreement(specification, ours, cut_points, predictor, p_values):
    """The last three are mgcv's. Which verdicts are stable is decided without looking at them."""
    verdicts = assess_stability(specification, ours).verdicts
    labels = [term.label for term in specification.terms if term.kind != "interaction"]
    pairs = {
        label: (ours.terms[label].p_value, p_values[label]) for label in labels if verdicts[label].stable
    }
    low, high = BORDERLINE
    compared = [label for label, pair in pairs.items() if not any(low <= p <= high for p in pair)]
    return Agreement(
        cut_points=float(np.abs(ours.cut_points - cut_points).max()),
        predictor=float(np.sqrt(np.mean((ours.linear_predictor - predictor) ** 2))),
        compared=compared,
        differing=[label for label in compared if min(pairs[label]) < 0.05 <= max(pairs[label])],
        fragile=[label for label in labels if label not in pairs],
    )


def agreement_of_estimates(specification, ours, theirs):
    p_values = {label: term.p_value for label, term in theirs.terms.items()}
    return agreement(specification, ours, theirs.cut_points, theirs.linear_predictor, p_values)
