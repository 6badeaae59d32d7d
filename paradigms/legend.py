from explainee.design.displays import TokenDisplay
from explainee.display.tokens import legend_html
from studies.models import Study


def legend_for(study: Study, display: TokenDisplay) -> str:
    """The key to a signed display's colours. It names no class, so it gives no hidden prediction away."""
    if not display.signed:
        return ""
    words = study.words
    return legend_html(display, words["in_favour"], words["against"])
