"""Tokens with their values, as HTML."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Literal

from explainee.display.style import colour_class, shade, stylesheet

# Characters that draw nothing, or that HTML, XML or UTF-8 cannot hold.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Markup:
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


def self_contained(html: str, pictures: Iterable[Markup]) -> str:
    """`html` with the font and the styles that its pictures need."""
    steps = sorted({shade(value) for picture in pictures for value in picture.values})
    # The two classes keep a notebook from typesetting what lies between dollar signs.
    return f'<style>{stylesheet(steps=steps)}</style><div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def showable(text: str) -> str:
    """Control characters as their visible symbols, such as ␊ for a line feed."""
    return _UNSHOWABLE.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)
