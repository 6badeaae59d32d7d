"""The place of a researcher's own display on a page. static/annotation/displays.js starts it there."""

import json
from collections.abc import Mapping
from html import escape
from typing import Any

from django.urls import reverse

from explainee.design import explanations
from explainee.design.displays import OwnDisplay
from explainee.display.overlay import scores_of
from studies.models import Study

IN_A_FIGURE = "[The researchers' own display. The study file holds its source.]"


def own_display_html(study: Study, display: OwnDisplay, item: Mapping[str, Any]) -> str:
    """`item` is all that the display learns, so it must hold nothing that the screen hides."""
    data = {
        "item": json.dumps({**item, "language": study.text_language}, ensure_ascii=False),
        "frame": reverse("display-frame"),
        "title": study.words["own_display"],
    }
    # The editor previews a file that is not saved yet. Participants fetch it once, and not with each trial.
    if study.is_draft:
        data["html"] = display.html
    else:
        data["address"] = reverse("own-display", args=[study.pk, display.digest])
    attributes = " ".join(f'data-{name}="{escape(value)}"' for name, value in data.items())
    notice = f'<p class="alert" role="alert" hidden>{escape(study.words["display_failed"])}</p>'
    return f'<div class="own-display" {attributes}>{notice}</div>'


def as_written(piece: explanations.BaseExplanation, picture_urls: Mapping[str, str]) -> Any:
    """Return an input or an explanation in the form that an items file gives it, without any advice.

    A picture goes by its address, because its name might give an answer away.
    """
    match piece:
        case explanations.Text():
            return piece.text
        case explanations.Fields():
            return {"fields": dict(piece.fields)}
        case explanations.Picture():
            return {"picture": picture_urls.get(piece.file), "description": piece.description}
        case explanations.TokenScores():
            return {"tokens": piece.tokens, "scores": piece.scores}
        case explanations.Map():
            return {"map": scores_of(piece)}
        case explanations.Data():
            return {"data": piece.data}
        case explanations.Parts():
            parts = ((each.heading, as_written(each.content, picture_urls)) for each in piece.parts)
            return {
                "parts": [
                    {"heading": heading} | (part if isinstance(part, dict) else {"text": part})
                    for heading, part in parts
                ]
            }
    assert isinstance(piece, explanations.FeatureWeights | explanations.Justification)
    text = {"text": piece.text} if isinstance(piece, explanations.Justification) else {}
    return text | {
        "features": [name for name, _ in piece.weights],
        "weights": [each for _, each in piece.weights],
    }
