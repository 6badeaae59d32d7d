"""A condition's display of token scores."""

import math
from collections.abc import Sequence
from html import escape

from explainee.arguments import finite_numbers
from explainee.design.displays import Bars, Heatmap, Highlights, Overlay, TokenDisplay
from explainee.display.languages import runs_from_the_right
from explainee.display.markup import Kind, showable, showable_lines
from explainee.display.pictures import Picture, by_rank, check_target, numbers_for
from explainee.display.style import STEPS, font_class, highlight_classes, palette_class, tint_class
from explainee.pieces.spacing import split_text, usual_gaps

__all__ = ["displayed_scores", "font_class", "legend_html", "runs_from_the_right", "token_picture"]

TOKENS_PER_HIGHLIGHT = 5
"""Without a top k, highlights mark the strongest fifth of the tokens, rounded up."""


def displayed_scores(scores: Sequence[float], display: TokenDisplay) -> list[float]:
    """The scores as `display` conveys them, from -1 to 1.

    If a score lies outside that range, all are divided by the largest size. Small scores stay small.
    """
    values = finite_numbers(scores)
    sizes = [abs(value) for value in values]
    full = max([1.0, *sizes])
    # The sort is stable, so the earlier of two equal tokens wins.
    strongest_first = sorted(range(len(values)), key=lambda index: -sizes[index])
    shown = [0.0] * len(values)
    for index in strongest_first[: _number_shown(display, len(values))]:
        if sizes[index]:
            size = 1.0 if isinstance(display, Highlights) else sizes[index] / full
            shown[index] = math.copysign(size, values[index]) if display.signed else size
    return by_rank(shown) if isinstance(display, Heatmap) and display.scale == "rank" else shown


def token_picture(
    tokens: Sequence[str],
    scores: Sequence[float],
    display: TokenDisplay,
    *,
    language: str,
    target: int | None = None,
    text: str | None = None,
    key: tuple[str, str] | None = None,
) -> Picture:
    """The tokens as `display` shows them.

    Args:
        scores: One for each token, before `displayed_scores`.
        language: A code such as "en" or "ar-EG". It sets the direction, and whether words are spaced.
        target: The index of a token to mark.
        text: What the tokens were taken from. If it has them all in order, in any letter case,
            highlights show this text itself.
        key: The words at the two ends of a colour key, if one is to be drawn.
    """
    values = displayed_scores(numbers_for(tokens, scores), display)
    check_target(target, len(values))
    words = [str(token) for token in tokens]
    split = split_text(text, words) if text else None
    if split and isinstance(display, Highlights):
        words = [showable_lines(word) for word in split[0]]
    else:
        words = [showable(word) for word in words]
    gaps = split[1] if split else usual_gaps(words)
    return Picture(
        _kind(display),
        tuple(words),
        tuple(values),
        target,
        gaps=tuple(map(showable_lines, gaps)),
        language=language,
        signed=display.signed,
        palette=display.palette,
        font_size=display.font_size,
        key=key,
    )


def legend_html(display: TokenDisplay | Overlay, positive: str, negative: str) -> str:
    """A key to the two colours, with these labels. An unsigned display needs none."""
    if not display.signed:
        return ""
    entries = []
    for sign, label in ((1, positive), (-1, negative)):
        if isinstance(display, Highlights):
            look = highlight_classes(sign, display.palette, signed=True)
        else:
            look = tint_class(sign * STEPS, display.palette)
        swatch = f'<span class="xp-swatch {look}"></span>'
        entries.append(f'<span class="xp-key">{swatch}<bdi>{escape(showable(label))}</bdi></span>')
    return f'<div class="xp-legend {palette_class(display.palette)}">{" ".join(entries)}</div>'


def _number_shown(display: TokenDisplay, token_count: int) -> int:
    if display.top_k is not None:
        return display.top_k
    if isinstance(display, Highlights):
        return math.ceil(token_count / TOKENS_PER_HIGHLIGHT)
    return token_count


def _kind(display: TokenDisplay) -> Kind:
    if isinstance(display, Highlights):
        return "highlights"
    return "bars" if isinstance(display, Bars) else "heatmap"
