import numpy as np
import pytest
from PIL import Image

import explainee
from explainee.errors import InputError


@pytest.fixture
def png(tmp_path):
    def draw(picture):
        picture.save(tmp_path / "picture.png")
        return np.asarray(Image.open(tmp_path / "picture.png").convert("RGB"))

    return draw


def test_a_png_has_the_heatmaps_colours_with_areas_by_word_length(png):
    image = png(explainee.heatmap(["..", "...."], [0.2, 0.6]))
    short, long = ((image == (255, other, other)).all(axis=2).sum() for other in (204, 102))
    assert long / short == pytest.approx(2, rel=0.03)


def test_a_png_has_the_bars_heights(png):
    heights = (png(explainee.bars(["a", "b", "c"], [1, 0.5, 0.2])) == (255, 0, 0)).all(axis=2).sum(axis=0)
    assert np.unique(heights) / heights.max() == pytest.approx([0, 0.2, 0.5, 1], abs=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("display", [explainee.heatmap, explainee.bars])
def test_a_png_has_a_glyph_for_each_character_and_typesets_no_formula(png, display):
    assert png(display(["<b>", "😀", "שלום", "مرحبا", r"$\nosuch$"], [0] * 5)).min() == 0


def test_right_to_left_text_runs_leftwards_in_a_png(png):
    # The tall lamed is written first, so it stands to the right of the three small yods.
    ink = png(explainee.heatmap(["לייי"], [0])).min(axis=2) < 100
    lowest_row = np.flatnonzero(ink.any(axis=1))[-1]
    assert np.flatnonzero(ink[lowest_row]).min() > ink.shape[1] / 2


def test_a_character_without_a_font_is_refused_rather_than_drawn_as_a_box(png, tmp_path):
    with pytest.raises(InputError, match=r"U\+10FFF0.*Use HTML or SVG"):
        png(explainee.heatmap(["\U0010fff0"], [1]))
    assert not list(tmp_path.iterdir())


def test_a_notebook_gets_styles_and_font_with_the_picture():
    html = explainee.heatmap(["a\n"], np.array([1.0]))._repr_html_()
    assert ".xp-r255{background:#ff0000}" in html
    assert "data:font/woff2;base64," in html
    assert ">a␊<" in html


@pytest.mark.parametrize(
    ("tokens", "scores", "message"),
    [
        ("a b", [0, 1], "list of one or more strings"),
        (["a", "b"], [1], "2 tokens but 1 scores"),
        (["a"], [-0.2], "'a' has -0.2"),
        (["a"], [float("nan")], "finite"),
        (["a", "b"], [[0.1, 0.2], [0.3, 0.4]], "flat list"),
    ],
)
def test_bad_input_is_refused(tokens, scores, message):
    with pytest.raises(InputError, match=message):
        explainee.bars(tokens, scores)
