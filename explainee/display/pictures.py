"""Heatmap, bars and bias map, from checked input."""

import math
from collections.abc import Sequence
from os import PathLike

from explainee.display.markup import Kind, Markup, showable
from explainee.display.saving import save_pictures
from explainee.errors import InputError


class Picture(Markup):
    def save(self, path: str | PathLike[str]) -> None:
        """Write an .html, .svg or .png file."""
        save_pictures([("", self)], path)


def heatmap(tokens: Sequence[str], scores: Sequence[float], *, target: int | None = None) -> Picture:
    """Each token on red whose saturation is its score. `target` is the index of a token to mark."""
    return _picture("heatmap", tokens, checked_scores(tokens, scores), target)


def bars(tokens: Sequence[str], scores: Sequence[float], *, target: int | None = None) -> Picture:
    """A bar above each token, between lines at 0 and 1."""
    return _picture("bars", tokens, checked_scores(tokens, scores), target)


def bias_map(
    tokens: Sequence[str], bias: Sequence[float], *, target: int | None = None, scale: float | None = None
) -> Picture:
    """Red for tokens that look too important, blue for the reverse.

    A bias of `scale` gets the full colour; by default the largest one does.
    """
    values = numbers_for(tokens, bias)
    full = abs(scale or max(map(abs, values)) or 1)
    return _picture("bias", tokens, [max(-1, min(1, value / full)) for value in values], target)


def checked_scores(tokens: Sequence[str], scores: Sequence[float]) -> list[float]:
    """One plain float in [0, 1] for each token, from a list, array or tensor."""
    values = numbers_for(tokens, scores)
    for token, value in zip(tokens, values, strict=True):
        if not 0 <= value <= 1:
            raise InputError(
                f"Scores must lie between 0 and 1, but {token!r} has {value:g}. "
                "explainee.saliency.normalize(scores) brings raw attributions into that range."
            )
    return values


def numbers_for(tokens: Sequence[str], scores: Sequence[float]) -> list[float]:
    """One finite float for each token."""
    if isinstance(tokens, str) or not len(tokens):
        raise InputError("Give the tokens as a list of one or more strings.")
    values = finite_numbers(scores)
    if len(values) != len(tokens):
        raise InputError(f"There are {len(tokens)} tokens but {len(values)} scores.")
    return values


def finite_numbers(scores: Sequence[float]) -> list[float]:
    try:
        values = [float(score) for score in scores]
    except (TypeError, ValueError) as error:
        raise InputError("Give the scores as a flat list of numbers.") from error
    if not all(map(math.isfinite, values)):
        raise InputError("Every score must be a finite number.")
    return values


def check_target(target: int | None, token_count: int) -> None:
    if target is not None and not 0 <= target < token_count:
        raise InputError(f"The target must be a token's index, from 0 to {token_count - 1}, not {target}.")


def _picture(kind: Kind, tokens: Sequence[str], values: list[float], target: int | None) -> Picture:
    check_target(target, len(values))
    return Picture(kind, tuple(showable(str(token)) for token in tokens), tuple(values), target)
