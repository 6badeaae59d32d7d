"""The ordinal GAMM of saliency perception: from a ratings table to a report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explainee.gamm.fitting import fit
    from explainee.gamm.result import Fit

__all__ = ["Fit", "fit"]

_HOMES = {"Fit": "result", "fit": "fitting"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that simulated readers and the R process import no plotting or pandas.
    if name not in _HOMES:
        raise AttributeError(f"module 'explainee.gamm' has no attribute {name!r}")
    return getattr(import_module(f"explainee.gamm.{_HOMES[name]}"), name)
