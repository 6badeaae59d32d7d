from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, Field

Name = Annotated[str, Field(max_length=40, pattern=r"^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$")]
"""Safe in a form, a header and a file's name. Without "__", which joins the conditions of an order."""
Label = Annotated[str, Field(min_length=1, max_length=200)]
PictureName = Annotated[str, Field(max_length=200, pattern=r"(?i)^[^/\\\x00]+\.(png|jpe?g)$")]
"""The name under which a picture was uploaded."""


class Part(BaseModel, strict=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True):
    """A piece of a study. The docstrings of its fields are the descriptions in the study file's schema."""


def require_different(names: Iterable[str], what: str) -> None:
    seen = set()
    for name in names:
        # Spreadsheets and our own readers ignore letter case.
        if name.casefold() in seen:
            raise ValueError(f"two {what} are called {name!r}")
        seen.add(name.casefold())
