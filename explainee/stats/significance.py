"""When a result counts as significant."""

import numpy as np

ALPHA = 0.05


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjustment over the tests that could be made. The others stay NaN."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
