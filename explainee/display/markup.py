"""Tokens with their values, as HTML."""

import re
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from html import escape
from typing import Literal

from explainee.display.bidi import Run, reading_direction, token_runs
from explainee.display.languages import is_unspaced, runs_from_the_right
from explainee.display.style import (
    HIGHLIGHT_STEP,
    USUAL_PALETTE,
    font_class,
    highlight_classes,
    palette_class,
    shade,
    stylesheet,
    tint_class,
)

# Characters that draw nothing, or that HTML, XML or UTF-8 cannot hold.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

Kind = Literal["heatmap", "bars", "bias", "highlights"]


@dataclass(frozen=True)
class Markup:
    kind: Kind
    tokens: tuple[str, ...]
    values: tuple[float, ...]
    """From 0 to 1; if signed, and in a bias map, from -1 to 1."""
    target: int | None = None
    _: KW_ONLY
    gaps: tuple[str, ...] = ()
    """The text before each token, and after the last. Spaced left-to-right heatmaps and bars ignore it."""
    language: str = "en"
    signed: bool = False
    palette: str = USUAL_PALETTE
    font_size: int | None = None
    keeps_gaps: bool = False
    """Whether a heatmap and bars follow the gaps all the same, with their line breaks."""
    key: tuple[str, str] | None = None
    """The words at the two ends of a colour key, if it has one."""

    @property
    def html(self) -> str:
        """A fragment for a page that loads `stylesheet()`."""
        content = self._running_text() if self.kind == "highlights" else self._rows()
        picture = (
            f'<div class="{self._classes()}" translate="no"{self._language_attributes()}>{content}</div>'
        )
        return picture + self._key_html()

    @property
    def key_steps(self) -> list[int]:
        """The shades of the colour key, from left to right."""
        if not self.key:
            return []
        has_two_colours = self.signed or self.kind == "bias"
        return (
            [shade(part / 4) for part in range(-4, 5)]
            if has_two_colours
            else [shade(part / 6) for part in range(7)]
        )

    def _key_html(self) -> str:
        if not self.key:
            return ""
        first, last = (f"<bdi>{escape(showable(label))}</bdi>" for label in self.key)
        swatches = "".join(
            f'<span class="{tint_class(step, self.palette)}"></span>' for step in self.key_steps
        )
        return (
            f'<div class="xp-legend xp-ramp {palette_class(self.palette)}" dir="ltr">'
            f'{first}<span class="xp-shades">{swatches}</span>{last}</div>'
        )

    @property
    def from_the_right(self) -> bool:
        return runs_from_the_right(self.language)

    @property
    def unspaced(self) -> bool:
        return is_unspaced(self.language)

    @property
    def text(self) -> str:
        """The tokens with their gaps."""
        return "".join(gap + token for gap, token in zip(self.gaps, [*self.tokens, ""], strict=True))

    @property
    def steps(self) -> list[int]:
        """Each token's shade."""
        if self.kind == "highlights":
            return [round(value) * HIGHLIGHT_STEP for value in self.values]
        return [shade(value) for value in self.values]

    def runs(self) -> list[Run]:
        """The tokens of a heatmap or of bars, grouped by direction."""
        if self.from_the_right:
            return token_runs(self.tokens, self.gaps)
        return [Run(range(len(self.tokens)), from_the_right=False)]

    def has_space_after(self, index: int) -> bool:
        """In a heatmap or in bars."""
        is_last = index == len(self.tokens) - 1
        return not is_last and (not self.follows_gaps or any(map(str.isspace, self.gaps[index + 1])))

    @property
    def follows_gaps(self) -> bool:
        return self.unspaced or self.keeps_gaps

    def breaks_after(self, index: int) -> int:
        """1 at the end of a line, and 2 at the end of a paragraph."""
        is_last = index == len(self.tokens) - 1
        return min(2, self.gaps[index + 1].count("\n")) if self.keeps_gaps and not is_last else 0

    def _classes(self) -> str:
        names = ["xp-picture", f"xp-{self.kind}"]
        if self.signed:
            names.append("xp-signed")
        if self.signed or self.palette != USUAL_PALETTE:
            names.append(palette_class(self.palette))
        if self.unspaced:
            names.append("xp-unspaced")
        if self.keeps_gaps and self.kind != "bars":
            names.append("xp-running")
        if self.font_size:
            names.append(font_class(self.font_size))
        return " ".join([*names, "notranslate"])

    def _language_attributes(self) -> str:
        # The language picks the forms of letters that languages share, and where a line may break.
        language = f' lang="{escape(self.language.replace("_", "-"))}"'
        if self.from_the_right:
            return f'{language} dir="rtl"'
        return language if self.unspaced else ""

    def _rows(self) -> str:
        parts = []
        for run in self.runs():
            cells = "".join(self._cell(index, run) for index in run.indices)
            if self.from_the_right and not run.from_the_right and len(run.indices) > 1:
                cells = f'<span class="xp-run" dir="ltr">{cells}</span>'
            parts.append(cells)
        return "".join(parts)

    def _cell(self, index: int, run: Run) -> str:
        classes = [] if self.kind == "bars" else [tint_class(shade(self.values[index]), self.palette)]
        space = " " if self.has_space_after(index) else ""
        if self.unspaced and space and not self.keeps_gaps:
            classes.append("xp-spaced")
        if breaks := self.breaks_after(index):
            space = f' <span class="xp-break xp-break-{breaks}"></span>'
        # A bracket has no letter from which <bdi> could tell which way to face.
        direction = ' dir="rtl"' if run.from_the_right else ""
        # <bdi> lets a right-to-left token run its own way without moving its neighbours.
        word = self._word(index, "bdi", classes, direction)
        if self.kind == "bars":
            return f'<span class="xp-column">{self._scale(self.values[index])}{word}</span>{space}'
        return word + space

    def _word(self, index: int, tag: str, classes: list[str], attributes: str = "") -> str:
        names = ["xp-word", *classes]
        if index == self.target:
            names.append("xp-target")
        return f'<{tag} class="{" ".join(names)}"{attributes}>{escape(self.tokens[index])}</{tag}>'

    def _scale(self, value: float) -> str:
        zero = 50 if self.signed else 100  # per cent from the top
        height = abs(value) * zero
        top = zero if value < 0 else zero - height
        sign = ' class="xp-negative"' if value < 0 else ""
        bar = f'<rect{sign} y="{top:.2f}%" width="100%" height="{height:.2f}%"/>'
        zero_line = '<span class="xp-zero"></span>' if self.signed else ""
        return f'<span class="xp-scale"><svg aria-hidden="true">{bar}</svg>{zero_line}</span>'

    def _running_text(self) -> str:
        # Nothing is isolated, so the browser orders the words, and joins letters across tokens.
        parts = [escape(self.gaps[0])]
        for index, value in enumerate(self.values):
            if value:
                look = highlight_classes(round(value), self.palette, signed=self.signed)
                parts.append(self._word(index, "mark", [look]))
            else:
                parts.append(self._word(index, "span", []))
            parts.append(escape(self.gaps[index + 1]))
        content = "".join(parts)
        if reading_direction(self.text, from_the_right=self.from_the_right) != self.from_the_right:
            return f'<span dir="{"ltr" if self.from_the_right else "rtl"}">{content}</span>'
        return content


def self_contained(html: str, pictures: Iterable[Markup]) -> str:
    """`html` with the font and the styles that its pictures need."""
    steps = sorted({step for picture in pictures for step in (*picture.steps, *picture.key_steps)})
    # The two classes keep a notebook from typesetting what lies between dollar signs.
    return f'<style>{stylesheet(steps=steps)}</style><div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def showable(text: str) -> str:
    """Control characters as their visible symbols, such as ␊ for a line feed."""
    return _UNSHOWABLE.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def showable_lines(text: str) -> str:
    """Like `showable`, but line feeds and tabs stay."""
    return re.sub("[^\n\t]+", lambda found: showable(found[0]), text)
