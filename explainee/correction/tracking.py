"""How well real readers are expected to rank a text's words, with the original and the corrected colours."""

from collections.abc import Sequence

import numpy as np

from explainee.correction.readers import COLOUR, Belief


def expected_gain(reader: Belief, noise: float, rows: np.ndarray, corrected: Sequence[float]) -> float:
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


def _expected_ranks(reader: Belief, noise: float, rows: np.ndarray) -> np.ndarray:
    """How many words each one is rated above, less those that it is rated below."""
    means, shared = rows @ reader.mean, rows @ reader.covariance @ rows.T
    variances = np.diag(shared)[:, None] + np.diag(shared) - 2 * shared + 2 * noise
    gaps = (means[:, None] - means) / np.sqrt(variances)
    # This is 2Φ − 1 to within 0.001, and spares the import of SciPy.
    return np.tanh(0.79788 * gaps * (1 + 0.044715 * gaps**2)).sum(axis=1)
