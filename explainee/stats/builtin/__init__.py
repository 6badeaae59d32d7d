"""The GAMM in NumPy and SciPy: mgcv's model and tests, in seconds and without R."""

from explainee.stats.builtin.engine import NEAR_EQUAL, STARTS, fit_model
from explainee.stats.builtin.holdout import predict_held_out, predict_with_each

__all__ = ["NEAR_EQUAL", "STARTS", "fit_model", "predict_held_out", "predict_with_each"]
