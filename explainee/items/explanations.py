"""The short forms in which a file writes an explanation."""

import re
from typing import Any

from pydantic import TypeAdapter

from explainee.design.explanations import (
    Explanation,
    FeatureWeights,
    Justification,
    Picture,
    Text,
    TokenScores,
)
from explainee.design.part import Part
from explainee.items.values import as_text, is_number, quoted, tidy

MAX_FEATURE_NAME_CHARACTERS = 200
FORMS = (
    'a text, {"tokens", "scores"}, {"features", "weights"}, {"text", "features", "weights"}, {"picture"}, '
    "an object with a number for each feature, a list of scores, or a list of [feature, weight] pairs"
)

_PICTURE_FILE = re.compile(r"(?P<stem>[^\n]+)\.(png|jpe?g)", re.IGNORECASE)
# A file's name can have a few spaces, but a sentence that ends in one is still a text.
_MOST_WORDS_OF_A_FILE_NAME = 4
_FULL_FORM: TypeAdapter[Explanation] = TypeAdapter(Explanation)


def names_a_picture(text: str) -> bool:
    found = _PICTURE_FILE.fullmatch(text)
    return found is not None and len(found["stem"].split()) <= _MOST_WORDS_OF_A_FILE_NAME


def explanation_from(written: object) -> Explanation:
    """Raises ValueError, which may be pydantic's."""
    if isinstance(written, str):
        text = tidy(written)
        return _picture(text) if names_a_picture(text) else Text(text=text)
    if isinstance(written, Part):
        return _FULL_FORM.validate_python(written)
    if isinstance(written, list) and written:
        return _from_list(written)
    if not isinstance(written, dict) or not written:
        raise ValueError(f"must be {FORMS}")
    if all(map(is_number, written.values())):
        return FeatureWeights(weights=_paired(list(written), list(written.values())))
    if "type" in written:
        return _FULL_FORM.validate_python(written)
    return _from_keys(written)


def _from_list(written: list[Any]) -> Explanation:
    if all(map(is_number, written)):
        return TokenScores(scores=written)
    # LIME's as_list() gives such pairs.
    if all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in written):
        features, weights = map(list, zip(*written, strict=True))
        return FeatureWeights(weights=_paired(features, weights))
    raise ValueError(f"must be {FORMS}")


def _from_keys(written: dict[str, Any]) -> Explanation:
    keys = set(written)
    if keys in ({"tokens", "scores"}, {"scores"}):
        return TokenScores(**written)
    if keys == {"features", "weights"}:
        return FeatureWeights(weights=_paired(written["features"], written["weights"]))
    if keys == {"text", "features", "weights"}:
        return Justification(text=written["text"], weights=_paired(written["features"], written["weights"]))
    if keys in ({"picture"}, {"picture", "description"}):
        return _picture(as_text(written["picture"]), written.get("description") or None)
    if keys == {"text"}:
        return Text(text=as_text(written["text"]))
    raise ValueError(f"must be {FORMS}. Its keys are {quoted(', '.join(map(str, written)))}")


def _picture(file: str, description: str | None = None) -> Picture:
    if re.search(r"[/\\]", file) or not _PICTURE_FILE.fullmatch(file):
        raise ValueError(
            f"a picture goes by the name of its PNG or JPEG file, without a folder, not by {quoted(file)}"
        )
    return Picture(file=file, description=description)


def _paired(features: object, weights: object) -> list[tuple[str, float]]:
    if not isinstance(features, list) or not isinstance(weights, list):
        raise ValueError("the features and the weights must be lists")
    if len(features) != len(weights):
        raise ValueError(f"the features number {len(features)}, but the weights {len(weights)}")
    pairs = []
    for feature, weight in zip(features, weights, strict=True):
        name = as_text(feature)
        if not 0 < len(name) <= MAX_FEATURE_NAME_CHARACTERS:
            raise ValueError(f"a feature's name must have 1 to {MAX_FEATURE_NAME_CHARACTERS} characters")
        if not is_number(weight):
            raise ValueError(f"the weight of {quoted(name)} must be a number, not {quoted(weight)}")
        pairs.append((name, weight))
    return pairs
