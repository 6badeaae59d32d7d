"""Uploaded pictures, reduced to their pixels."""

import io
import re
import struct
from dataclasses import dataclass

from PIL import Image, ImageCms, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from explainee.errors import InputError
from explainee.files import Source

MAX_PICTURE_BYTES = 5_000_000
MAX_SIDE_PIXELS = 4_096

_PNG_START = b"\x89PNG\r\n\x1a\n"
_JPEG_START = b"\xff\xd8\xff"
_JPEG_SCAN = b"\xff\xda"
_JPEG_END = b"\xff\xd9"
# The first that stays within the limit is taken. Full colour resolution keeps a chart's thin lines sharp.
_JPEG_SETTINGS = ((92, "4:4:4"), (80, "4:2:0"), (60, "4:2:0"))


@dataclass(frozen=True)
class CleanPicture:
    content: bytes
    media_type: str


def read_picture(source: Source) -> CleanPicture:
    """An upright PNG or JPEG without metadata. Reading the result again gives the same bytes."""
    limit = f"the limit of {MAX_PICTURE_BYTES // 10**6} MB"
    if len(source.data) > MAX_PICTURE_BYTES:
        raise source.error(f"larger than {limit} for a picture.")
    if not source.data.startswith((_PNG_START, _JPEG_START)):
        raise source.error("this is neither a PNG nor a JPEG picture. Save it as one of them.")
    try:
        picture = _clean(source)
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, IndexError, struct.error) as error:
        raise source.error("the picture is damaged or cut off. Save it again.") from error
    if len(picture.content) > MAX_PICTURE_BYTES:
        raise source.error(f"larger than {limit} once it is encoded anew. Scale it down.")
    return picture


def _clean(source: Source) -> CleanPicture:
    is_png = source.data.startswith(_PNG_START)
    # These read only the header. Image.open would answer a huge size with an error of its own.
    file = PngImageFile(io.BytesIO(source.data)) if is_png else JpegImageFile(io.BytesIO(source.data))
    if max(file.size) > MAX_SIDE_PIXELS:
        raise source.error(
            f"has {file.width:,} × {file.height:,} pixels, but the limit is {MAX_SIDE_PIXELS:,} a side."
        )
    if getattr(file, "is_animated", False):
        raise source.error("the picture is animated. Save one frame of it.")
    image = _in_standard_colours(ImageOps.exif_transpose(file))
    # Pillow writes some of what it finds here, such as comments.
    image.info = {key: value for key, value in image.info.items() if key == "transparency"}
    if is_png:
        return CleanPicture(_encoded(image, "PNG"), "image/png")
    return CleanPicture(_as_jpeg(image, source.data), "image/jpeg")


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


def _as_jpeg(image: Image.Image, original: bytes) -> bytes:
    if image.mode != "L":
        image = image.convert("RGB")
    versions = [
        _encoded(image, "JPEG", quality=quality, subsampling=subsampling)
        for quality, subsampling in _JPEG_SETTINGS
    ]
    # Each encoding of a JPEG changes it, so one that is already as we write it stays as it is.
    if any(_differs_only_in_pixels(original, version) for version in versions):
        return original
    return next((version for version in versions if len(version) <= MAX_PICTURE_BYTES), versions[-1])


def _differs_only_in_pixels(original: bytes, clean: bytes) -> bool:
    header = clean[: clean.index(_JPEG_SCAN) + len(_JPEG_SCAN)]
    if not original.startswith(header) or not original.endswith(_JPEG_END):
        return False
    # Among the pixels, 0xFF is always followed by 0. Anything else starts a segment, which could be metadata.
    return re.search(rb"\xff[^\x00]", original[len(header) : -len(_JPEG_END)]) is None
