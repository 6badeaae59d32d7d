"""Pictures in Chromium, on a page under a strict content security policy."""

import io

import numpy as np
from PIL import Image

from explainee.display import FONT_FILE, stylesheet


def show(page, picture):
    files = {
        "": ("text/html; charset=utf-8", f'<!doctype html><link rel="stylesheet" href="/css">{picture.html}'),
        "css": ("text/css", stylesheet("/font") + ":root{color-scheme:light dark}"),
        "font": ("font/woff2", FONT_FILE.read_bytes()),
    }

    def answer(route):
        content_type, body = files[route.request.url.rpartition("/")[2]]
        route.fulfill(
            body=body, content_type=content_type, headers={"Content-Security-Policy": "default-src 'self'"}
        )

    page.route("**/*", answer)
    page.goto("http://localhost/")
    page.evaluate("document.fonts.ready")


def pixels(page):
    return np.asarray(Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB"))


def boxes(page, selector):
    return [element.bounding_box() for element in page.locator(selector).all()]


def backgrounds(page):
    image = pixels(page)
    return [tuple(image[int(box["y"]) + 2, int(box["x"]) + 2].tolist()) for box in boxes(page, ".xp-word")]
