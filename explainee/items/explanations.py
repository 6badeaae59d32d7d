"""The short forms in which a file writes an explanation, or an input of pictures and parts."""

import re
from typing import Any

from pydantic import TypeAdapter, ValidationError

from explainee.design.explanations import (
    MAX_PARTS,
    Data,
    Explanation,
    FeatureWeights,
    Fields,
    Justification,
    Map,
    Parts,
    Picture,
    Section,
    Text,
    TokenScores,
)
from explainee.design.part import Part
from explainee.display.overlay import map_of
from explainee.files.documents import first_problem
from explainee.items.values import as_text, is_missing, is_number, quoted, record_from, tidy

MAX_FEATURE_NAME_CHARACTERS = 200
FORMS = (
    'a text, {"tokens", "scores"}, {"features", "weights"}, {"text", "features", "weights"}, {"picture"}, '
    '{"map"}, {"parts"}, {"data"}, '
    "an object with a number for each feature, a list of scores, or a list of [feature, weight] pairs"
)

_PICTURE_FILE = re.compile(r"(?P<stem>[^\n]+)\.(png|jpe?g)", re.IGNORECASE)
_OTHER_PICTURE_FILE = re.compile(r"\S+\.(gif|webp|bmp|tiff?|svg|heic|avif)", re.IGNORECASE)
ADVICE_KEYS = ("prediction", "confidence")
# A file's name can have a few spaces, but a sentence that ends in one is still a text.
_MOST_WORDS_OF_A_FILE_NAME = 4
_FULL_FORM: TypeAdapter[Explanation] = TypeAdapter(Explanation)


def names_a_picture(text: str) -> bool:
    """Say whether a text is the name of a picture's file, even of one that cannot be shown."""
    if _OTHER_PICTURE_FILE.fullmatch(text):
        return True
    found = _PICTURE_FILE.fullmatch(text)
    return found is not None and len(found["stem"].split()) <= _MOST_WORDS_OF_A_FILE_NAME


def explanation_from(written: object) -> Explanation:
    """Raises ValueError, which may be pydantic's."""
    if isinstance(written, str):
        text = tidy(written)
        return picture_from(text) if names_a_picture(text) else Text(text=text)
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
    advice = {key: written[key] for key in ADVICE_KEYS if not is_missing(written.get(key))}
    if "prediction" in advice:
        advice["prediction"] = as_text(advice["prediction"])
    rest = {key: value for key, value in written.items() if key not in ADVICE_KEYS}
    if rest in ({}, {"parts": []}, {"text": ""}):
        return Parts(parts=[], **advice)
    return _FULL_FORM.validate_python(dict(_from_keys(rest)) | advice)


def parts_from(written: object, *, of_input: bool = False) -> Parts:
    if not isinstance(written, list) or not 0 < len(written) <= MAX_PARTS:
        raise ValueError(f"the parts must be a list of 1 to {MAX_PARTS} texts, records or pictures")
    sections = []
    for number, part in enumerate(written, start=1):
        try:
            sections.append(_section(part, of_input))
        except ValidationError as error:
            raise ValueError(f"part {number}: {first_problem(error)}") from error
        except ValueError as error:
            raise ValueError(f"part {number}: {error}") from error
    return Parts(parts=sections)


def _section(written: object, of_input: bool) -> Section:
    heading: object = None
    if isinstance(written, dict):
        heading, written = written.get("heading"), {key: written[key] for key in written if key != "heading"}
    content: Any
    if isinstance(written, dict) and set(written) == {"fields"} and isinstance(written["fields"], dict):
        content = Fields(fields=record_from(written["fields"]))
    elif of_input and isinstance(written, dict) and not set(written) <= {"text", "picture", "description"}:
        content = Fields(fields=record_from(written))
    else:
        content = explanation_from(written)
    if isinstance(content, Parts):
        raise ValueError("a part cannot have parts or a prediction of its own")
    return Section(heading="" if is_missing(heading) else as_text(heading), content=content)


def _map(rows: object) -> Map:
    if not (isinstance(rows, list) and rows and all(isinstance(row, list) and row for row in rows)):
        raise ValueError("a map must be a list of rows of numbers, as in [[0, 0.2], [0.9, 0.1]]")
    for number, row in enumerate(rows, start=1):
        if len(row) != len(rows[0]):
            raise ValueError(
                f"row {number} of the map has {len(row)} scores, but the first has {len(rows[0])}"
            )
        for score in row:
            if isinstance(score, list):
                raise ValueError("a map has one score for each place. Add up the colour channels first")
            if not (is_number(score) and abs(score) < 1e300):
                raise ValueError(
                    f"row {number} of the map holds {quoted(score)}, which is not a finite number"
                )
    return map_of(rows)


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
        return picture_from(as_text(written["picture"]), written.get("description") or None)
    if keys == {"map"}:
        return _map(written["map"])
    if keys == {"parts"}:
        return parts_from(written["parts"])
    if keys == {"data"}:
        return Data(data=written["data"])
    if keys == {"text"}:
        return Text(text=as_text(written["text"]))
    raise ValueError(f"must be {FORMS}. Its keys are {quoted(', '.join(map(str, written)))}")


def picture_from(file: str, description: str | None = None) -> Picture:
    if re.search(r"[/\\]", file) or not _PICTURE_FILE.fullmatch(file):
        raise ValueError(
            f"a picture goes by the name of its PNG or JPEG file, without a folder, not by {quoted(file)}"
        )
    return Picture(file=file, description=description)


def _paired(features: object, weights: object) -> list[tuple[str, float]]:
    if not isinstance(features, list) or not isinstance(weights, list):
        raise ValueError("the features and the weights must be lists")
    if len(features) != len(weights):
        raise ValueError(
            f"there are {len(features)} features but {len(weights)} weights. Give one weight for each feature"
        )
    pairs = []
    for feature, weight in zip(features, weights, strict=True):
        name = as_text(feature)
        if not 0 < len(name) <= MAX_FEATURE_NAME_CHARACTERS:
            raise ValueError(f"a feature's name must have 1 to {MAX_FEATURE_NAME_CHARACTERS} characters")
        if not is_number(weight):
            raise ValueError(f"the weight of {quoted(name)} must be a number, not {quoted(weight)}")
        pairs.append((name, weight))
    return pairs
