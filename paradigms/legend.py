from explainee.design.displays import Heatmap, TokenDisplay
from explainee.display.tokens import legend_html
from studies.models import Study


def legend_for(study: Study, display: TokenDisplay) -> str:
    """The key to a signed display's colours. It names no class, so it gives no hidden prediction away."""
    if not display.signed or colour_key(study, display):
        return ""
    words = study.words
    return legend_html(display, words["in_favour"], words["against"])


def colour_key(study: Study, display: TokenDisplay) -> tuple[str, str] | None:
    """Return the words at the ends of a heatmap's colour key, if the display has one."""
    if not (isinstance(display, Heatmap) and display.key):
        return None
    first, last = ("against", "in_favour") if display.signed else ("less_important", "more_important")
    return study.words[first], study.words[last]
