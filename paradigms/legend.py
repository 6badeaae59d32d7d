"""The words beside an explanation's colours. They name no class, so they give no hidden prediction away."""

from explainee.design.displays import Heatmap, Overlay, TokenDisplay
from explainee.display.tokens import legend_html
from studies.models import Study


def signs_in_words(study: Study) -> tuple[str, str]:
    """Return what a positive and what a negative score means."""
    words = study.words
    if study.stages.quantity_question:
        return words["raises"], words["lowers"]
    return words["in_favour"], words["against"]


def legend_for(study: Study, display: TokenDisplay | Overlay) -> str:
    """Return the key to a signed display's two colours."""
    if not display.signed or colour_key(study, display):
        return ""
    return legend_html(display, *signs_in_words(study))


def colour_key(study: Study, display: TokenDisplay | Overlay) -> tuple[str, str] | None:
    """Return the words at the ends of a heatmap's colour key, if the display has one."""
    if not (isinstance(display, Heatmap) and display.key):
        return None
    positive, negative = signs_in_words(study)
    return (
        (negative, positive)
        if display.signed
        else (study.words["less_important"], study.words["more_important"])
    )
