"""Predictions justified in words, after Biran and McKeown (2017)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explainee.narrative.classifiers.export import export_model
    from explainee.narrative.justifying import justify

__all__ = ["export_model", "justify"]

_HOMES = {"export_model": "classifiers.export", "justify": "justifying"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a participant's page draws the graphic without pandas or scikit-learn.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
