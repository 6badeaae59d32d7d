"""Learn how people read machine-learning explanations, and fix the ones that mislead."""

from importlib import import_module

__version__ = "0.2.0"

# Type checkers and editors read these names from __init__.pyi.
_HOMES = {
    "InputError": "errors",
    "bars": "display",
    "connect": "client",
    "correct": "correction",
    "fit": "fitting",
    "heatmap": "display",
    "justify": "narrative",
    "make_items": "items.making",
    "words": "pieces",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    # Loaded on first use, so that drawing a heatmap does not import the statistics.
    if name not in _HOMES:
        raise AttributeError(f"module 'explainee' has no attribute {name!r}")
    return getattr(import_module(f"explainee.{_HOMES[name]}"), name)
