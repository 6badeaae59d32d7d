"""What a participant is sent of an item: nothing that the screen hides, and no text that could act."""

import json
import re

import pytest
from bs4 import BeautifulSoup

from annotation.services.earnings import right_answers
from explainee.errors import InputError
from studies import markdown
from studies.registry import task_of
from tests.support import building
from tests.support.building import Builder
from tests.support.items import Rehearsed, draft_of, made_up_cases, png
from tests.support.studies import Visitor

HOSTILE = [
    "<script>alert(1)</script>",
    '<img src=x onerror="alert(1)">',
    "[press](javascript:alert(1))",
    "[press](JaVaScRiPt&#58;alert(1))",
    "[press](data:text/html,x)",
    "[withdraw](../withdraw/)",
    "[press](//example.org)",
    "![spy](https://example.org/pixel.png)",
    '![a" onerror="alert(1)](missing.png)',
    "<iframe src=//example.org></iframe>",
    "<style>*{display:none}</style>",
    '```"><script>alert(1)</script>\ncode\n```',
    "<form><input name=answer value=good></form>",
]


def steps_of(visitor):
    """Yield each trial with all that the server sends for it."""
    for trial in visitor.participant.trials.order_by("position"):
        visitor.read_instructions_before(trial)
        sent = visitor.client.get(visitor.api).json()
        assert sent["position"] == trial.position
        yield trial, json.dumps(sent, ensure_ascii=False) + visitor.page()
        visitor.answer(1)


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_markdown_stays_text(text):
    for html in (markdown.item_html(text, {}), markdown.caption_html(text)):
        for tag in BeautifulSoup(html, "html.parser").find_all():
            assert tag.name in ("p", "pre", "code", "br", "em") and set(tag.attrs) <= {"class"}, html


def test_markdown_gives_lists_tables_code_and_links_and_leaves_arithmetic_alone():
    text = "- **one**\n\n|a|b|\n|-|-|\n|1|2|\n\n`x` is 2*3*4. See [this](https://example.org/a)."
    page = BeautifulSoup(markdown.item_html(text, {}), "html.parser")
    assert [page.select_one(each).text for each in ("li strong", "td", "code")] == ["one", "1", "x"]
    assert page.a.attrs == {"href": "https://example.org/a", "target": "_blank", "rel": ["noreferrer"]}
    assert "2*3*4" in page.text


@pytest.mark.parametrize("is_markdown", ["on", False])
def test_no_part_of_an_item_can_put_a_tag_on_the_page(researcher, is_markdown):
    text = "**bold** " + " ".join(HOSTILE[:4])
    parts = {"parts": [{"heading": HOSTILE[0], "text": text}, text]}
    case = {"input": parts, "options": [text, "Other"], "truth": text, "prediction": text}
    cases = [case | {"id": number, "explanations": {"why": parts}} for number in range(2)]
    built = Builder(researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    built.save("design", action="remove conditions 0").condition("why", markdown=is_markdown)
    visitor = Visitor(built.launch()).begin()
    visitor.press("start", page=1)

    screen = BeautifulSoup(visitor.client.get(visitor.api).json()["html"], "html.parser")

    assert HOSTILE[0] in screen.text and not screen.select("script, img, a, [onerror]")
    assert bool(screen.select("strong")) == bool(is_markdown)


def test_advice_other_conditions_and_pictures_names_are_not_sent(researcher):
    colours = {"secret-case.png": "red", "secret-right.png": "green", "secret-wrong.png": "blue"}
    colours |= {"secret-reason.png": "black"}
    case = {
        "input": {"picture": "secret-case.png"},
        "options": ["secret-right.png", "secret-wrong.png"],
        "truth": "secret-right.png",
        "prediction": "secret-wrong.png",
        "confidence": 0.8765,
        "covariates": {"note": "secret"},
        "explanations": {
            "words": {"parts": ["Reasoning", {"picture": "secret-reason.png"}]},
            "map": {"map": [[0, 1]]},
        },
    }
    built = Builder(researcher, "advice").use_cases([case | {"id": f"secret-{n}"} for n in range(3)])
    built.add_pictures({name: png(colour) for name, colour in colours.items()})
    study = built.only_the_task().stage("test", shuffles_options="on").launch()
    reason = study.pictures.get(name="secret-reason.png").get_absolute_url()
    visitor, explained = Visitor(study).begin(), []

    for trial, sent in steps_of(visitor):
        assert "secret" not in sent and "8765" not in sent and "88%" not in sent
        shown = (reason in sent, "Reasoning" in sent, "data:image/png" in sent)
        assert ("case-facts" in sent) == (trial.role == "task")
        if any(shown):
            explained.append((trial.role, trial.condition, *shown))
        for address in re.findall(r'<img src=\\"(/[^\\]+)', sent):
            assert "secret" not in str(visitor.client.get(address).headers)

    assert sorted(explained) == [("task", "map", False, False, True), ("task", "words", True, True, False)]


def test_each_condition_gives_and_exports_its_own_advice(researcher):
    built = building.answers_with_sources(researcher, None)
    ratings = Rehearsed(built.draft()).ratings
    assert list(ratings.prediction == ratings.truth) == list(ratings.condition == "right")

    for trial, sent in steps_of(Visitor(built.launch()).begin()):
        if trial.role == "task":
            says_yes = (trial.item.data["truth"] == "yes") == (trial.condition == "right")
            assert ("/primes" in sent, "/others" in sent) == (says_yes, not says_yes)


def test_an_estimate_earns_its_share_of_the_bonus_by_its_closeness(researcher):
    cases = [{"id": truth, "input": "A flat", "truth": truth, "prediction": 150} for truth in (100, 200, 300)]
    built = Builder(researcher, "estimation").use_cases(cases).only_the_task().without_first_answer()
    built.save("question", f"stage={built.index_of('test')}&index=0", tolerance="40")
    visitor = Visitor(built.stage("test", trap_count=0).launch()).begin()
    visitor.press("start", page=1)
    trials = visitor.participant.trials.filter(role="task").order_by("position")
    for trial in trials:
        guess = {"100": "100", "200": "210", "300": "500"}[trial.item.name]
        assert visitor.send(trial.position, {"final_answer": guess}).status_code == 200

    # Errors of 0, 10 and 200, of which 40 earns nothing: 1 + 0.75 + 0.
    assert right_answers(task_of(built.study), list(trials.all())) == 1.75


def test_open_answers_are_typed_and_marked_whatever_their_case(researcher):
    cases = [
        {"id": number, "input": "Where?", "truth": f"Town {number}", "prediction": "Nowhere"}
        | {"also_right": [f"T{number}"]}
        for number in range(101)
    ]
    built = Builder(researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    visitor = Visitor(built.stage("test", trap_count=0, per_participant=3).launch()).begin()
    visitor.press("start", page=1)
    trials = visitor.participant.trials.filter(role="task").order_by("position")
    for trial, typed in zip(trials, (" town  {}.", "t{}", "nowhere"), strict=True):
        assert "Town" not in visitor.client.get(visitor.api).text
        answer = {"final_answer": typed.format(trial.item.name), "sureness": 3}
        assert visitor.send(trial.position, answer).status_code == 200
    assert right_answers(task_of(built.study), list(trials.all())) == 2


@pytest.mark.parametrize(
    ("template", "changes", "cause"),
    [
        ("advice", {"options": ["good"]}, "row 1.*only one option"),
        ("advice", {"options": ["yes", "no"]}, "row 1.*“good”, is neither one of the options"),
        ("advice", {"options": ["good", "bad", "x" * 1001]}, "row 1.*1,000"),
        ("advice", {"explanations": {"map": {"map": [[1]]}}}, "row 1.*drawn over the input's picture"),
        (
            "advice",
            {"input": "a.png", "explanations": {"map": {"map": [[1], [1, 2]]}}},
            "row 1.*the first has 1",
        ),
        ("estimation", {}, "r0.*where a number is needed"),
    ],
)
def test_material_that_cannot_be_shown_as_meant_is_refused(researcher, template, changes, cause):
    with pytest.raises(InputError, match=cause):
        draft_of(researcher, template, made_up_cases(2, **changes))


def test_prices_do_not_become_buttons_in_silence(researcher):
    cases = [{"input": "A flat", "truth": 100 + n, "prediction": 200 + n} for n in range(12)]
    with pytest.raises(InputError, match=r"all 24 as buttons.*estimation"):
        Builder(researcher, "advice").use_cases(cases).only_the_task().launch()
