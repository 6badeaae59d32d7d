"""Version 2 of study.json: what it can hold, and what it refuses."""

import io
import json
from pathlib import Path

import jsonschema
import pandas as pd
import pytest

from annotation.services import exports
from annotation.services.simulation import fill_with_simulated
from explainee.errors import InputError
from explainee.files import Source
from recruiting.services import lifecycle
from studies.models import Study
from studies.services import drafts
from studies.services.study_file import export_study, import_study
from tests.support.forms import Tab
from tests.support.studies import Visitor

PUBLISHED_SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "study.schema.json").read_text())
SURE = {"type": "scale", "name": "sure", "column": "sureness", "text": "<b>Sure?", "points": 3}
SURE |= {"lowest": "no", "highest": "yes"}
HAND = {"type": "choice", "name": "hand", "column": "hand", "text": "Which hand?"}
HAND["options"] = [{"value": "left", "label": "Left"}, {"value": "right", "label": "Right"}]
CONSENT, SCREENING, INSTRUCTIONS, TRIALS, DEBRIEF = range(5)


@pytest.fixture
def document(make_study):
    return json.loads(export_study(make_study(items=4, launch=False, traps=1)))


def load(document, owner):
    return import_study(Source("study.json", json.dumps(document).encode()), owner)


def table(lines):
    return pd.read_csv(io.StringIO("".join(lines)), keep_default_na=False)


def test_the_published_schema_is_the_one_that_the_server_gives(client):
    jsonschema.Draft202012Validator.check_schema(PUBLISHED_SCHEMA)
    assert client.get("/api/v1/schema/study.json").json() == PUBLISHED_SCHEMA


@pytest.mark.parametrize(
    "template",
    [
        "sentiment-en",
        "factcheck-de",
        "three-displays",
        "decision",
        "forward-simulation",
        "advice",
        "preference",
        "heatmap-variants",
        "estimation",
        "explanation-rating",
    ],
)
def test_the_schema_takes_each_templates_file_but_not_with_a_faulty_item(make_study, template):
    document = json.loads(export_study(make_study(template, items=4, launch=False)))
    validator = jsonschema.Draft202012Validator(PUBLISHED_SCHEMA)
    assert document["version"] == 3 and validator.is_valid(document | {"$schema": "study.schema.json"})
    document["items"][0]["data"]["colour"] = "red"
    assert not validator.is_valid(document)


@pytest.fixture
def extended(document, researcher):
    """With a second question on each trial, and then a page to read and a questionnaire."""
    document["stages"][TRIALS]["questions"].append(SURE)
    more = [{"type": "instructions", "text": "Nearly done."}, {"type": "questionnaire", "questions": [HAND]}]
    document["stages"][DEBRIEF:DEBRIEF] = more
    return load(document, researcher)


def test_a_participant_takes_the_stages_in_order_and_none_can_be_skipped(extended, researcher):
    lifecycle.launch(extended, researcher)
    visitor = Visitor(extended).begin()
    assert "&lt;b&gt;Sure?" in visitor.page()
    assert "sure must be one of 1, 2, 3" in visitor.send(0, {"rating": 4}).text
    # Pressed again, or ahead of time, Start passes no later page.
    visitor.press("start"), visitor.press("start", page=1)
    visitor.answer(5)
    assert visitor.client.get(visitor.api).json()["position"] is None
    assert visitor.send(5, {"hand": "left"}).status_code == 409 and "Nearly done." in visitor.page()
    visitor.press("start", page=1)
    assert "Which hand?" in visitor.page() and visitor.participant.completion_code not in visitor.page()
    visitor.send(5, {"hand": "left"}, comment="Both, really")
    assert visitor.participant.completion_code in visitor.page()
    roles = list(visitor.participant.trials.order_by("position").values_list("role", flat=True))
    assert sorted(roles[:5]) == ["task"] * 4 + ["trap"] and roles[5] == "questionnaire"

    given = [
        trial.answer["sure"] for trial in visitor.participant.trials.filter(role="task").order_by("position")
    ]
    assert list(table(exports.ratings_csv(extended)).sureness) == given
    assert list(table(exports.participants_csv(extended)).hand) == ["left"]
    assert list(table(exports.comments_csv(extended)).comment) == ["Both, really"]
    codebook = table(exports.codebook_csv(extended)).set_index(["file", "column"]).meaning
    assert codebook["ratings.csv", "sureness"] == "<b>Sure? From 1 (no) to 3 (yes)."
    assert codebook["participants.csv", "hand"] == "Which hand? One of left (Left), right (Right)."


def test_added_stages_are_in_the_settings_the_ethics_pack_and_a_simulation(extended, researcher, panel):
    Tab(panel, extended.page_url("stage") + "?index=4").send(text="Last page.")
    Tab(panel, extended.page_url("question") + "?stage=5&index=0").send(options="Port\nRight")
    extended.refresh_from_db()
    pack = panel.get(extended.page_url("ethics-pack")).text
    assert pack.index("Sure?") < pack.index("Last page.") < pack.index("Port") < pack.index("Thank you")
    copy = drafts.clone(extended, researcher, simulated=True)
    lifecycle.launch(copy, researcher)
    fill_with_simulated(copy)
    assert set(table(exports.participants_csv(copy)).hand) == {"Port", "right"}


def test_conditions_can_show_different_explanations_of_the_same_items(document, researcher, take_part):
    for item in document["items"]:
        length = len(item["data"]["tokens"])
        item["explanations"] = {
            "faint": {"type": "token_scores", "scores": [0.1] * length},
            "strong": {"type": "token_scores", "scores": [0.9] * length},
        }
    document["conditions"] = [
        {"key": "a", "label": "A", "source": {"explanation": "faint"}, "display": {"type": "heatmap"}},
        {"key": "b", "label": "B", "source": {"explanation": "strong"}, "display": {"type": "bars"}},
    ]
    study = load(document, researcher)
    lifecycle.launch(study, researcher)
    assert "xp-heatmap" in Visitor(study).begin().page() and "xp-bars" in Visitor(study).begin().page()
    take_part(study)
    ratings = table(exports.ratings_csv(study))
    assert set(zip(ratings.visualization_condition, ratings.saliency, strict=True)) == {
        ("a", 0.1),
        ("b", 0.9),
    }


def rating(document):
    return document["stages"][TRIALS]["questions"][0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file["stages"].reverse(), "stages: they must come in this order"),
        (lambda file: file["stages"].pop(TRIALS), "whose role is task"),
        (lambda file: file["stages"][TRIALS]["traps"].update(question="other"), "none of the questions"),
        (lambda file: file["stages"][TRIALS]["traps"].update(text="Choose."), "traps.text"),
        (lambda file: file["stages"][TRIALS]["questions"].append(SURE | {"name": "Rating"}), "two questions"),
        (lambda file: file["stages"][TRIALS]["questions"].append(SURE | {"column": "token"}), "two columns"),
        (lambda file: rating(file).update(points=5), "must ask everyone 'rating'"),
        (lambda file: rating(file).update(text="How much?"), "must contain {word}"),
        (lambda file: file["conditions"][0].update(key="a__b"), "conditions.0.key"),
        (lambda file: file["conditions"][0].update(display=None), "both a source and a display"),
        (lambda file: file["conditions"][0].update(source=None, display=None), "cannot show 'saliency'"),
        (
            lambda file: file["items"][0]["explanations"]["saliency"].update(type="token_scores", scores=[1]),
            "for each token",
        ),
        (lambda file: file["settings"].update(reference="median"), "settings: reference"),
        (lambda file: file.update(language="Klingon"), "language"),
        (lambda file: file.update(kind="poetry"), "kind"),
        (lambda file: file["stages"][CONSENT].update(text="nul\0"), "null character"),
    ],
)
def test_a_design_that_cannot_be_run_is_refused_with_its_cause(document, researcher, spoil, cause):
    spoil(document)
    with pytest.raises(InputError) as refusal:
        load(document, researcher)
    assert str(refusal.value).startswith("study.json: ") and cause in str(refusal.value)
    assert Study.objects.count() == 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file["conditions"][0]["source"].update(explanation="lime"), "no explanation “lime”"),
        (lambda file: file.update(text_language="de"), "another language"),
        (lambda file: file["stages"][INSTRUCTIONS].update(text="![A map](map.png)"), "missing picture"),
        (lambda file: file["stages"][TRIALS].update(items="later"), "marked for the stage “later”"),
    ],
)
def test_an_unfinished_draft_imports_and_cannot_be_launched(document, researcher, spoil, cause):
    spoil(document)
    with pytest.raises(InputError, match=cause):
        lifecycle.launch(load(document, researcher), researcher)
