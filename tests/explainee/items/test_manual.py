"""The examples of docs/items-file.md are read as the page says."""

import json
import re
from pathlib import Path

from explainee.files import Source
from explainee.items.case import Case
from explainee.items.questionnaire import read_questionnaire
from explainee.items.reading import read_cases

PAGE = (Path(__file__).parents[3] / "docs" / "items-file.md").read_text(encoding="utf-8")


def example(language):
    [text] = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return Source(f"example.{language}", text.encode())


def test_the_item():
    [case] = read_cases(example("json")).cases
    assert case.explanations["lime"].tokens == ["Slow", "but", "moving."]


def test_every_form_of_an_explanation():
    section = PAGE.partition("### Explanations")[2].partition("## Tables")[0]
    forms = {form: json.loads(form) for form in re.findall("`(.+?)`", section)}
    case = Case(id="r7", input="Slow but moving.", explanations=forms)
    assert [explanation.type for explanation in case.explanations.values()] == [
        "text",
        *["token_scores"] * 2,
        *["feature_weights"] * 3,
        "justification",
        *["picture"] * 2,
    ]


def test_the_questionnaire():
    rely, wary, role = read_questionnaire(example("csv"))
    assert (rely.keyed(7), wary.keyed(7), role.values) == (7, 1, ["Student", "Staff", "Other"])
