"""What a participant means is what is stored, in Chromium: typed numbers, scrolling, keys and pictures."""

import pytest
from playwright.sync_api import expect

from annotation.services.screening import plate_digits
from recruiting.services import lifecycle
from studies.models import Picture
from tests.journeys.test_own_study import ENDS, PHONE, question, serious_faults
from tests.support import journey
from tests.support.items import draft_of, edit_design, made_up_cases, png, stage_named
from tests.support.numerals import READINGS
from tests.support.studies import Visitor, fill_blanks, let_time_pass

ARABIC_DIGITS = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")
AGE = question("number", "age", minimum=18, maximum=110, optional=True)
AMOUNT = question("number", "amount", minimum=-5000, maximum=5000, whole=False)
PET = question("choice", "pet", options=[{"value": name, "label": name} for name in ("cat", "dog")])
LIKING = question("scale", "liking", points=5, **ENDS)
TRUST = question("slider", "trust", **ENDS)


def optional(*questions):
    return [each | {"optional": True} for each in questions]


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as context:
        yield context.new_page()


def launched(live, study, change):
    edit_design(study, change)
    lifecycle.launch(fill_blanks(study), live.researcher)
    return study


def asked(page, live, *pages, **fields):
    """Open a study that starts with these pages of questions."""

    def change(design):
        questionnaires = [{"type": "questionnaire", "questions": questions} for questions in pages]
        design["stages"][3:-1] = [*questionnaires, stage_named(design, "test")]

    study = launched(live, draft_of(live.researcher, "advice", made_up_cases(4), **fields), change)
    visitor = Visitor(study).begin()
    page.goto(live.url + visitor.address)
    journey.trial_position(page)
    return visitor


def stored(visitor):
    answered = visitor.participant.trials.exclude(answered_at=None).order_by("position")
    return list(answered.values_list("answer", flat=True))


def send(page):
    position = journey.trial_position(page)
    page.locator("#send").click()
    journey.trial_position(page, after=position)


def problem(page):
    """Return what the page says of a number, without the invisible marks of direction."""
    return page.locator(".problem").inner_text().replace("\u2066", "").replace("\u2069", "").split("\n")


# Numbers


def test_the_page_reads_numbers_as_the_server_does(page, live):
    page.goto(live.make_study().link)
    read = """async (texts) => {
        const { readings } = await import("/static/annotation/numerals.js");
        return Object.fromEntries(texts.map((text) => [text, readings(text)]));
    }"""
    assert page.evaluate(read, list(READINGS)) == READINGS


def test_a_german_decimal_comma_is_kept_and_an_ambiguous_number_is_asked_about(page, live):
    names = ["plain", "small", "large", "round"]
    visitor = asked(page, live, *([AMOUNT | {"name": name, "column": name}] for name in names), language="de")
    page.keyboard.type("2,5\n")
    journey.trial_position(page, after=0)
    for typed, offered, chosen in [
        ("1,234", ["1,234 (zwischen 1 und 2)", "1234"], 0),
        ("-1.234", ["-1.234 (zwischen -2 und -1)", "-1234"], 1),
        ("1.000", ["1", "1000"], 1),
    ]:
        page.get_by_role("textbox").first.fill(typed)
        page.locator("#send").click()
        assert problem(page) == ["Welche Zahl meinen Sie?", *offered]
        page.locator(".problem button").nth(chosen).press("Enter")
        send(page)
    assert stored(visitor) == [{"plain": 2.5}, {"small": 1.234}, {"large": -1234}, {"round": 1000}]


def test_arabic_digits_pass_the_colour_plates_and_give_an_age(page, live):
    def change(design):
        design["stages"][1]["colour_vision"] = True
        design["stages"][3:-1] = [{"type": "questionnaire", "questions": [AGE]}, stage_named(design, "test")]

    study = launched(live, draft_of(live.researcher, "advice", made_up_cases(4), language="ar"), change)
    page.goto(study.link)
    page.locator("button[value=agree]").click()
    boxes = page.locator("[name=digit]")
    boxes.first.fill("ب")
    page.locator("#send").click()
    assert problem(page) == [study.words["not_a_number"]]
    boxes.first.fill("")
    # Enter leads to the next disc, and sends the page only after the last.
    for digit in plate_digits(study.participants.get()):
        page.keyboard.type(digit.translate(ARABIC_DIGITS) + "\n")
    page.locator("button[value=start]").click()
    journey.trial_position(page)
    page.get_by_role("textbox").first.press_sequentially("٣٤")
    send(page)
    assert study.participants.get().trials.get(position=0).answer == {"age": 34}


def test_an_optional_number_that_cannot_be_stored_says_why(page, live):
    visitor = asked(page, live, [AGE, *optional(PET)])
    box = page.get_by_role("textbox", name="Your age?")
    for typed, reason in {
        "17": "Please type a number from 18 to 110.",
        "34,5": "Please type a whole number.",
        "thirty": "We cannot read this as a number. Please type it in digits, without words or units.",
    }.items():
        box.fill(typed)
        page.locator("#send").click()
        assert problem(page) == [reason]
        expect(box).to_be_focused()
    assert serious_faults(page) == [] and stored(visitor) == []
    box.fill("")
    send(page)
    assert stored(visitor) == [{"age": None, "pet": None}]


# Keys


def test_enter_leads_through_the_open_questions_and_skips_none(page, live):
    visitor = asked(page, live, [AGE, *optional(PET, LIKING)])
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Your age?")).to_be_focused()
    page.keyboard.type("21\n")
    for following in ("[value=cat]", "[name=liking][value='1']", "#send"):
        expect(page.locator(following)).to_be_focused()
        assert page.locator(":checked").count() == 0 and stored(visitor) == []
        page.keyboard.press("Enter")
    journey.trial_position(page, after=0)
    assert stored(visitor) == [{"age": 21, "pet": None, "liking": None}]


def test_two_keys_spell_one_point_of_a_scale(page, live):
    long = question("scale", "long", points=11, first=0, **ENDS)
    signed = question("scale", "signed", points=7, first=-3, **ENDS)
    visitor = asked(page, live, [long, signed, AGE])
    page.keyboard.type("10-245\n")
    journey.trial_position(page, after=0)
    assert stored(visitor) == [{"long": 10, "signed": -2, "age": 45}]


def test_a_held_key_reaches_neither_the_next_question_nor_the_next_trial(page, live):
    visitor = asked(page, live, [PET, AGE], optional(LIKING))
    for _ in range(3):
        page.keyboard.down("2")
    page.keyboard.up("2")
    page.keyboard.type("40")
    page.keyboard.down("Enter")
    journey.trial_position(page, after=0)
    for _ in range(5):
        page.keyboard.down("Enter")
    expect(page.locator("#trial")).to_be_focused()
    assert stored(visitor) == [{"pet": "dog", "age": 40}]


def test_the_second_half_of_a_double_click_acts_on_no_later_screen(page, live):
    def second_click(target):
        box = target.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down(click_count=2), page.mouse.up(click_count=2)

    visitor = asked(page, live, [AGE], optional(PET, TRUST))
    send(page)
    for target in ("[value=dog]", "[type=range]", "#send"):
        second_click(page.locator(target))
    assert page.locator(":checked, [type=range]:not([data-untouched])").count() == 0
    assert journey.trial_position(page) == 1
    page.locator("[value=cat]").dblclick()
    send(page)
    assert stored(visitor)[1] == {"pet": "cat", "trust": None}

    page.goto(visitor.participant.study.link + "?id=another")
    page.locator("button[value=agree]").click()
    expect(page.locator("button[value=start]")).to_be_enabled()
    second_click(page.locator("button[value=start]"))
    page.reload()
    expect(page.locator("button[value=start]")).to_be_visible()


def test_the_second_half_of_a_double_tap_answers_nothing(phone, live):
    asked(phone, live, [AGE], optional(PET))
    touch = phone.context.new_cdp_session(phone)

    def tap(target, seconds):
        box = phone.locator(target).bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": seconds}
            )

    # Next stays in one place, and the taps carry their own times, however slow the machine is.
    phone.locator("#send").evaluate("button => Object.assign(button.style, {position: 'fixed', bottom: 0})")
    now = phone.evaluate("Date.now()") / 1000
    tap("#send", now)
    journey.trial_position(phone, after=0)
    tap("#send", now + 0.2)
    tap("[value=dog]", now + 2)
    expect(phone.locator("[value=dog]")).to_be_checked()
    assert journey.trial_position(phone) == 1


# Scrolling

LONG_PAGE = [LIKING | {"name": f"liking{number}", "column": f"liking{number}"} for number in range(8)]


def swipe(page, share, across=0, down=0):
    """Put a finger on the slider, at this share of its width, and move it by some pixels."""
    box, touch = page.get_by_role("slider").bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + share * box["width"], box["y"] + box["height"] / 2
    for step in range(11):
        point = {"x": x + across * step / 10, "y": y + down * step / 10}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    # A finger that rests before it lifts leaves the page still.
    page.wait_for_timeout(200)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_scroll_that_starts_on_a_slider_neither_answers_nor_changes_it(phone, live):
    visitor = asked(phone, live, optional(LIKING, TRUST, *LONG_PAGE))
    swipe(phone, 0.87, down=-100)
    assert phone.evaluate("scrollY") > 0
    expect(phone.locator("output")).to_be_empty()
    swipe(phone, 0.5, across=-200)
    expect(phone.locator("output")).to_have_text("0")
    swipe(phone, 0.87, down=60)
    phone.reload()
    send(phone)
    assert stored(visitor)[0]["trust"] == 0


def test_neither_the_wheel_nor_a_scroll_key_changes_an_answer(page, live):
    visitor = asked(page, live, optional(AGE, PET, TRUST, *LONG_PAGE))
    for target in ("[name=age]", "[value=cat]", "[type=range]"):
        page.locator(target).click()
        if target == "[name=age]":
            page.keyboard.type("34")
        for key in ("ArrowDown", "PageDown", "ArrowUp", "PageUp", "End"):
            page.keyboard.press(key)
        page.locator(target).hover()
        page.mouse.wheel(0, 120)
    assert page.evaluate("scrollY") > 0
    send(page)
    assert [stored(visitor)[0][name] for name in ("age", "pet", "trust")] == [34, "cat", 50]


# Taking an answer back


@pytest.mark.parametrize("device", ["mouse", "touch", "keyboard"])
def test_an_optional_answer_can_be_cleared(request, live, device):
    page = request.getfixturevalue("phone" if device == "touch" else "page")
    visitor = asked(page, live, [*optional(PET, LIKING, TRUST), PET | {"name": "needed", "column": "needed"}])
    clear = page.get_by_role("button", name="Clear this answer")
    expect(clear).to_have_count(0)
    for control in page.locator("fieldset").locator("input:is([type=range], [value=dog], [value='3'])").all():
        control.tap() if device == "touch" else control.click()
    expect(clear).to_have_count(3)
    assert serious_faults(page) == []
    for _ in range(2):
        {"mouse": clear.last.click, "touch": clear.last.tap, "keyboard": lambda: clear.last.press("Enter")}[
            device
        ]()
    page.locator("[name=pet]:checked").press("Delete")
    page.reload()
    send(page)
    assert stored(visitor) == [{"pet": None, "liking": None, "trust": None, "needed": "dog"}]


# Pictures


def study_with_pictures(live):
    cases = made_up_cases(4, explanations={"map": "map.png"})
    study = draft_of(live.researcher, "advice", cases)
    Picture.objects.create(study=study, name="map.png", content=png(), media_type="image/png", digest="map")

    def change(design):
        design["conditions"], design["plan"] = design["conditions"][1:], None
        design["stages"][2] = {"type": "instructions", "text": "Look: ![A map](map.png)"}
        design["stages"][3:-1] = [stage_named(design, "test") | {"first_questions": [], "traps": None}]

    return launched(live, study, change)


def failing(page, pattern):
    """Make these requests fail. Returns their list, which grows."""
    failed = []
    page.route(pattern, lambda route: (failed.append(route.request.url), route.abort()))
    return failed


def test_a_picture_whose_request_fails_once_is_shown_before_the_trial_starts(page, live):
    visitor = Visitor(study_with_pictures(live)).begin()
    page.route("**/pictures/*", lambda route: route.abort(), times=1)
    page.goto(live.url + visitor.address)
    journey.trial_position(page)
    assert page.locator("#trial img").evaluate("image => image.naturalWidth") == 60


def test_no_answer_is_taken_and_no_time_counted_while_a_picture_is_missing(page, live):
    visitor, failed = Visitor(study_with_pictures(live)).begin(), failing(page, "**/pictures/*")
    page.clock.install()
    page.goto(live.url + visitor.address)
    expect(page.get_by_text("The pictures have not loaded yet")).to_be_visible()
    page.keyboard.type("11\n")
    page.locator("#send").click()
    page.clock.fast_forward(3_600_000)
    let_time_pass(visitor.address, 3_600_000)
    expect(page.locator("legend").first).to_be_hidden()
    page.unroute("**/pictures/*")
    assert journey.trial_position(page) == 0 and stored(visitor) == [] and failed
    expect(page.get_by_text("The pictures have not loaded yet")).to_be_hidden()
    assert page.locator(":checked").count() == 0
    page.keyboard.type("11\n")
    journey.trial_position(page, after=0)
    assert visitor.participant.trials.get(position=0).time_ms < 3_600_000


def test_instructions_wait_for_their_pictures(page, live):
    failing(page, "**/pictures/*")
    page.goto(study_with_pictures(live).link)
    page.locator("button[value=agree]").click()
    expect(page.get_by_text("The pictures have not loaded yet")).to_be_visible()
    expect(page.get_by_role("button", name="Start")).to_be_disabled()
    page.unroute("**/pictures/*")
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
    assert page.get_by_alt_text("A map").evaluate("image => image.naturalWidth") == 60


def test_a_heatmap_waits_for_the_style_sheet_that_colours_it(page, live):
    visitor = Visitor(live.make_study()).begin()
    page.route("**/display.css", lambda route: route.abort(), times=1)
    page.goto(live.url + visitor.address)
    journey.trial_position(page)
    colours = page.locator(".xp-word").evaluate_all(
        "all => all.map((word) => getComputedStyle(word).backgroundColor)"
    )
    assert len(set(colours)) > 1


# Directions


def test_a_text_runs_as_its_language_does_unless_all_its_letters_run_the_other_way(page, live):
    texts = {"mixed": "LIME طريقة للشرح", "english": "Do you agree?"}
    asked(
        page,
        live,
        [PET | {"name": name, "column": name, "text": texts[name]} for name in texts],
        language="ar",
    )
    directions = page.locator("legend").evaluate_all(
        "all => all.map((each) => getComputedStyle(each).direction)"
    )
    assert directions == ["rtl", "ltr"]


def test_the_buttons_of_a_comparison_stand_as_its_pair_does_in_arabic(page, live):
    study = draft_of(live.researcher, "preference", made_up_cases(6), language="ar")
    lifecycle.launch(fill_blanks(study), live.researcher)
    journey.begin(page, study.link)
    left, right = (page.locator(f"[value={side}]").bounding_box()["x"] for side in ("left", "right"))
    assert left < right
