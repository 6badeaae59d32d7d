"""`explainee.make_items`: from what a notebook holds to an items file and its pictures."""

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from explainee.arguments import as_list
from explainee.design.explanations import Picture
from explainee.display.images import is_shaps, picture_of
from explainee.display.overlay import as_png
from explainee.errors import InputError, InputNote
from explainee.files import Source, write_files
from explainee.items import batches, showing
from explainee.items.case import MAX_ITEMS, Case
from explainee.items.explanations import names_a_picture
from explainee.items.pictures import SCREEN_WIDTH, read_picture
from explainee.items.reading import read_cases
from explainee.items.values import as_text
from explainee.wording import counted

SIGNIFICANT_DIGITS = 6


@dataclass(frozen=True, repr=False)
class Items:
    """The result of `explainee.make_items`. In a notebook it shows its first items."""

    cases: list[Case]
    json_lines: str
    """The items file."""
    pictures: dict[str, bytes]
    """By the names that the file gives them."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the items file, whose name must end in .jsonl, and any pictures beside it."""
        path = Path(path)
        if path.suffix.lower() != ".jsonl":
            raise InputError(f"{path}: the name must end in .jsonl.")
        write_files(path.parent, {path.name: self.json_lines, **self.pictures})

    def __len__(self) -> int:
        return len(self.cases)

    def __repr__(self) -> str:
        names = dict.fromkeys(name for case in self.cases for name in case.explanations)
        return f"<{counted(len(self), 'item')}, explained by: {', '.join(names) or 'nothing'}>"

    def _repr_html_(self) -> str:
        return showing.items_html(self.cases, self.pictures)


def make_items(
    inputs: Any,
    *,
    predictions: Any = None,
    truths: Any = None,
    confidences: Any = None,
    explanations: Mapping[str, Any] | None = None,
    ids: Any = None,
) -> Items:
    """Make a study's items of a model's inputs, its outputs and explanations of them.

    All arguments are matched by position, whatever index a pandas object has.

    Args:
        inputs: A list of texts, a DataFrame with a row for each item, or pictures: paths, PIL images, or one
            array or tensor of all.
        predictions: The model's class or number for each input, as participants should read it.
        truths: The right class or number for each input.
        confidences: The model's confidence in each prediction, from 0 to 1.
        explanations: By the name of each method, its explanations of all inputs: the result of a SHAP
            explainer, a list of results of LIME or Captum, a list of texts or pictures, or plain scores with
            a row for each input. For texts, a row can also be a pair of tokens and scores. Plain scores must
            be positive where they speak for the prediction.
        ids: A name for each item in the exports. By default they are numbered from item-1.

    Returns:
        The items, which show themselves in a notebook. Give them to a server's `create`, or write an items
        file with `save("items.jsonl")`.

    Example:
        >>> explainee.make_items(
        ...     ["A fine film", "Far too long"],
        ...     predictions=["positive", "negative"],
        ...     explanations={"lime": [[0.0, 0.8, 0.1], [0.2, 0.3, 0.6]], "llm": ["Praise.", "A complaint."]},
        ... )
        <2 items, explained by: lime, llm>
    """
    pictures: dict[str, bytes] = {}
    shown = _inputs(inputs, pictures)
    columns = {"id": ids, "prediction": predictions, "truth": truths, "confidence": confidences}
    lines: list[dict[str, Any]] = [{"id": f"item-{number}"} for number in range(1, len(shown) + 1)]
    for key, given in columns.items():
        for line, value in zip(lines, _values(given, f"{key}s", len(shown)), strict=False):
            line[key] = value
    subjects = [
        batches.Subject(each, None if line.get("prediction") is None else as_text(line["prediction"]))
        for each, line in zip(shown, lines, strict=True)
    ]
    for line, each in zip(lines, shown, strict=True):
        line |= {"input": each, "explanations": {}}
    if not isinstance(explanations, Mapping | None):
        raise InputError('Give each kind of explanation a name, as in explanations={"shap": shap_values}.')
    for name, batch in (explanations or {}).items():
        rows = _rows(batch, f"explanations called {name!r}", len(shown))
        place = ""
        try:
            rows = batches.shap_rows(batch, subjects) if is_shaps(batch) else rows
            for line, row, subject in zip(lines, rows, subjects, strict=True):
                place = f" of {line['id']}"
                is_picture = isinstance(row, Image.Image | PathLike)
                written = _kept(row, pictures) if is_picture else batches.written_form(row, subject)
                line["explanations"][name] = written
        except InputError as error:
            raise InputError(f"The explanation {name!r}{place}: {error}") from None
    text = "".join(json.dumps(line, ensure_ascii=False, default=_plain) + "\n" for line in lines)
    read = read_cases(Source("The items", text.encode()))
    for note in read.notes:
        warnings.warn(note, InputNote, stacklevel=2)
    return Items(read.cases, text, pictures)


def _inputs(given: Any, pictures: dict[str, bytes]) -> list[Any]:
    """Return each input as a text, a record or a picture that is kept in `pictures`."""
    if (
        isinstance(given, pd.DataFrame)
        and given.shape[1] == 1
        and isinstance(next(iter(given.iloc[:, 0]), 0), str)
    ):
        given = given.iloc[:, 0]
    rows = _rows(given, "inputs")
    if not 0 < len(rows) <= MAX_ITEMS:
        raise InputError(f"Give from 1 to {MAX_ITEMS:,} inputs, and not {len(rows):,}.")
    if isinstance(given, pd.DataFrame):
        if not given.columns.is_unique:
            raise InputError("Two columns of the inputs have the same name. Rename one.")
        rows = given.to_dict("records")
    return [_input(row, pictures) for row in rows]


def _input(given: Any, pictures: dict[str, bytes]) -> Any:
    if isinstance(given, Mapping):
        return {str(name): _readable(_plain(value)) for name, value in given.items()}
    if isinstance(given, str) and not (names_a_picture(given) or _is_a_pictures_path(given)):
        return str(given)
    if isinstance(given, str | PathLike | Image.Image) or getattr(given, "ndim", 0) >= 2:
        return _kept(given, pictures)
    raise InputError(
        f"An input must be a text, a row of a DataFrame or a picture, and not {given!r:.60}. Put rows of "
        "numbers into a DataFrame whose columns have names that participants understand."
    )


def _is_a_pictures_path(text: str) -> bool:
    """A path can have many spaces, which would make it a sentence if no such file were there."""
    return text.lower().endswith((".png", ".jpg", ".jpeg")) and os.path.isfile(text)  # noqa: PTH113


def _rows(given: Any, what: str, count: int | None = None) -> list[Any]:
    """Split a batch along its first axis. An array's rows stay arrays."""
    if isinstance(given, str | bytes | Mapping | set) or not hasattr(given, "__len__"):
        raise InputError(f"Give the {what} as a list, with one for each item.")
    if count is not None and len(given) != count:
        raise InputError(f"There are {count:,} inputs, but {len(given):,} {what}.")
    if is_shaps(given):
        return []
    return list(given.to_numpy() if isinstance(given, pd.DataFrame | pd.Series) else given)


def _values(given: Any, what: str, count: int) -> list[Any]:
    if given is None:
        return []
    values = [_plain(each) for each in as_list(given, what)]
    if len(values) != count:
        raise InputError(f"There are {count:,} inputs, but {len(values):,} {what}.")
    if any(isinstance(each, list | dict) for each in values):
        raise InputError(f"Give one text or number for each of the {what}, and not a row of several.")
    return values if what == "ids" else list(map(_readable, values))


def _plain(value: Any) -> Any:
    """Return a value of NumPy, torch or pandas as JSON can hold it."""
    if isinstance(value, Picture):
        return {"picture": value.file}
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | dict | str):
        return value
    if isinstance(value, tuple):
        return list(value)
    return None if pd.isna(value) else value if isinstance(value, int | float) else str(value)


def _readable(value: Any) -> Any:
    """Round a number's decimals, since nobody reads the last ten digits of a float."""
    if not isinstance(value, float) or not np.isfinite(value):
        return value
    return round(value, 2) if abs(value) >= 10_000 else float(f"{value:.{SIGNIFICANT_DIGITS}g}")


def _kept(given: Any, pictures: dict[str, bytes]) -> Picture:
    """Add a picture to `pictures`, scaled for the screen."""
    image = picture_of(given)
    image.thumbnail((SCREEN_WIDTH, 4 * SCREEN_WIDTH))
    clean = read_picture(Source("A picture", as_png(image)))
    # By its content, so that the pictures of two sets of items can share a folder.
    name = f"{sha256(clean.content).hexdigest()[:16]}.{'png' if clean.media_type == 'image/png' else 'jpg'}"
    pictures[name] = clean.content
    return Picture(file=name)
