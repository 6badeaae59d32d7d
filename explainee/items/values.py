"""Single values of a researcher's file, in the form in which a study keeps them."""

import math
import re
import unicodedata
from typing import Any

from explainee.design.explanations import MAX_TEXT_CHARACTERS

MAX_NAME_CHARACTERS = 40
MAX_LABEL_CHARACTERS = 200
MAX_FIELDS = 100


def quoted(value: object) -> str:
    """A value for a message, cut short if it is long."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_quantity(text: str) -> bool:
    """Say whether a stored truth or prediction is a number that a question can ask for."""
    return (
        re.fullmatch(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?", text) is not None
        and abs(float(text)) <= 1e11
    )


def is_missing(value: object) -> bool:
    # Python writes a missing value of a data frame as NaN.
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or (isinstance(value, str) and not value.strip())


def tidy(text: str) -> str:
    """Without space around it, and with one kind of line break."""
    return re.sub(r"\r\n?", "\n", text).strip()


def as_text(value: object) -> str:
    """1 and 1.0 both become '1'."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float) and math.isfinite(value):
        return repr(value).removesuffix(".0")
    raise ValueError(f"must be a text or a number, not {quoted(value)}")


def column_name(written: str) -> str:
    """The design's `Name` for a column of the exports: 'Größe (cm)' is grosse_cm."""
    decomposed = unicodedata.normalize("NFKD", written).casefold()
    unaccented = "".join(character for character in decomposed if not unicodedata.combining(character))
    name = "_".join(re.findall(r"[^\W_]+", unaccented))
    if not name or not name.isascii():
        raise ValueError(
            f"{quoted(written)} names a column of the exports, so write it with the letters a to z and digits"
        )
    return name[:MAX_NAME_CHARACTERS].rstrip("_")


def holds_null_character(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(holds_null_character, [*value, *value.values()]))
    if isinstance(value, list | tuple):
        return any(holds_null_character(each) for each in value if not isinstance(each, float))
    return isinstance(value, str) and "\0" in value


def record_from(fields: dict[Any, object]) -> list[tuple[str, str]]:
    require_at_most(len(fields), MAX_FIELDS, "fields")
    record = {}
    for written_name, value in fields.items():
        name = as_text(written_name)
        if not 0 < len(name) <= MAX_LABEL_CHARACTERS:
            raise ValueError(f"a field's name must have 1 to {MAX_LABEL_CHARACTERS} characters")
        if name in record:
            raise ValueError(f"two fields are called {quoted(name)}")
        try:
            record[name] = "" if is_missing(value) else as_text(value)
        except ValueError as error:
            raise ValueError(f"the field {quoted(name)} {error}") from error
    if not any(record.values()):
        raise ValueError("must not be empty")
    require_at_most(sum(map(len, record.values())), MAX_TEXT_CHARACTERS, "characters")
    return list(record.items())


def require_at_most(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise ValueError(f"has {count:,} {things}, but the limit is {limit:,}")
