"""`explainee.heatmap` for an image: from Captum's or SHAP's result to the picture that participants get."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from pydantic import ValidationError

from explainee.design.displays import Overlay
from explainee.display.drawing import Bitmap, Drawing
from explainee.display.overlay import as_png, data_address, drawn_over, map_of
from explainee.errors import InputError

CHANNEL_COUNTS = (1, 3, 4)
LEAST_WIDTH, MOST_PIXELS = 320, 1_600


@dataclass(frozen=True, eq=False, repr=False)
class ImageHeatmap:
    image: Image.Image
    """The picture with its map drawn over it."""
    scores: list[list[float]]
    """The grid, as the `map` of an items file takes it."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write an .html, .svg or .png file."""
        from explainee.files import write_files

        path, png = Path(path), as_png(self.image)
        drawing = Drawing(*self.image.size, bitmaps=[Bitmap(0, 0, *self.image.size, png, "png")])
        page = f'<!doctype html>\n<html lang="en"><title>Explainee</title>{self._repr_html_()}\n'
        contents = {".png": png, ".svg": drawing.svg().encode(), ".html": page.encode()}
        if path.suffix.lower() not in contents:
            raise InputError(f"{path}: the name must end in .html, .svg or .png.")
        write_files(path.parent, {path.name: contents[path.suffix.lower()]})

    def _repr_html_(self) -> str:
        return f'<img src="{data_address(self.image)}" alt="A picture with a heatmap over it">'


def is_image(given: Any, scores: Any) -> bool:
    """Say whether `heatmap` was given a picture, or SHAP's result for one."""
    if isinstance(given, str | PathLike):
        return scores is not None and Path(given).suffix.lower() in (".png", ".jpg", ".jpeg")
    if isinstance(given, Image.Image):
        return True
    pixels = getattr(given, "data", None) if is_shaps(given) else given
    shape = getattr(pixels, "shape", ())
    if scores is None and not is_shaps(given):
        return False
    holds_numbers = getattr(getattr(pixels, "dtype", None), "kind", "f") in "fiub"
    return (
        holds_numbers
        and sum(side > max(CHANNEL_COUNTS) for side in shape) >= 2
        and (len(shape) > 2 or scores is not None)
    )


def image_heatmap(given: Any, scores: Any, **options: Any) -> ImageHeatmap:
    """Return the picture with its scores. `options` are the fields of `Overlay`, but for the sign."""
    import numpy as np

    if scores is None:
        if not is_shaps(given):
            raise InputError("Give the picture's scores too, as in explainee.heatmap(image, attribution).")
        given, scores = given.data, given
    picture = picture_of(given)
    grid = grid_of(as_array(scores.values if is_shaps(scores) else scores, "scores"), is_shaps(scores))
    if not np.isfinite(grid).all():
        raise InputError("Every score must be a finite number.")
    stored = map_of(grid)
    try:
        display = Overlay(signed=stored.signed, **options)
    except ValidationError:
        raise InputError("The opacity and the top share must lie above 0, and be at most 1.") from None
    scale = min(max(1, LEAST_WIDTH / picture.width), MOST_PIXELS / max(picture.size))
    picture = picture.resize((max(1, round(scale * picture.width)), max(1, round(scale * picture.height))))
    return ImageHeatmap(drawn_over(picture, stored, display), grid.tolist())


def is_shaps(given: Any) -> bool:
    return hasattr(given, "base_values") and hasattr(given, "values")


def as_array(given: Any, what: str) -> Any:
    import numpy as np

    if hasattr(given, "detach"):
        given = given.detach().cpu().double().numpy()
    try:
        array = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"The {what} must be an array or a tensor of numbers.") from None
    if not array.size:
        raise InputError(f"The {what} must not be empty.")
    return array


def _channels_last(array: Any, what: str) -> Any:
    """Return one picture as height × width × channels, from any of the usual orders."""
    shape = " × ".join(map(str, array.shape))
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.ndim == 2:
        return array[..., None]
    if array.ndim == 3 and array.shape[2] in CHANNEL_COUNTS and len(array) > max(CHANNEL_COUNTS):
        return array
    if array.ndim == 3 and len(array) in CHANNEL_COUNTS:
        return array.transpose(1, 2, 0)
    raise InputError(
        f"The {what} must be of one picture and one class, but the shape is {shape}. Choose one, as in "
        "attribution[0], or shap_values[0, ..., 2] for the third class."
    )


def grid_of(scores: Any, has_classes: bool) -> Any:
    """Return one score for each place of a picture."""
    # SHAP adds a last axis for the classes, also if it explains only one.
    if has_classes and scores.ndim > 3 and scores.shape[-1] == 1 and scores.shape[-2] in CHANNEL_COUNTS:
        scores = scores[..., 0]
    return _channels_last(scores, "scores").sum(axis=2)


def picture_of(given: Any) -> Image.Image:
    import numpy as np

    if isinstance(given, str | PathLike):
        try:
            with Image.open(given) as file:
                return ImageOps.exif_transpose(file).convert("RGBA")
        except OSError as error:
            raise InputError(f"{given}: this picture cannot be read.") from error
    if isinstance(given, Image.Image):
        return given.convert("RGBA")
    pixels = np.nan_to_num(_channels_last(as_array(given, "image"), "image"))[..., :3]
    # A model's input is often standardised, and is then stretched from its darkest to its lightest.
    least, most = pixels.min(), pixels.max()
    least, most = (least, most) if least < 0 or most > 255 else (0, 1 if most <= 1 else 255)
    levels = np.rint(255 * (pixels - least) / (most - least or 1)).astype(np.uint8)
    return Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels).convert("RGBA")
