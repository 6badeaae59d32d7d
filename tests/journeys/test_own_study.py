"""A researcher builds a study from their own items in Chromium, and people take it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from recruiting.services import lifecycle
from studies.models import Study
from tests.support import journey
from tests.support.items import draft_of, edit_design, json_lines, made_up_cases, stage_named
from tests.support.journey import PHONE, serious_faults
from tests.support.studies import Visitor, fill_blanks, participate

SHEET = Path(__file__).parents[1] / "studies" / "material" / "four-classes.xlsx"


def start_study(page, live, template):
    page.set_default_timeout(120_000)
    page.on("dialog", lambda dialog: dialog.accept())
    live.log_in(page)
    page.goto(f"{live.url}/admin/studies/study/add/")
    page.locator(f"button[value={template}]").click()


def use_file(page, path):
    page.get_by_label("A file of items").set_input_files(path)
    page.get_by_role("button", name="Use these items").click()
    expect(page.get_by_role("heading", name="is understood")).to_be_visible()
    page.get_by_role("button", name="Use these items").click()


def launch(page, live, places):
    page.get_by_role("link", name="Settings", exact=True).click()
    page.get_by_label("Consent").fill("Will you take part?")
    page.get_by_label("Places").fill(str(places))
    page.get_by_label("Least median time").fill("0")
    page.get_by_label("Most equal answers").fill("100")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Launch…").click()
    page.get_by_role("button", name="Launch the study").click()
    page.get_by_text("The study is open").wait_for()
    return Study.objects.get(owner=live.researcher)


READ_SCREEN = """() => ({
    html: document.querySelector("#trial").innerHTML,
    keys: [...document.querySelectorAll("#trial fieldset")].map((question) => {
        const asked = /choose “(.+)”/.exec(question.querySelector("legend").textContent)?.[1] ?? "sometimes";
        const captions = [...question.querySelectorAll(".caption")].map((caption) => caption.textContent);
        const key = 1 + Math.max(0, captions.findIndex((each) => each.includes(asked)));
        return question.matches("[data-optional]") ? "" : key;
    }).join(""),
})"""


def take(page, link):
    """By keyboard, obeying traps and skipping what is optional. Returns the HTML of each trial."""
    page.goto(link)
    page.locator("button[value=agree]").click()
    seen, position = [], -1
    while True:
        trial = f"#trials.ready:not([aria-busy]):not([data-position='{position}'])"
        found = page.wait_for_selector(f"{trial}, button[value=start], #completion-code")
        tag, position = found.evaluate("found => [found.tagName, found.dataset.position]")
        if tag == "STRONG":
            return seen
        if tag == "BUTTON":
            with page.expect_navigation():
                found.click()
            continue
        screen = page.evaluate(READ_SCREEN)
        seen.append(screen["html"])
        page.keyboard.type(screen["keys"])
        page.locator("#send").press("Enter")


def report_of(page, live, study):
    page.goto(live.url + study.page_url("results"))
    page.get_by_role("button", name="Analyse").click()
    report = page.frame_locator("iframe.report").locator("body")
    report.wait_for()
    return report


@pytest.mark.parametrize("kind", ["text", "tabular"])
def test_forward_simulation_with_and_without_lime_from_published_sheets(live, page, reference_data, kind):
    start_study(page, live, "forward-simulation")
    for sheet in ("learning", "test"):
        use_file(page, reference_data / "simulation-tests" / f"{kind}-{sheet}.xlsx")
    expect(page.get_by_role("heading", name="48 items in the study")).to_be_visible()
    page.get_by_role("link", name="Design", exact=True).click()
    page.get_by_role("link", name="Edit explanation").click()
    page.get_by_label("Label").fill("LIME")
    expect(page.frame_locator("#preview").get_by_text("Total evidence")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    study = launch(page, live, places=2)

    participate(study)
    seen = take(page, study.link)
    # Twice 16 examples and 32 tests, three traps and the demographics.
    assert len(seen) == 2 * (16 + 32) + 3 + 1
    assert (sum("Total evidence" in html for html in seen), sum("case-facts" in html for html in seen)) == (
        16,
        32,
    )
    assert study.participants.usable().count() == 2
    report = report_of(page, live, study)
    expect(report).to_contain_text("by 2 participants on 32 items")
    expect(report).to_contain_text("LIME")


def test_an_advice_study_on_texts_with_signed_highlights(live, page, tmp_path):
    (tmp_path / "reviews.jsonl").write_bytes(json_lines(made_up_cases(9)))
    start_study(page, live, "advice")
    use_file(page, tmp_path / "reviews.jsonl")
    page.get_by_role("link", name="Design", exact=True).click()
    page.get_by_role("button", name="Remove llm").click()
    expect(page.get_by_role("button", name="Remove llm")).to_be_hidden()
    for stage in ("example", "practice"):
        page.get_by_role("button", name=f"Set aside for {stage}").click()
        page.get_by_text(f"Set aside for “{stage}”").wait_for()
    page.get_by_role("link", name="Edit lime").click()
    page.get_by_label("Display").select_option("highlights")
    page.get_by_label("Top k").fill("2")
    page.get_by_label("Show the model's confidence").check()
    expect(page.get_by_label("Signed")).to_be_checked()
    expect(page.get_by_label("Show the weights")).to_be_hidden()
    preview = page.frame_locator("#preview")
    expect(preview.get_by_text("The model's confidence").first).to_be_visible()
    expect(preview.locator(".xp-highlights").first).to_be_visible()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Save").click()
    assert serious_faults(page) == []
    study = launch(page, live, places=2)

    seen = take(page, study.link)
    # One practice item with its feedback, and three of the six in the task.
    assert sum("xp-highlights" in html and "Against the prediction" in html for html in seen) == 2 + 3
    participate(study)
    expect(report_of(page, live, study)).to_contain_text("by 2 participants on 6 items")


def question(kind, name, **more):
    return {"type": kind, "name": name, "column": name, "text": f"Your {name}?", **more}


ENDS = {"lowest": "not at all", "highest": "entirely"}
EVERY_TYPE = [
    question(
        "choice",
        "genre_guess",
        options=[{"value": name, "label": name} for name in ("drama", "comedy", "a documentary", "other")],
    ),
    question("scale", "liking", points=11, first=0, **ENDS),
    question("scale", "agreement", points=4, between=["hardly", "mostly"], **ENDS),
    question("scale", "grade", points=21, **ENDS),
    question("slider", "trust", **ENDS),
    question("number", "stars", minimum=0, maximum=5, whole=False),
    question("text", "reason"),
]
ANSWERS = {
    "genre_guess": "comedy",
    "liking": 0,
    "agreement": 3,
    "grade": 10,
    "trust": 52,
    "stars": 3.5,
    "reason": "1 or\n2",
}


def at_every_type(page, live, **fields):
    def change(design):
        stage_named(design, "test")["traps"] = None
        design["stages"][2:-2] = [
            design["stages"][2],
            {"type": "questionnaire", "questions": EVERY_TYPE},
            stage_named(design, "test"),
        ]

    study = draft_of(live.researcher, "advice", made_up_cases(3), **fields)
    edit_design(study, change)
    lifecycle.launch(fill_blanks(study), live.researcher)
    visitor = Visitor(study).begin()
    page.goto(live.url + visitor.address)
    journey.trial_position(page)
    return visitor


@pytest.mark.parametrize("language", ["en", "ar"])
def test_every_type_of_question_works_by_keyboard_survives_a_reload_and_passes_axe(live, page, language):
    visitor = at_every_type(page, live, language=language)
    page.keyboard.type("2030\n")
    expect(page.locator("#incomplete")).to_be_visible()
    expect(page.get_by_role("slider")).to_be_focused()
    assert serious_faults(page) == []
    for _ in range(2):
        page.keyboard.press("ArrowUp")
    page.keyboard.press("Tab"), page.keyboard.type("35\n")
    expect(page.get_by_role("textbox", name="Your stars?")).to_be_focused()
    page.keyboard.press("Backspace"), page.keyboard.type(".5")
    page.keyboard.press("Tab"), page.keyboard.type("1 or\n2")

    page.reload()
    journey.trial_position(page)
    expect(page.locator("output")).to_have_text("52")
    page.keyboard.press("Enter")
    assert journey.trial_position(page, after=0) == 1
    assert visitor.participant.trials.get(position=0).answer == ANSWERS


def test_every_type_of_question_works_by_touch_on_a_phone(live, browser):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        visitor = at_every_type(page, live)
        assert (
            page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            and serious_faults(page) == []
        )
        for name in ("genre_guess", "liking", "agreement", "grade"):
            button = page.locator(f"[name={name}][value='{ANSWERS[name]}']")
            assert min(button.bounding_box()[side] for side in ("width", "height")) >= 24
            button.tap()
        # Touching the slider where it stands is an answer too.
        page.get_by_role("slider").tap()
        page.get_by_role("textbox", name="Your stars?").fill("3.5")
        page.get_by_role("textbox", name="Your reason?").fill("1 or\n2")
        page.get_by_role("button", name="Next").tap()
        assert journey.trial_position(page, after=0) == 1
        assert visitor.participant.trials.get(position=0).answer == ANSWERS | {"trust": 50}


@pytest.mark.parametrize("size", [journey.LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_new_researcher_launches_a_spreadsheet_in_six_screens(live, page, size):
    def arrived():
        page.wait_for_load_state()
        screens.append(page.url.rpartition("/")[2] or page.title().partition(" ·")[0])
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        assert serious_faults(page) == []

    screens = []
    page.set_viewport_size(size)
    live.log_in(page)
    page.goto(live.url)
    arrived()
    page.get_by_role("link", name="New study").click()
    arrived()
    page.get_by_role("button", name="Use this template").first.click()
    arrived()
    page.get_by_label("A file of items").set_input_files(SHEET)
    page.get_by_role("button", name="Use these items").click()
    arrived()
    page.get_by_role("button", name="Use these items").click()
    arrived()
    page.get_by_role("link", name="Launch…").click()
    arrived()
    page.get_by_label("Your name and institution").fill("the Test Lab")
    page.get_by_label("Contact address").fill("lab@example.org")
    page.get_by_label("How long data are kept").fill("ten years")
    page.get_by_role("button", name="Save and go on").click()
    assert page.url.endswith("/launch")
    page.get_by_role("button", name="Launch the study").click()

    assert screens[1:] == ["New study", "material", "items", "material", "launch"]
    page.goto(page.locator("#link").inner_text())
    expect(page.get_by_text("It is run by the Test Lab.")).to_be_visible()
    study = Study.objects.get(owner=live.researcher)
    assert (study.items.count(), list(study.condition_labels.values())) == (
        64,
        ["No explanation", "GPT-4 rationale", "LIME"],
    )


def test_a_stage_is_moved_without_leaving_its_place_on_the_page(live, page):
    study = live.make_study("advice", launch=False)
    page.set_viewport_size(journey.LAPTOP)
    live.log_in(page)
    page.goto(live.url + study.page_url("design"))
    page.evaluate("window.isSamePage = true")
    button = page.get_by_role("button", name="Move Questionnaire up")
    button.focus()
    start, scrolled = len(study.stages.root) - 2, page.evaluate("scrollY")
    for step in (1, 2):
        page.keyboard.press("Enter")
        expect(button).to_have_attribute("value", f"up stages {start - step}")
        expect(button).to_be_focused()
    assert (page.evaluate("[isSamePage, scrollY]"), scrolled > 0) == ([True, scrolled], True)
    assert Study.objects.get(pk=study.pk).stages[start - 2].type == "questionnaire"
