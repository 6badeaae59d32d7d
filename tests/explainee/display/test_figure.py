import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from explainee.design.displays import Bars, Heatmap, Highlights
from explainee.display import heatmap
from explainee.display.figure import stimulus_figure
from explainee.display.fonts import families_for
from explainee.display.style import AGAINST_COLOUR, FOR_COLOUR, HIGHLIGHT_STEP, colour
from explainee.display.tokens import token_picture
from explainee.errors import InputError
from explainee.narrative.graphic import effect_bars
from tests.explainee.display.painting import boxes

DISPLAYS = [Heatmap, Bars, Highlights]


def svg_of(*blocks, label="Condition"):
    return ElementTree.fromstring(stimulus_figure([(label, list(blocks))], "svg"))


def texts(svg):
    return [element.text for element in svg.findall("{*}text")]


def areas(svg, fill):
    found = svg.findall(f"{{*}}rect[@fill='{fill}']")
    return [{name: float(box.get(name)) for name in ("x", "y", "width", "height")} for box in found]


def picture_of(tokens, display, language="en", target=None):
    scores = [(-1) ** index * 0.5 for index in range(len(tokens))]
    return token_picture(tokens, scores, display, language=language, target=target)


def image_file(size, format):
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, format)
    return file.getvalue()


def every_kind_of_block():
    return [
        "Text with $\\nosuch$, مرحبا, 你好 and \U0010fff0",
        *(picture_of(["هاتف", "Galaxy", "20", "جيد"], display(signed=True), "ar", 0) for display in DISPLAYS),
        *(picture_of(["这部", "电影", "。"], display(font_size=40), "zh") for display in DISPLAYS),
        [("age", 2.0), ("الدخل", -1.0)],
        image_file((40, 30), "PNG"),
        image_file((40, 30), "JPEG"),
    ]


def test_panels_are_lettered_and_labelled_in_order():
    svg = ElementTree.fromstring(stimulus_figure([(f"Label {n}", []) for n in range(28)], "svg"))
    assert texts(svg)[:4] == ["(a)", "Label 0", "(b)", "Label 1"]
    assert texts(svg)[-2:] == ["(ab)", "Label 27"]


def test_markup_and_formulas_stay_text():
    awkward = "<b>$x^2$&amp;"
    svg = svg_of(awkward, heatmap([awkward], [1]), [(awkward, 1.0)], "bell\a", label=awkward)
    assert texts(svg).count(awkward) == 4
    assert "bell␇" in texts(svg)


def test_tokens_have_their_palette_sign_and_size():
    display = Heatmap(signed=True, palette="purple-green", font_size=30)
    svg = svg_of(token_picture(["good", "no"], [0.4, -0.6], display, language="en"))
    (good,), (no,) = (areas(svg, colour(step, "purple-green")) for step in (102, -153))
    assert good["width"] == pytest.approx(2 * no["width"], abs=0.02)
    assert svg.find("{*}text[.='good']").get("font-size") == "30"


def test_a_highlight_covers_its_token_within_a_word():
    svg = svg_of(token_picture(["nnn", "n"], [0, 1], Highlights(), language="en", text="nnnn"))
    (mark,) = areas(svg, colour(HIGHLIGHT_STEP))
    centre = float(svg.find("{*}text[.='nnnn']").get("x"))
    assert mark["x"] == pytest.approx(centre + mark["width"], abs=0.1)


def test_weights_are_bars_in_the_order_and_colours_of_the_page():
    weights = [("debt", -4.0), ("age", 1.0)]
    svg = svg_of(weights)
    (in_favour,), (against,) = areas(svg, FOR_COLOUR), areas(svg, AGAINST_COLOUR)
    assert against["width"] == pytest.approx(4 * in_favour["width"], abs=0.05)
    assert against["x"] + against["width"] == pytest.approx(in_favour["x"], abs=0.02)
    assert texts(svg)[-2:] == ["Age", "Debt"]
    assert re.findall('fill="(.*?)"', effect_bars(weights)) == [FOR_COLOUR, AGAINST_COLOUR]


def test_of_many_weights_the_strongest_are_shown():
    shown = texts(svg_of([(f"Feature {n}", (-1) ** n * float(n)) for n in range(200)]))
    assert {"Feature 199", "Feature 198", "[…]"} <= set(shown)
    assert "Feature 100" not in shown


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize("size", [(3000, 1000), (1, 4096), (40, 30)])
def test_an_image_fits_and_keeps_its_shape(size, format):
    image = svg_of(image_file(size, format)).find("{*}image")
    width, height = float(image.get("width")), float(image.get("height"))
    assert width <= min(size[0], 640)
    assert width / height == pytest.approx(size[0] / size[1], abs=0.001)


@pytest.mark.parametrize("display", DISPLAYS)
def test_a_long_text_is_cut_around_its_target(display):
    shown = texts(svg_of(picture_of([f"w{n}" for n in range(1000)], display(), target=500)))
    assert "w500" in shown
    assert shown.count("[…]") == 2
    assert len(shown) < 250


def test_many_panels_of_long_texts_stay_bounded():
    blocks = ["word " * 4000, picture_of(["token"] * 1000, Highlights(signed=True, font_size=10))]
    figure = stimulus_figure([("Label " * 100, blocks)] * 36, "svg")
    svg = ElementTree.fromstring(figure)
    assert float(svg.get("width")) < 2000
    assert float(svg.get("height")) < 11_000
    assert len(figure) < 4_000_000


def test_nothing_leaves_its_panel_in_a_browser(page, tmp_path):
    long = ["W" * 200, "i" * 200, "م" * 200, "长" * 200]
    pictures = [
        picture_of(long, display(font_size=40), code) for display in DISPLAYS for code in ("en", "ar")
    ]
    blocks = [*long, *pictures, [(name, 1.0) for name in long], *every_kind_of_block()]
    (tmp_path / "figure.svg").write_bytes(stimulus_figure([(long[0], blocks)], "svg"))
    page.goto((tmp_path / "figure.svg").as_uri())
    edges = np.array([(box["x"], box["x"] + box["width"]) for box in boxes(page, "text, image")])
    assert 2 <= edges.min() < edges.max() <= 642


@settings(deadline=None, max_examples=50)
@given(
    st.lists(st.text(st.characters(), max_size=6), min_size=1, max_size=5),
    st.sampled_from(DISPLAYS),
    st.sampled_from(["en", "ar", "zh"]),
)
def test_any_text_gives_a_well_formed_svg(words, display, language):
    picture = picture_of(words, display(signed=True), language, target=0)
    svg_of(" ".join(words), picture, [(word, 0.0) for word in words], label=words[0])


@pytest.mark.filterwarnings("error")
def test_a_pdf_holds_every_kind_of_block_and_is_the_same_each_time():
    panels = [("شرح", every_kind_of_block()), ("解释", [])]
    pdf = stimulus_figure(panels, "pdf")
    assert pdf.startswith(b"%PDF")
    assert b"/Subtype /Image" in pdf
    assert b"/Type3" not in pdf
    assert pdf == stimulus_figure(panels, "pdf")


def test_a_pdf_has_chinese_as_outlines_because_its_embedded_font_would_be_blank():
    fonts = re.findall(rb"/BaseFont /(?:\w+\+)?([\w-]+)", stimulus_figure([("Label", ["你好"])], "pdf"))
    assert set(fonts) == {b"DejaVuSans"}


def test_without_a_font_for_a_character_there_is_still_a_family():
    assert families_for(["\U0010fff0"]) == ["DejaVu Sans"]


@pytest.mark.parametrize(
    ("panels", "format", "message"),
    [
        ([], "svg", "at least one panel"),
        ([("A", ["text"])], "png", "svg or pdf"),
        ([("A", [b"<svg/>"])], "svg", "PNG or JPEG"),
        ([("A", [image_file((400, 300), "PNG")[:100]])], "pdf", "whole PNG or JPEG"),
    ],
)
def test_bad_input_is_refused(panels, format, message):
    with pytest.raises(InputError, match=message):
        stimulus_figure(panels, format)
