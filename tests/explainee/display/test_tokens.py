"""What a condition's display makes of tokens and scores, before anything is painted."""

from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainee.design.displays import Bars, Heatmap, Highlights, Palette
from explainee.display import bars, heatmap
from explainee.display.languages import is_unspaced, runs_from_the_right
from explainee.display.style import PALETTES
from explainee.display.tokens import displayed_scores, legend_html, token_picture
from explainee.errors import InputError

SCORES = [0.1, -0.8, 0.0, 0.4, -0.4, 0.2]


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (Heatmap(), [0.1, 0.8, 0, 0.4, 0.4, 0.2]),
        (Bars(signed=True), SCORES),
        (Heatmap(top_k=2), [0, 0.8, 0, 0.4, 0, 0]),
        (Heatmap(top_k=3, signed=True), [0, -0.8, 0, 0.4, -0.4, 0]),
        (Highlights(), [0, 1, 0, 1, 0, 0]),
        (Highlights(top_k=100, signed=True), [1, -1, 0, 1, -1, 1]),
    ],
)
def test_a_display_conveys_sign_size_or_only_the_strongest(display, expected):
    assert displayed_scores(SCORES, display) == expected


def test_large_scores_are_scaled_down_together():
    assert displayed_scores([2, -8], Heatmap(signed=True)) == [0.25, -1]


@pytest.mark.parametrize(("display", "function"), [(Heatmap(), heatmap), (Bars(), bars)])
def test_a_display_without_options_is_the_librarys_picture(display, function):
    tokens, scores = ["Great", "food", "!"], [0.7, 0.2, 0.1]
    picture = token_picture(tokens, scores, display, language="en", target=1)
    assert picture.html == function(tokens, scores, target=1).html


def test_every_palette_that_a_study_can_name_has_colours():
    assert set(get_args(Palette)) == set(PALETTES)


@pytest.mark.parametrize(
    ("tokens", "text", "expected"),
    [
        ("it was n't ( very ) good .", None, "it wasn't (very) good."),
        ("it was n't good", "It WASN'T\r\n  good!", "It WASN'T\n  good!"),
        ("other words", "Not these.", "other words"),
        ("我 喜欢 iPhone 15 。", None, "我喜欢iPhone 15。"),
    ],
)
def test_highlights_read_as_running_text(tokens, text, expected):
    tokens = tokens.split()
    assert token_picture(tokens, [1] * len(tokens), Highlights(), language="en", text=text).text == expected


def test_a_token_is_not_found_inside_a_word_that_the_tokeniser_dropped():
    picture = token_picture(["a", "film"], [1, 0], Highlights(), language="en", text="It was a film")
    assert picture.gaps == ("It was ", " ", "")


@given(
    st.lists(st.text(max_size=4), min_size=1, max_size=8),
    st.sampled_from([Heatmap(), Bars(), Highlights()]),
    st.sampled_from(["en", "ar", "zh"]),
    st.sampled_from([None, "", " "]),
)
def test_any_tokens_each_get_one_element(tokens, display, language, separator):
    text = None if separator is None else separator.join(tokens)
    html = token_picture(tokens, [0.5] * len(tokens), display, language=language, text=text).html
    assert html.count('class="xp-word') == len(tokens)


@pytest.mark.parametrize(
    ("language", "from_the_right", "unspaced"),
    [
        ("en", False, False),
        ("ar-EG", True, False),
        ("pa_Arab", True, False),
        ("ur-Latn", False, False),
        ("zh-Hant-TW", False, True),
    ],
)
def test_a_languages_code_tells_how_it_is_written(language, from_the_right, unspaced):
    assert (runs_from_the_right(language), is_unspaced(language)) == (from_the_right, unspaced)


def test_only_a_signed_display_has_a_legend_and_its_labels_stay_text():
    assert legend_html(Heatmap(), "for", "against") == ""
    assert "&lt;b&gt;for" in legend_html(Heatmap(signed=True), "<b>for", "against")


@pytest.mark.parametrize(
    ("scores", "target", "message"),
    [([1], None, "2 tokens but 1 scores"), ([1, float("inf")], None, "finite"), ([1, 0], 2, "from 0 to 1")],
)
def test_bad_input_is_refused(scores, target, message):
    with pytest.raises(InputError, match=message):
        token_picture(["a", "b"], scores, Heatmap(), language="en", target=target)
