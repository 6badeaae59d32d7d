"""How well real readers are expected to rank a text's words, and which corrections help them to."""

from collections.abc import Sequence

import numpy as np

from explainee.correction.readers import COLOUR, Belief

LEAST_GAIN = 0.001
"""A smaller expected gain is not worth a change of colour."""
ONE_SHADE = 1 / 255
# The correlation is nearly linear in small changes of colour, so the choice settles at once.
MOST_ROUNDS = 3


def expected_gain(
    reader: Belief, noise: float, rows: np.ndarray, corrected: Sequence[float] | np.ndarray
) -> float:
    """In Spearman's correlation of their ratings with the original scores, which `rows` holds."""
    scores = rows[:, COLOUR]
    ranks = np.sign(scores[:, None] - scores).sum(axis=1)
    if not ranks.any():
        return 0.0
    recoloured = rows.copy()
    recoloured[:, COLOUR] = np.subtract(corrected, 0.5)
    change = _expected_ranks(reader, noise, recoloured) - _expected_ranks(reader, noise, rows)
    # The squares of ranks without ties add up to this, and the correlation is linear in the ranks.
    squares = len(scores) * (len(scores) ** 2 - 1) / 3
    return float(ranks @ change / np.sqrt(ranks @ ranks * squares))


def helpful_colours(
    reader: Belief, noise: float, rows: np.ndarray, scores: np.ndarray, corrected: np.ndarray
) -> np.ndarray:
    """Give each word its corrected colour where that raises the expected tracking, and else its own.

    The strongest word stays the strongest. If too little is gained, all words keep their scores.
    """
    order = np.sign(scores[:, None] - scores)
    rank_gaps = order.sum(axis=1)[:, None] - order.sum(axis=1)
    best, best_gain = scores, LEAST_GAIN
    recoloured = rows.copy()
    for _ in range(MOST_ROUNDS):
        recoloured[:, COLOUR] = best - 0.5
        gaps, deviations = _standardised_gaps(reader, noise, recoloured)
        # A stronger colour helps a word that is too seldom rated above weaker words, and the reverse.
        slopes = reader.mean[COLOUR] * (rank_gaps * np.exp(-(gaps**2) / 2) / deviations).sum(axis=1)
        chosen = _keep_strongest(scores, np.where(slopes * (corrected - scores) > 0, corrected, scores))
        if np.array_equal(chosen, best) or (gain := expected_gain(reader, noise, rows, chosen)) <= best_gain:
            break
        best, best_gain = chosen, gain
    return best


def _keep_strongest(scores: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Hold the other words a shade below the strongest. Words that share the top score share a colour."""
    is_top = scores == scores.max()
    top = max(scores.max(), colours[is_top].min())
    return np.where(is_top, top, np.minimum(colours, np.maximum(scores, top - ONE_SHADE)))


def _standardised_gaps(reader: Belief, noise: float, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the expected difference between each two words' ratings over its SD, and that SD."""
    means, shared = rows @ reader.mean, rows @ reader.covariance @ rows.T
    deviations = np.sqrt(np.diag(shared)[:, None] + np.diag(shared) - 2 * shared + 2 * noise)
    return (means[:, None] - means) / deviations, deviations


def _expected_ranks(reader: Belief, noise: float, rows: np.ndarray) -> np.ndarray:
    """How many words each one is rated above, less those that it is rated below."""
    gaps, _ = _standardised_gaps(reader, noise, rows)
    # This is 2Φ − 1 to within 0.001, and spares the import of SciPy.
    return np.tanh(0.79788 * gaps * (1 + 0.044715 * gaps**2)).sum(axis=1)
