"""What happens to real participants, in Chromium."""

import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from annotation.services import tokens
from annotation.services.exports import ratings_source
from annotation.services.screening import plate_digits
from explainee.files import read_table
from explainee.text import Sentence, Token
from paradigms.word_rating import material
from recruiting.services import lifecycle
from tests.support import journey
from tests.support.studies import Visitor, let_time_pass


def resumed_at(page, live, answers, items=150):
    visitor = Visitor(live.make_study(items=items)).begin().answer(answers)
    page.goto(live.url + visitor.address)
    assert journey.trial_position(page) == answers
    return visitor


def stored(visitor):
    return list(visitor.participant.trials.filter(answered_at__isnull=False).order_by("position").values())


def answer(page, key):
    page.keyboard.press(key)
    page.keyboard.press("Enter")


def test_the_connection_drops_at_trial_40_and_returns(page, live):
    visitor = resumed_at(page, live, 39)
    page.context.set_offline(True)
    answer(page, "6")
    expect(page.get_by_text("has not been saved yet")).to_be_visible()
    answer(page, "1")
    assert len(stored(visitor)) == 39
    page.context.set_offline(False)
    assert journey.trial_position(page, after=39) == 40
    expect(page.get_by_text("has not been saved yet")).to_be_hidden()

    # This time the answer arrives, and it is the reply that is lost.
    page.route("**/answers/", lambda route: (route.fetch(), route.abort()), times=1)
    answer(page, "2")
    assert journey.trial_position(page, after=40) == 41
    assert [trial["answer"]["rating"] for trial in stored(visitor)[39:]] == [6, 2]


def test_no_code_appears_while_the_last_save_is_slow(page, live):
    visitor, held = resumed_at(page, live, 8, items=6), []
    page.route("**/answers/", lambda route: held.append(route))
    answer(page, "4")
    page.wait_for_timeout(500)
    assert visitor.participant.completion_code not in page.content() and len(stored(visitor)) == 8
    held[0].continue_()
    expect(page.locator("#completion-code")).to_have_text(visitor.participant.completion_code)


def test_a_reload_at_trial_75_shows_the_same_trial_and_is_recorded(page, live):
    visitor = resumed_at(page, live, 74)
    shown, answers = page.locator("#trial").inner_html(), stored(visitor)
    page.reload()
    assert (
        journey.trial_position(page) == 74
        and page.locator("#trial").inner_html().replace(' data-settled=""', "") == shown
    )
    assert stored(visitor) == answers and (len(answers), visitor.participant.reloads) == (74, 1)
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "74")


def test_going_back_or_using_a_stale_tab_changes_no_row(page, live):
    study = live.make_study()
    journey.begin(page, study.link)
    stale = page.context.new_page()
    stale.goto(page.url)
    journey.trial_position(stale)
    journey.rate(page, 3), journey.rate(page, 3)
    trials = study.participants.get().trials.order_by("position")
    before = list(trials.values())
    page.go_back()
    assert journey.trial_position(page, after=0) == 2
    assert journey.rate(stale, 7) == 2
    assert list(trials.values()) == before and study.participants.count() == 1


def test_enter_without_an_answer_asks_for_one(page, live):
    visitor = resumed_at(page, live, 0, items=6)
    answer(page, "8")
    expect(page.get_by_text("choose an answer first")).to_be_visible()
    assert stored(visitor) == []


def test_the_clock_starts_when_the_stimulus_is_painted(page, live):
    visitor, held = Visitor(live.make_study()).begin(), []
    page.clock.install()
    page.route("**/*.woff2", lambda route: held.append(route))
    page.goto(live.url + visitor.address, wait_until="domcontentloaded")
    while not held:
        page.wait_for_timeout(50)
    expect(page.locator(".xp-picture")).to_be_hidden()
    page.clock.fast_forward(3_600_000)
    held[0].continue_()
    journey.trial_position(page)
    page.clock.fast_forward(600_000)
    let_time_pass(visitor.address, 4_200_000)
    journey.rate(page)
    # Ten minutes after the painting, not seventy after the request.
    assert 600_000 <= stored(visitor)[0]["time_ms"] < 3_600_000


def test_the_painted_colours_and_bars_are_the_exported_shown_saliency(browser, live):
    words = ["<b>", "<unk>", "😀", "שלום", "extraordinary"]
    study = live.make_study("three-displays", launch=False, traps=0)
    sentences = [Sentence(str(n), tuple(Token(word, word, "obj") for word in words)) for n in range(6)]
    material.use_sentences(study, sentences)
    lifecycle.launch(study, live.researcher)
    painted = []
    with browser.new_context(color_scheme="dark", forced_colors="active") as context:
        page = context.new_page()
        journey.begin(page, study.link)
        for _ in range(6):
            assert page.locator(".xp-picture[translate=no] .xp-word").all_inner_texts() == words
            target = words.index(page.locator("legend [translate=no]").inner_text())
            if page.locator(".xp-bars").count():
                area, bar = (
                    page.locator(f".xp-scale {part}").nth(target).bounding_box() for part in ("svg", "rect")
                )
                painted.append(bar["height"] / area["height"])
            else:
                patch = Image.open(io.BytesIO(page.locator(".xp-word").nth(target).screenshot())).convert(
                    "RGB"
                )
                red, green, blue = max(patch.getcolors(10**6))[1]
                assert (red, green) == (255, blue)
                painted.append(1 - green / 255)
            journey.rate(page)
    ratings = read_table(ratings_source(study), ["shown_saliency"])
    assert painted == pytest.approx(list(ratings.numbers("shown_saliency")), abs=0.004)
    assert set(ratings.text("visualization_condition")) == {"saliency", "saliency-corrected", "bars"}


@pytest.mark.parametrize("template", ["three-displays", "factcheck-de", "decision"])
def test_every_page_passes_axe_and_works_by_keyboard_alone(page, live, template):
    def check():
        violations = Axe().run(page).response["violations"]
        assert [found for found in violations if found["impact"] in ("serious", "critical")] == []

    def press_button(step):
        for _ in range(10):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.value") == step:
                with page.expect_navigation():
                    return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {step}")

    study, addresses = live.make_study(template, items=4, traps=1, screens_colour_vision=True), set()
    page.on("request", lambda request: addresses.add(request.url.split("/")[2]))
    page.goto(study.link)
    check()
    press_button("agree")
    check()
    for digit in plate_digits(study.participants.get()):
        page.keyboard.press("Tab")
        page.keyboard.press(digit)
    press_button("screen")
    check()
    press_button("start")
    position = journey.trial_position(page)
    while position is not None:
        check()
        for _ in range(page.locator("#trial fieldset").count()):
            page.keyboard.press("2")
        page.keyboard.press("Enter")
        position = journey.trial_position(page, after=position)
    check()
    assert study.participants.get().status == "completed"
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    check()
    press_button("withdraw")
    assert page.url == live.url + tokens.page_of(study.participants.get(status="withdrawn"))
    assert addresses == {live.url.split("/")[2]}
