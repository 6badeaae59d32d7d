"""The examples of docs/items-file.md are read as the page says."""

import json
import re
from pathlib import Path

from explainee.files import Source
from explainee.items.case import Case
from explainee.items.questionnaire import read_questionnaire
from explainee.items.reading import read_cases

PAGE = (Path(__file__).parents[3] / "docs" / "items-file.md").read_text(encoding="utf-8")


def example(language, index=0):
    text = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[index]
    return Source(f"example.{language}", text.encode())


def test_the_item():
    [case] = read_cases(example("json")).cases
    assert case.explanations["lime"].tokens == ["Slow", "but", "moving."]


def test_the_parts_and_the_options():
    [changed], [question] = (read_cases(example("json", index)).cases for index in (1, 2))
    assert [part.heading for part in changed.parts] == ["Original", "Changed"]
    assert (question.truth, question.prediction) == ("Tibia", "Fibula")


def test_every_form_of_an_explanation():
    section = PAGE.partition("### Explanations")[2].partition("An explanation can bring")[0]
    forms = {form: json.loads(form) for form in re.findall(r"(?<!\[)`([{\[\"].+?)`", section)}
    inputs = {name: "r7.png" if "map" in name else "Slow but moving." for name in forms}
    cases = [Case(id="r7", input=inputs[name], explanations={"it": form}) for name, form in forms.items()]
    assert [case.explanations["it"].type for case in cases] == [
        "text",
        *["token_scores"] * 2,
        *["feature_weights"] * 3,
        "justification",
        *["picture"] * 2,
        "map",
        "parts",
        "data",
    ]


def test_the_questionnaire():
    rely, wary, role = read_questionnaire(example("csv"))
    assert (rely.keyed(7), wary.keyed(7), role.values) == (7, 1, ["Student", "Staff", "Other"])
