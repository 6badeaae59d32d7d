import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from explainee.errors import InputError
from explainee.files import Source
from explainee.items.pictures import read_picture


def chart():
    """Red on the left and blue on the right."""
    image = Image.new("RGB", (64, 32), "red")
    image.paste("blue", (32, 0, 64, 32))
    return image


def saved(image, file_format, **settings):
    file = io.BytesIO()
    image.save(file, file_format, **settings)
    return file.getvalue()


def cleaned(content):
    return read_picture(Source("plot.png", content))


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGBA"), dtype=int)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PNGS = {
    **{mode: saved(chart().convert(mode), "PNG") for mode in ("RGB", "RGBA", "P", "L", "LA", "1", "I;16")},
    "clear colour": saved(chart(), "PNG", transparency=(255, 0, 0)),
    "clear palette entry": saved(chart().quantize(2), "PNG", transparency=0),
    "profile": saved(chart(), "PNG", icc_profile=SRGB),
    "broken profile": saved(chart(), "PNG", icc_profile=b"broken"),
}
JPEGS = {
    **{mode: saved(chart().convert(mode), "JPEG", subsampling=0) for mode in ("RGB", "L", "CMYK")},
    "progressive": saved(chart(), "JPEG", subsampling=0, progressive=True),
}


@pytest.mark.parametrize("kind", PNGS)
def test_a_png_keeps_its_pixels(kind):
    clean = cleaned(PNGS[kind])
    assert clean.media_type == "image/png"
    assert np.array_equal(pixels(clean.content), pixels(PNGS[kind]))
    assert cleaned(clean.content) == clean


@pytest.mark.parametrize("kind", JPEGS)
def test_a_jpeg_keeps_its_look_whatever_its_name(kind):
    clean = cleaned(JPEGS[kind])
    assert clean.media_type == "image/jpeg"
    assert np.abs(pixels(clean.content) - pixels(JPEGS[kind])).max() <= 3
    assert cleaned(clean.content) == clean


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # To be turned clockwise, which brings its left to the top.
    exif[ExifTags.Base.Artist] = "secret"
    content = cleaned(saved(chart(), "JPEG", exif=exif, comment="secret")).content
    assert b"secret" not in content
    upright = pixels(content)
    assert upright.shape[:2] == (64, 32)
    assert upright[0, 0, :3] == pytest.approx([255, 0, 0], abs=5)


def test_text_in_or_after_a_picture_is_dropped():
    info = PngImagePlugin.PngInfo()
    info.add_text("Title", "secret")
    assert b"secret" not in cleaned(saved(chart(), "PNG", pnginfo=info) + b"secret").content
    assert b"secret" not in cleaned(cleaned(JPEGS["RGB"]).content + b"secret").content


REFUSED = {
    "neither a PNG nor a JPEG": b'<svg xmlns="http://www.w3.org/2000/svg"/>',
    "damaged or cut off": PNGS["RGB"][:60],
    "cut off. Save it again": JPEGS["RGB"][:-30],
    "animated": saved(chart(), "PNG", save_all=True, append_images=[chart().rotate(180)]),
    "16,001 × 1 pixels, but the limit is 16,000": saved(Image.new("1", (16_001, 1)), "PNG"),
    "limit of 30 MB": PNGS["RGB"] + bytes(30_000_000),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_picture_and_the_cause(cause):
    with pytest.raises(InputError, match=rf"^plot\.png: .*{cause}"):
        cleaned(REFUSED[cause])
