"""What an own display is told, and where its file goes. tests/journeys runs it in a browser."""

import json

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from explainee.files import Source
from studies.services import study_file
from tests.support import building
from tests.support.building import Builder
from tests.support.items import Rehearsed, png
from tests.support.studies import Visitor

HTML = "<p>Größe</p><script>explainee.onItem(() => {})</script>"


def told(html):
    place = BeautifulSoup(html, "html.parser").select_one(".own-display")
    return place and json.loads(place["data-item"])


def with_own_display(researcher, **condition):
    case = {
        "input": {"parts": [{"Age": 30, "Verdict": "guilty"}, {"picture": "guilty.png"}]},
        "truth": "guilty",
        "confidence": 0.75,
        "explanations": {"mine": {"data": {"picture": "/admin/", "x": [1, None]}, "prediction": "free"}},
    }
    other = case | {
        "truth": "free",
        "input": {"parts": [{"Age": 30, "Verdict": "free"}, {"picture": "guilty.png"}]},
    }
    built = Builder(researcher, "advice").use_cases([case, other] * 3).add_pictures({"guilty.png": png()})
    built.only_the_task().stage("test", trap_count=0, fixed_order="on")
    return built.own_display(HTML, "none", explanation="mine", **condition)


@pytest.mark.parametrize("shows_prediction", ["on", False])
def test_a_display_is_told_only_what_its_screen_may_show(researcher, shows_prediction):
    study = with_own_display(researcher, shows_prediction=shows_prediction, advice="on request").launch()
    visitor = Visitor(study).begin()
    visitor.read_instructions_before(visitor.participant.trials.earliest("position"))
    assert told(visitor.page()) is None
    assert told(visitor.answer(1).page()) is None

    item = told(visitor.post("advice", position=1).json()["html"])

    address = study.pictures.get().get_absolute_url()
    assert item == {
        "input": {
            "parts": [
                {"heading": "", "fields": {"Age": "30"}},
                {"heading": "", "picture": address, "description": None},
            ]
        },
        "options": [],
        "explanation": {"data": {"picture": "/admin/", "x": [1, None]}},
        "language": "en",
    } | ({"prediction": "free"} if shows_prediction else {})


def test_the_file_is_never_served_as_a_page(researcher):
    study = with_own_display(researcher).launch()
    visitor = Visitor(study).begin().answer(1)
    place = BeautifulSoup(visitor.page(), "html.parser").select_one(".own-display")

    reply = visitor.client.get(place["data-address"])

    assert (reply.text, reply["Content-Type"]) == (HTML, "text/plain; charset=utf-8")
    assert reply["X-Content-Type-Options"] == "nosniff"
    assert visitor.client.get(place["data-address"] + "0").status_code == 404
    assert visitor.client.get(place["data-frame"])["Content-Security-Policy"].startswith(
        "sandbox allow-scripts;"
    )


def test_the_display_outlasts_an_edit_and_travels_in_the_study_file(researcher):
    built = with_own_display(researcher).condition("none", label="Mine")
    again = study_file.import_study(
        Source("study.json", study_file.export_study(built.study).encode()), researcher
    )
    assert again.conditions[0].display.html == HTML
    assert again.items.first().explanations["mine"].data == {"picture": "/admin/", "x": [1, None]}


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (None, "Choose the HTML file"),
        (("display.js", b"alert(1)"), "must be one HTML file"),
        (("display.html", b"x" * 1_000_001), "at most 1,000,000 characters"),
    ],
)
def test_an_unusable_file_changes_nothing(researcher, file, cause):
    built = Builder(researcher, "sentiment-en")
    upload = {"html_file": SimpleUploadedFile(*file)} if file else {}
    with pytest.raises(AssertionError, match=cause):
        built.condition("saliency", display="own", **upload)
    assert built.study.own_displays == []


def test_a_study_with_an_own_display_is_analysed_and_published(researcher):
    rehearsed = Rehearsed(building.new_visualisation(researcher, count=12).draft(places=8))
    errors = (rehearsed.ratings["final_answer"] - rehearsed.ratings["truth"]).abs()

    assert rehearsed.measure("absolute_error") == pytest.approx(
        errors.groupby(rehearsed.ratings["condition"]).mean().to_dict()
    )
    assert "the explanation “linear model” as the researchers' own display" in rehearsed.methods
    published = json.loads(rehearsed.bundle.read("study.json"))
    assert published["conditions"][1]["display"]["html"] == building.WHAT_IF
