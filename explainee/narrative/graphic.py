"""The key features' effects as signed bars: HTML and SVG with no style attribute and no script."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from explainee.display.style import AGAINST_COLOUR, FOR_COLOUR
from explainee.wording import capitalised

STYLESHEET = Path(__file__).with_name("justification.css")

# Blue and orange stay apart under every common colour blindness, and the side tells the sign anyway.
HEADINGS = ("Factor", "Against the prediction", "For the prediction")


def effect_bars(bars: Sequence[Sequence], headings: Sequence[str] = HEADINGS) -> str:
    """`bars` holds a label and an effect for each feature. The longest bar fills its side."""
    if not bars:
        return ""
    factor, against, in_favour = map(escape, headings)
    longest = max(abs(effect) for _, effect in bars) or 1.0
    rows = "".join(
        f'<tr><th scope="row">{escape(capitalised(label))}</th><td colspan="2">'
        f"{_bar(effect / longest, in_favour if effect > 0 else against)}</td></tr>"
        for label, effect in sorted(bars, key=lambda bar: -bar[1])
    )
    return (
        f'<table class="effect-bars" dir="ltr"><thead><tr><th scope="col">{factor}</th><th '
        f'scope="col">{against}</th>'
        f'<th scope="col">{in_favour}</th></tr></thead><tbody>{rows}</tbody></table>'
    )


def _bar(share: float, side: str) -> str:
    width = 49 * abs(share)
    start, colour = (50, FOR_COLOUR) if share > 0 else (50 - width, AGAINST_COLOUR)
    return (
        f'<svg width="100%" height="28" role="img" aria-label="{side}: {abs(share):.0%}">'
        f'<rect x="{start:.1f}%" y="6" width="{width:.1f}%" height="16" fill="{colour}"/>'
        '<line x1="50%" x2="50%" y1="0" y2="28" stroke="#6b7280"/></svg>'
    )
