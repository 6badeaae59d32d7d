"""The ordinal GAMM in NumPy and SciPy: mgcv's model and tests, in seconds and without R."""

from explainee.stats.builtin.engine import NEAR_EQUAL, STARTS, fit_model
from explainee.stats.builtin.holdout import predict_held_out

__all__ = ["NEAR_EQUAL", "STARTS", "fit_model", "predict_held_out"]
