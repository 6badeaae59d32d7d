"""What Chromium paints, on a page under a strict content security policy."""

from colorsys import rgb_to_hsv

import numpy as np
import pytest

from explainee.display import bars, bias_map, heatmap
from tests.explainee.display.painting import backgrounds, boxes, pixels, show

TOKENS = ["A", "quite", "unbelievable", "Größe", "!"]
SCORES = [0.0, 0.25, 0.503, 0.8, 1.0]
AWKWARD = ["<b>", "</div><script>", "&amp;", '"', "😀", "שלום", "مرحبا", "$x$", "end"]
RED = (255, 0, 0)


def bar_sizes(page):
    """Each bar's width in pixels, and its height as a share of the way between the painted lines."""
    image, sizes = pixels(page), []
    for box in boxes(page, ".xp-scale"):
        x, y, width, height = (round(box[name]) for name in ("x", "y", "width", "height"))
        area = image[y - 2 : y + height + 2, x : x + width]
        top, bottom = np.flatnonzero((area[:, 2] == 0x55).all(axis=1))
        redness = (area[..., 0].astype(int) - area[..., 1]) / 255
        sizes.append(((redness.max(axis=0) > 0.5).sum(), redness[:, width // 2].sum() / (bottom - top - 1)))
    return sizes


def force_dark(page):
    """Chrome repaints light pages by itself when the system is dark."""
    page.emulate_media(color_scheme="dark")
    page.context.new_cdp_session(page).send("Emulation.setAutoDarkModeOverride", {"enabled": True})


THEMES = {
    "light": lambda page: None,
    "dark": lambda page: page.emulate_media(color_scheme="dark"),
    "forced colours": lambda page: page.emulate_media(color_scheme="dark", forced_colors="active"),
    "automatic dark": force_dark,
}


@pytest.mark.parametrize("theme", THEMES)
def test_the_score_is_the_saturation_behind_black_text(page, theme):
    THEMES[theme](page)
    show(page, heatmap(TOKENS, SCORES))
    for colour, score in zip(backgrounds(page), SCORES, strict=True):
        assert rgb_to_hsv(*np.divide(colour, 255)) == pytest.approx((0, score, 1), abs=0.5 / 255)
    assert page.locator(".xp-word").first.evaluate("word => getComputedStyle(word).color") == "rgb(0, 0, 0)"


@pytest.mark.parametrize("theme", THEMES)
def test_the_score_is_the_height_of_equally_wide_bars(page, theme):
    THEMES[theme](page)
    show(page, bars(TOKENS, SCORES))
    widths, heights = zip(*bar_sizes(page), strict=True)
    assert heights == pytest.approx(SCORES, abs=0.005)
    assert max(widths[1:]) - min(widths[1:]) <= 1


def test_a_long_sentence_wraps_in_a_narrow_window(page):
    page.set_viewport_size({"width": 320, "height": 600})
    show(page, bars([*TOKENS * 8, "x" * 60], [*SCORES * 8, 0.5]))
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert [height for _, height in bar_sizes(page)] == pytest.approx([*SCORES * 8, 0.5], abs=0.005)


def test_area_follows_word_length_in_the_bundled_font(page):
    show(page, heatmap(TOKENS, SCORES))
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
    words = boxes(page, ".xp-word")
    character = words[0]["width"]
    assert [box["width"] / character for box in words] == pytest.approx(list(map(len, TOKENS)), rel=0.01)
    gaps = np.diff([box["x"] for box in words]) - [box["width"] for box in words[:-1]]
    assert gaps == pytest.approx(character, abs=0.1)
    assert page.locator(".xp-word").evaluate_all("words => words.every(word => !word.translate)")


def test_marking_the_target_changes_no_word(page):
    show(page, heatmap(TOKENS, SCORES))
    plain, words = pixels(page), boxes(page, ".xp-word")
    show(page, heatmap(TOKENS, SCORES, target=2))
    rows, columns = np.nonzero((pixels(page) != plain).any(axis=2))
    assert boxes(page, ".xp-word") == words
    assert rows.min() >= words[2]["y"] + words[2]["height"]
    assert words[2]["x"] - 1 <= columns.min() < columns.max() <= words[2]["x"] + words[2]["width"] + 1


def test_the_bias_map_is_red_above_zero_and_blue_below(page):
    show(page, bias_map(["over", "even", "under"], [2, 0, -2]))
    assert backgrounds(page) == [RED, (255, 255, 255), (64, 128, 255)]


@pytest.mark.parametrize("display", [heatmap, bars, bias_map])
def test_awkward_tokens_show_literally_and_in_order(page, display):
    show(page, display(AWKWARD, [0.5] * len(AWKWARD)))
    assert page.locator(".xp-word").all_inner_texts() == AWKWARD
    assert (np.diff([box["x"] for box in boxes(page, ".xp-word")]) > 0).all()


@pytest.mark.parametrize("display", [heatmap, bars, bias_map])
@pytest.mark.parametrize(("suffix", "words"), [("html", ".xp-word"), ("svg", "text[font-size='20']")])
def test_awkward_tokens_show_literally_in_files(page, tmp_path, display, suffix, words):
    path = tmp_path / f"picture.{suffix}"
    display(AWKWARD, [0.5] * len(AWKWARD)).save(path)
    page.goto(path.as_uri())
    assert page.locator(words).all_text_contents() == AWKWARD
    assert (np.diff([box["x"] for box in boxes(page, words)]) > 0).all()
