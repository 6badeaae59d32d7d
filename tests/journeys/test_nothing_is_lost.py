"""What only a browser shows: scrolling, focus, keys, storage and unsaved edits."""

import pytest
from playwright.sync_api import expect

from recruiting.services import lifecycle
from studies.models import Study
from tests.support import journey
from tests.support.studies import Visitor, participate

PHONE = {"width": 360, "height": 640}
SMALL_LAPTOP = {"width": 1366, "height": 650}


def at_trials(page, live, template="sentiment-en", **fields):
    visitor = Visitor(live.make_study(template, **fields)).begin()
    page.goto(live.url + visitor.address)
    journey.trial_position(page)
    return visitor


@pytest.mark.parametrize("window", [PHONE, SMALL_LAPTOP])
def test_each_trial_opens_at_its_top(page, live, window):
    page.set_viewport_size(window)
    at_trials(page, live, "decision", items=8)
    position, scrolled = 0, 0
    while position is not None:
        assert page.evaluate("scrollY") == 0
        expect(page.locator(".statement")).to_be_in_viewport(ratio=1)
        for question in page.locator("fieldset").all():
            question.locator("input").first.click()
        page.get_by_role("button", name="Next").scroll_into_view_if_needed()
        scrolled += page.evaluate("scrollY") > 0
        page.get_by_role("button", name="Next").click()
        position = journey.trial_position(page, after=position)
    assert scrolled >= 4


def test_the_plain_link_goes_on_in_the_same_browser_even_when_full_or_finished(page, live):
    study = live.make_study(places=2)
    journey.begin(page, study.link)
    journey.rate(page)
    page.goto(study.link)
    assert journey.trial_position(page) == 1 and study.participants.count() == 1

    participate(study)
    page.goto(study.link)
    page.locator("#trials.ready").wait_for()
    journey.rate_all(page)
    code = page.locator("#completion-code").inner_text()
    lifecycle.close(study, live.researcher)
    page.goto(study.link)
    expect(page.locator("#completion-code")).to_have_text(code)
    assert study.participants.count() == 2 and page.context.cookies() == []


def test_another_id_another_study_or_a_worthless_memory_makes_a_new_participant(page, live):
    study, other = live.make_study(), live.make_study()
    journey.begin(page, study.link)
    assert journey.begin(page, f"{study.link}?id=second") == journey.begin(page, other.link) == 0
    page.evaluate("Object.keys(localStorage).forEach((key) => localStorage.setItem(key, 'worthless'))")
    assert journey.begin(page, study.link) == 0
    assert (study.participants.count(), other.participants.count()) == (3, 1)


def test_the_journey_works_where_storage_is_refused(page, live):
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('refused') }})"
    )
    study = live.make_study()
    journey.begin(page, study.link)
    journey.rate_all(page)
    expect(page.locator("#completion-code")).to_have_text(study.participants.get().completion_code)


@pytest.mark.parametrize("items", [2, 1])
def test_a_comment_typed_while_the_answer_is_retried_is_stored_with_it(page, live, items):
    visitor = at_trials(page, live, items=items, traps=0)
    page.context.set_offline(True)
    page.keyboard.type("5\n")
    expect(page.get_by_text("has not been saved yet")).to_be_visible()
    page.get_by_text("Add a comment").click()
    page.get_by_role("textbox").fill("Typed\nmeanwhile")
    page.context.set_offline(False)
    # The page waits for whoever is still typing.
    expect(page.get_by_text("has not been saved yet")).to_be_hidden()
    page.keyboard.type(", 2 times")
    journey.trial_position(page, after=0)
    first = visitor.participant.trials.get(position=0)
    assert (first.answer, first.comment) == ({"rating": 5}, "Typed\nmeanwhile, 2 times")


def test_tab_leads_from_the_comment_to_next(page, live):
    at_trials(page, live)
    page.get_by_text("Add a comment").click()
    page.get_by_role("textbox").press("Tab")
    expect(page.get_by_role("button", name="Next")).to_be_focused()


def test_the_number_row_of_an_azerty_keyboard_answers_without_shift(page, live):
    at_trials(page, live)
    keyboard = page.context.new_cdp_session(page)
    for number, key in enumerate("&é\"'(-è", start=1):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": f"Digit{number}"})
        expect(page.locator(":checked")).to_have_value(str(number))


@pytest.mark.parametrize("template", ["factcheck-de", "decision"])
def test_scale_labels_can_be_read_on_a_phone(page, live, template):
    page.set_viewport_size(PHONE)
    at_trials(page, live, template)
    labels = page.locator(".question-scale .caption:not(:empty)")
    assert labels.evaluate_all("all => all.map((label) => getComputedStyle(label).fontSize)") == ["14px"] * 2
    lowest, highest = (label.bounding_box() for label in labels.all())
    assert 0 < lowest["x"] < lowest["x"] + lowest["width"] < highest["x"] < PHONE["width"] - highest["width"]


@pytest.mark.parametrize("button", ["Launch…", "Preview", "Clone"])
def test_leaving_an_edited_form_asks_first(page, live, button):
    study, asked = live.make_study(launch=False), []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    live.log_in(page)
    page.goto(live.url + study.page_url("settings"))
    page.get_by_label("Consent").click()
    page.get_by_label("Consent").fill("Edited.")
    with page.expect_event("dialog"):
        page.locator(".heading").get_by_text(button).click(no_wait_after=True)
    expect(page.get_by_label("Consent")).to_have_value("Edited.")

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The settings were saved")).to_be_visible()
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("Check the design")).to_be_visible()
    assert (
        asked == ["beforeunload"]
        and Study.objects.get(owner=live.researcher).stages.consent.text == "Edited."
    )


def test_a_double_click_on_create_makes_one_study(page, live):
    live.log_in(page)
    page.goto(f"{live.url}/admin/studies/study/add/")
    page.get_by_role("button", name="Use this template: sentiment-en").dblclick(delay=20)
    expect(page.get_by_role("heading", name="Choose the sentences")).to_be_visible()
    assert Study.objects.filter(owner=live.researcher).count() == 1
