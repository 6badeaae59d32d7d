"""What Chromium paints for a condition's display: sign, palette, size, direction and spacing."""

import math

import numpy as np
import pytest
from PIL import ImageColor

from explainee.design.displays import Bars, Heatmap, Highlights
from explainee.display.style import HIGHLIGHT_STEP, PALETTES, colour, shade
from explainee.display.tokens import token_picture
from tests.explainee.display.painting import backgrounds, boxes, pixels, show

DISPLAYS = [Heatmap, Bars, Highlights]
SENTENCES = {
    "en": "The film was n't bad , just long .",
    "ar": "اشتريت هاتف Galaxy Note 20 في 2020 ( أمس ) .",
    "zh": "这部 电影 很 好 ， 但是 太 长 。",
}
# Each with its tokens' indices from left to right.
RIGHT_TO_LEFT = {
    "هذا فيلم رائع !": [3, 2, 1, 0],
    "اشتريت Galaxy Note 20 أمس": [4, 1, 2, 3, 0],
    "بين 10 20 دينار": [3, 2, 1, 0],
    "New York مدينة كبيرة .": [4, 3, 2, 0, 1],
    "زرت ( New York ) أمس": [5, 4, 2, 3, 1, 0],
    "Only English here .": [0, 1, 2, 3],
}


def picture_of(sentence, display, language="en", scores=None):
    tokens = sentence.split()
    return token_picture(tokens, scores or [0.5] * len(tokens), display, language=language)


def left_to_right(areas):
    return np.argsort([area["x"] for area in areas]).tolist()


@pytest.mark.parametrize("palette", PALETTES)
def test_a_signed_heatmap_has_the_colours_of_its_files(page, palette):
    scores = [1, 0.3, 0, -0.3, -1]
    show(page, picture_of("a b c d e", Heatmap(signed=True, palette=palette), scores=scores))
    expected = [ImageColor.getrgb(colour(shade(score), palette)) for score in scores]
    assert np.array(backgrounds(page)) == pytest.approx(np.array(expected), abs=1)


@pytest.mark.parametrize("palette", PALETTES)
def test_black_text_can_be_read_on_the_strongest_colours(palette):
    for full in PALETTES[palette]:
        linear = [part / 255 / 12.92 if part < 11 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in full]
        luminance = np.dot(linear, [0.2126, 0.7152, 0.0722])
        assert (luminance + 0.05) / 0.05 >= 4.5  # WCAG's level AA


@pytest.mark.parametrize("deficiency", ["protanopia", "deuteranopia"])
@pytest.mark.parametrize("palette", PALETTES)
def test_only_green_and_red_merge_for_colour_blind_readers(page, palette, deficiency):
    show(page, picture_of("for against", Heatmap(signed=True, palette=palette), scores=[1, -1]))
    page.context.new_cdp_session(page).send("Emulation.setEmulatedVisionDeficiency", {"type": deficiency})
    stay_apart = math.dist(*backgrounds(page)) > 150
    assert stay_apart == (palette != "green-red")


def test_signed_bars_rise_and_hang_from_the_middle(page):
    show(page, picture_of("up down", Bars(signed=True, palette="blue-orange"), scores=[0.5, -1]))
    up, down = boxes(page, "rect")
    scale = boxes(page, "svg")[0]
    middle = scale["y"] + scale["height"] / 2
    assert (up["y"] + up["height"], down["y"]) == pytest.approx((middle, middle))
    assert (up["height"], down["height"]) == pytest.approx((scale["height"] / 4, scale["height"] / 2))
    image = pixels(page)
    painted = tuple(tuple(image[int(bar["y"]) + 5, int(bar["x"]) + 5].tolist()) for bar in (up, down))
    assert painted == PALETTES["blue-orange"]


@pytest.mark.parametrize("palette", ["red-blue", "purple-green"])
def test_signed_highlights_differ_in_colour_and_in_underline(page, palette):
    show(
        page,
        picture_of("for not against", Highlights(signed=True, top_k=2, palette=palette), "en", [1, 0, -1]),
    )
    expected = [ImageColor.getrgb(colour(sign * HIGHLIGHT_STEP, palette)) for sign in (1, 0, -1)]
    assert np.array(backgrounds(page)) == pytest.approx(np.array(expected), abs=1)
    lines = page.locator("mark").evaluate_all(
        "all => all.map(mark => getComputedStyle(mark).borderBottomStyle)"
    )
    assert lines == ["solid", "dotted"]


@pytest.mark.parametrize("display", DISPLAYS)
def test_the_font_has_the_conditions_size(page, display):
    show(page, picture_of("word", display(font_size=33)))
    assert page.locator(".xp-word").evaluate("word => getComputedStyle(word).fontSize") == "33px"


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("display", DISPLAYS)
def test_a_thousand_tokens_wrap_on_a_phone(page, display, language):
    page.set_viewport_size({"width": 320, "height": 600})
    tokens = [*(SENTENCES[language].split() * 120)[:999], "x" * 200]
    show(page, picture_of(" ".join(tokens), display(signed=True, font_size=40), language))
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    edges = page.locator(".xp-word").evaluate_all(
        "all => all.map(word => word.getBoundingClientRect()).flatMap(box => [box.left, box.right])"
    )
    assert len(edges) == 2000
    assert 0 <= min(edges) < max(edges) <= 320


@pytest.mark.parametrize("display", DISPLAYS)
def test_arabic_runs_from_the_right_around_latin_words_and_numbers(page, display):
    """For highlights the browser works the order out, which checks the orders expected here."""
    for sentence, order in RIGHT_TO_LEFT.items():
        show(page, picture_of(sentence, display(), "ar"))
        words = boxes(page, ".xp-word")
        assert left_to_right(words) == order, sentence
        assert max(word["x"] + word["width"] for word in words) > 1200


@pytest.mark.parametrize("display", DISPLAYS)
def test_a_saved_svg_has_the_same_order(page, tmp_path, display):
    for sentence, order in RIGHT_TO_LEFT.items():
        picture_of(sentence, display(), "ar").save(tmp_path / "picture.svg")
        page.goto((tmp_path / "picture.svg").as_uri())
        words = page.locator("text[font-size='20']")
        texts = words.all_text_contents()
        drawn = "".join(texts[index] for index in left_to_right(boxes(page, "text[font-size='20']")))
        expected = "".join(sentence.split()[index] for index in order)
        assert [*filter(str.isalnum, drawn)] == [*filter(str.isalnum, expected)], sentence


@pytest.mark.parametrize("display", DISPLAYS)
def test_chinese_is_not_spaced_out(page, display):
    show(page, picture_of("这部 电影 太长", display(), "zh"))
    words = boxes(page, ".xp-word")
    gaps = np.diff([word["x"] for word in words]) - [word["width"] for word in words[:-1]]
    assert gaps == pytest.approx(0, abs=0.1)
    assert "这部电影太长" in page.locator(".xp-picture").text_content()


@pytest.mark.parametrize("language", SENTENCES)
@pytest.mark.parametrize("display", DISPLAYS)
def test_markup_in_tokens_and_between_them_stays_text(page, display, language):
    tokens = ["<b>", "</div><script>", "&amp;", '"']
    text = " <img src=x> ".join(tokens)
    show(page, token_picture(tokens, [1, -1, 0, 0.5], display(signed=True), language=language, text=text))
    assert page.locator(".xp-word").all_text_contents() == tokens
    assert page.locator("b, script, img").count() == 0
