"""Learn how people read machine-learning explanations, and fix the ones that mislead."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explainee.correction import correct
    from explainee.display import bars, heatmap
    from explainee.errors import InputError
    from explainee.gamm import fit
    from explainee.narrative import justify

__version__ = "0.1.0"
__all__ = ["InputError", "bars", "correct", "fit", "heatmap", "justify"]

_HOMES = {
    "InputError": "errors",
    "bars": "display",
    "correct": "correction",
    "fit": "gamm",
    "heatmap": "display",
    "justify": "narrative",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that drawing a heatmap does not import the statistics.
    if name not in _HOMES:
        raise AttributeError(f"module 'explainee' has no attribute {name!r}")
    return getattr(import_module(f"explainee.{_HOMES[name]}"), name)
