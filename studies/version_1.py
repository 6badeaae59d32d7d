"""From version 1 of a study to version 2, for study files and for the database's second migration.

It works on plain JSON and imports no type of today's, so that it gives the same result in every release.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from explainee.errors import InputError

Json = dict[str, Any]

SCORES = {"explanation": "saliency", "corrected": False}
REASONS = {"explanation": "justification", "corrected": False}
CONDITIONS: dict[str, dict[str, tuple[str, Json | None, Json | None]]] = {
    "word-rating": {
        "saliency": ("heatmap", SCORES, {"type": "heatmap"}),
        "saliency-corrected": ("corrected heatmap", SCORES | {"corrected": True}, {"type": "heatmap"}),
        "bars": ("bars", SCORES, {"type": "bars"}),
    },
    "decision": {
        "prediction": ("Prediction only", None, None),
        "graphic": ("Graphic", REASONS, {"type": "reasons", "text": False, "weights": True}),
        "text": ("Text", REASONS, {"type": "reasons", "text": True, "weights": False}),
        "both": ("Text and graphic", REASONS, {"type": "reasons", "text": True, "weights": True}),
    },
}
TRIALS_STAGE = 3
"""Where the trials stand among the stages."""


def upgrade_design(old: Json) -> Json:
    """The fields that are new or different in version 2."""
    known = CONDITIONS.get(old["kind"])
    if known is None:
        raise InputError(f"kind: must be one of {', '.join(CONDITIONS)}.")
    if not set(old["conditions"]) <= set(known):
        raise InputError(f"conditions: must be among {', '.join(known)}.")
    conditions = []
    for key in old["conditions"]:
        label, source, display = known[key]
        conditions.append({"key": key, "label": label, "source": source, "display": display})
    try:
        trials = _trials(old["kind"], old["wording"], old["traps"])
    except KeyError as missing:
        raise InputError(f"wording.{missing.args[0]}: It is missing.") from None
    screening = {"colour_vision": old["screens_colour_vision"], "min_window_width": old["min_window_width"]}
    return {
        # Justifications were English whatever the interface spoke.
        "text_language": "en" if old["kind"] == "decision" else old["language"],
        "conditions": conditions,
        "stages": [
            {"type": "consent", "text": old["consent"]},
            {"type": "screening", **screening},
            {"type": "instructions", "text": old["instructions"]},
            {"type": "trials", **trials},
            {"type": "debrief", "text": old["debrief"]},
        ],
    }


def upgrade_item(kind: str, old: Json) -> tuple[Json, Json]:
    """An item's data, and its explanations by name."""
    data = dict(old)
    if kind == "decision":
        reasons = {"type": "justification", "text": data.pop("text", None), "weights": data.pop("bars", None)}
        return data, {"justification": reasons}
    scores = data.pop("scores", None)
    saliency = {"type": "random_scores"} if scores is None else {"type": "token_scores", "scores": scores}
    return data, {"saliency": saliency}


def _trials(kind: str, wording: dict[str, str], traps: int) -> Json:
    def scale(name: str, column: str, text: str, points: int) -> Json:
        ends = {"lowest": wording["lowest"], "highest": wording["highest"]}
        return {"type": "scale", "name": name, "column": column, "text": text, "points": points, **ends}

    def choice(name: str, column: str, first: str, second: str) -> Json:
        options = [
            {"value": first, "label": wording[first], "code": 1},
            {"value": second, "label": wording[second], "code": 0},
        ]
        return {"type": "choice", "name": name, "column": column, "text": wording[name], "options": options}

    if kind == "word-rating":
        questions = [scale("rating", "human_importance_rating", wording["question"], 7)]
    else:
        questions = [
            choice("decision", "acted", "act", "pass"),
            choice("helped", "helped", "yes", "no"),
            scale("satisfaction", "satisfaction", wording["satisfaction"], 5),
        ]
    return {
        "questions": questions,
        "traps": {"count": traps, "question": questions[-1]["name"], "text": wording["trap"]},
    }


def upgrade_settings(kind: str, settings: Json, items: Sequence[tuple[Json, Json]]) -> Json:
    """Give a decision study the fingerprint of its texts, if they look as they were generated.

    `items` are pairs of data and explanations, as `upgrade_item` returns them.
    """
    if kind != "decision" or settings.get("fingerprint") or not settings.get("data_set"):
        return settings
    texts = []
    for data, explanations in items:
        reasons = explanations.get("justification") or {}
        statement = str(data.get("statement"))
        text, weights = reasons.get("text") or "", reasons.get("weights") or []
        names_each_factor = all(label.rsplit(": ", 1)[0] in text for label, _ in weights)
        has_reasons = bool(weights) or text.startswith("No single")
        if not (statement.startswith("The model predicts ") and names_each_factor and has_reasons):
            return settings
        texts.append((statement, text))
    return settings | {"fingerprint": hashlib.sha256(json.dumps(sorted(texts)).encode()).hexdigest()[:16]}
