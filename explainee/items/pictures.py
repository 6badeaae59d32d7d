"""Uploaded pictures, reduced to their pixels and scaled for the screen."""

import io
import math
import re
import struct
from dataclasses import dataclass
from functools import lru_cache

from PIL import Image, ImageCms, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from explainee.errors import InputError
from explainee.files import Source

MAX_PICTURE_BYTES = 30_000_000
MAX_PIXELS = 65_000_000
MAX_SIDE_PIXELS = 16_000
# What is stored. The area has a limit of its own, so that a tall picture of a page stays legible.
SCREEN_WIDTH, SCREEN_PIXELS, STORED_BYTES = 1_600, 1_600 * 1_600, 240_000

_PNG_START = b"\x89PNG\r\n\x1a\n"
_JPEG_START = b"\xff\xd8\xff"
_JPEG_SCAN = b"\xff\xda"
_JPEG_END = b"\xff\xd9"
# Full colour resolution keeps a chart's thin lines sharp. A photograph does without.
_SHARP, _SMALL = (92, "4:4:4"), (80, "4:2:0")


@dataclass(frozen=True)
class CleanPicture:
    content: bytes
    media_type: str


def read_picture(source: Source, *, for_screen: bool = True) -> CleanPicture:
    """Return an upright PNG or JPEG without metadata. Reading the result again gives the same bytes.

    Without `for_screen` it keeps its size, as a picture from a study's file must.
    """
    if len(source.data) > MAX_PICTURE_BYTES:
        raise source.error(f"larger than the limit of {MAX_PICTURE_BYTES // 10**6} MB for a picture.")
    if not source.data.startswith((_PNG_START, _JPEG_START)):
        raise source.error("this is neither a PNG nor a JPEG picture. Save it as one of them.")
    try:
        return _clean(source, for_screen)
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, IndexError, struct.error) as error:
        raise source.error("the picture is damaged or cut off. Save it again.") from error


def _clean(source: Source, for_screen: bool) -> CleanPicture:
    is_png = source.data.startswith(_PNG_START)
    # These read only the header. Image.open would answer a huge size with an error of its own.
    file = PngImageFile(io.BytesIO(source.data)) if is_png else JpegImageFile(io.BytesIO(source.data))
    if max(file.size) > MAX_SIDE_PIXELS or file.width * file.height > MAX_PIXELS:
        raise source.error(
            f"has {file.width:,} × {file.height:,} pixels, but the limit is {MAX_SIDE_PIXELS:,} a side and "
            f"{MAX_PIXELS // 10**6} million in all."
        )
    if getattr(file, "is_animated", False):
        raise source.error("the picture is animated. Save one frame of it.")
    most_bytes = STORED_BYTES if for_screen else math.inf
    if for_screen:
        # A JPEG can be decoded at a half or a quarter of its size, which is far quicker.
        file.draft(None, _scaled(file.size, min(1, SCREEN_WIDTH / max(file.size))))
    image = _in_standard_colours(ImageOps.exif_transpose(file))
    # Pillow writes some of what it finds here, such as comments.
    image.info = {key: value for key, value in image.info.items() if key == "transparency"}
    scale = min(SCREEN_WIDTH / image.width, math.sqrt(SCREEN_PIXELS / (image.width * image.height)))
    if for_screen and scale < 1:
        image = _on_white(image).resize(_scaled(image.size, scale), Image.Resampling.LANCZOS)
    if is_png and len(content := _encoded(image, "PNG")) <= most_bytes:
        return CleanPicture(content, "image/png")
    image = _on_white(image)
    # Each encoding of a JPEG changes it, so one that is already as we write it stays as it is.
    if len(source.data) <= most_bytes and _is_as_we_write_it(source.data, image):
        return CleanPicture(source.data, "image/jpeg")
    content = _as_jpeg(image, _SHARP)
    while len(content) > most_bytes:
        content = _as_jpeg(image, _SMALL)
        if len(content) > most_bytes:
            shrink = min(0.9, math.sqrt(most_bytes / len(content)))
            image = image.resize(_scaled(image.size, shrink), Image.Resampling.LANCZOS)
    return CleanPicture(content, "image/jpeg")


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(1, int(size[0] * scale)), max(1, int(size[1] * scale))


def _on_white(image: Image.Image) -> Image.Image:
    """Return it in grey or RGB, as it looks on a participant's page."""
    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 257).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _in_standard_colours(image: Image.Image) -> Image.Image:
    """Browsers take a picture without a profile for sRGB, so dropping another would shift its colours."""
    profile = image.info.get("icc_profile")
    if not profile or image.mode not in ("RGB", "RGBA", "CMYK", "P"):
        return image
    mode = "RGBA" if image.has_transparency_data else "RGB"
    original = image if image.mode == "CMYK" else image.convert(mode)
    try:
        converted = ImageCms.profileToProfile(
            original, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=mode
        )
    except ImageCms.PyCMSError:
        # Browsers ignore a broken profile too.
        return image
    return converted or image


def _encoded(image: Image.Image, file_format: str, **settings: int | str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, file_format, **settings)
    return buffer.getvalue()


def _as_jpeg(image: Image.Image, settings: tuple[int, str]) -> bytes:
    return _encoded(image, "JPEG", quality=settings[0], subsampling=settings[1])


@lru_cache(maxsize=64)
def _our_header(mode: str, size: tuple[int, int], settings: tuple[int, str]) -> bytes:
    blank = _as_jpeg(Image.new(mode, size), settings)
    return blank[: blank.index(_JPEG_SCAN) + len(_JPEG_SCAN)]


def _is_as_we_write_it(original: bytes, image: Image.Image) -> bool:
    headers = (_our_header(image.mode, image.size, settings) for settings in (_SMALL, _SHARP))
    header = next(filter(original.startswith, headers), None)
    if header is None or not original.endswith(_JPEG_END):
        return False
    # Among the pixels, 0xFF is always followed by 0. Anything else starts a segment, which could be metadata.
    return re.search(rb"\xff[^\x00]", original[len(header) : -len(_JPEG_END)]) is None
