"""Heatmap, bars and bias map as HTML."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from os import PathLike
from typing import Literal

from explainee.display.style import colour_class, shade, stylesheet
from explainee.errors import InputError

# Characters that draw nothing, or that HTML, XML or UTF-8 cannot hold.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Picture:
    kind: Literal["heatmap", "bars", "bias"]
    tokens: tuple[str, ...]
    values: tuple[float, ...]
    """From 0 to 1; in a bias map from -1 to 1."""
    target: int | None = None

    @property
    def html(self) -> str:
        """A fragment for a page that loads `stylesheet()`."""
        draw = self._column if self.kind == "bars" else self._patch
        parts = " ".join(map(draw, range(len(self.tokens))))
        return f'<div class="xp-picture xp-{self.kind} notranslate" translate="no">{parts}</div>'

    def _repr_html_(self) -> str:
        return self_contained(self.html, [self])

    def save(self, path: str | PathLike[str]) -> None:
        """Write an .html, .svg or .png file."""
        from explainee.display.saving import save_pictures

        save_pictures([("", self)], path)

    def _word(self, index: int, *classes: str) -> str:
        names = " ".join(["xp-word", *classes, *(["xp-target"] if index == self.target else [])])
        # <bdi> lets a right-to-left token run its own way without moving its neighbours.
        return f'<bdi class="{names}">{escape(self.tokens[index])}</bdi>'

    def _patch(self, index: int) -> str:
        return self._word(index, colour_class(shade(self.values[index])))

    def _column(self, index: int) -> str:
        height = self.values[index] * 100
        bar = f'<rect y="{100 - height:.2f}%" width="100%" height="{height:.2f}%"/>'
        scale = f'<span class="xp-scale"><svg aria-hidden="true">{bar}</svg></span>'
        return f'<span class="xp-column">{scale}{self._word(index)}</span>'


def self_contained(html: str, pictures: Iterable[Picture]) -> str:
    """`html` with the font and the styles that its pictures need."""
    steps = sorted({shade(value) for picture in pictures for value in picture.values})
    # The two classes keep a notebook from typesetting what lies between dollar signs.
    return f'<style>{stylesheet(steps=steps)}</style><div class="tex2jax_ignore mathjax_ignore">{html}</div>'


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
    values = _numbers(tokens, bias)
    full = abs(scale or max(map(abs, values)) or 1)
    return _picture("bias", tokens, [max(-1, min(1, value / full)) for value in values], target)


def checked_scores(tokens: Sequence[str], scores: Sequence[float]) -> list[float]:
    """One plain float in [0, 1] for each token, from a list, array or tensor."""
    values = _numbers(tokens, scores)
    for token, value in zip(tokens, values, strict=True):
        if not 0 <= value <= 1:
            raise InputError(
                f"Scores must lie between 0 and 1, but {token!r} has {value:g}. "
                "explainee.saliency.normalize(scores) brings raw attributions into that range."
            )
    return values


def _numbers(tokens: Sequence[str], scores: Sequence[float]) -> list[float]:
    if isinstance(tokens, str) or not len(tokens):
        raise InputError("Give the tokens as a list of one or more strings.")
    try:
        values = [float(score) for score in scores]
    except (TypeError, ValueError) as error:
        raise InputError("Give the scores as a flat list of numbers.") from error
    if len(values) != len(tokens):
        raise InputError(f"There are {len(tokens)} tokens but {len(values)} scores.")
    if not all(map(math.isfinite, values)):
        raise InputError("Every score must be a finite number.")
    return values


def showable(text: str) -> str:
    """Control characters as their visible symbols, such as ␊ for a line feed."""
    return _UNSHOWABLE.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def _picture(
    kind: Literal["heatmap", "bars", "bias"], tokens: Sequence[str], values: list[float], target: int | None
) -> Picture:
    if target is not None and not 0 <= target < len(values):
        raise InputError(f"The target must be a token's index, from 0 to {len(values) - 1}, not {target}.")
    return Picture(kind, tuple(showable(str(token)) for token in tokens), tuple(values), target)
