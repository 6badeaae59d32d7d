"""Designs with a procedure or a display of their own: built in the panel, taken in Chromium, and analysed."""

import io
import json
import socket
from zipfile import ZipFile

import pandas as pd
import pytest
from playwright.sync_api import expect

from analysis.services.reports import analyse_now
from annotation.models import Event
from annotation.services import exports
from recruiting.services import review
from studies.registry import task_of
from studies.services import jobs
from tests.support import building, journey
from tests.support.building import Builder
from tests.support.items import made_up_cases
from tests.support.journey import LAPTOP, PHONE, serious_faults
from tests.support.studies import Visitor, logged_in

NEXT_SCREEN = "#trials.ready:not([aria-busy]):not([data-position='{}']), .sheet-instructions, .sheet-end"
# A person's browser does not say that a program drives it.
AS_A_PERSON = "Object.defineProperty(Navigator.prototype, 'webdriver', {get: () => false})"


def take_part(page, live, study, act, audited=frozenset()):
    """Go through a study by its pages, with right answers. `act` does what else a trial is for.

    The first trial of each `audited` condition must fit both screens, and pass the accessibility check.
    """
    page.goto(live.url + Visitor(study, id=f"person-{study.participants.count()}").address)
    participant = study.participants.latest("pk")
    page.locator("button[value=agree]").click()
    position, checked = -1, set()
    while True:
        page.locator(NEXT_SCREEN.format(position)).wait_for()
        if page.locator(".sheet-end").count():
            participant.refresh_from_db()
            return participant
        if page.locator(".sheet-instructions").count():
            with page.expect_navigation():
                page.locator("button[value=start]").click()
            continue
        position = journey.trial_position(page)
        trial = participant.trials.get(position=position)
        if trial.role == "task" and trial.condition in audited - checked:
            checked.add(trial.condition)
            for size in (PHONE, LAPTOP):
                page.set_viewport_size(size)
                assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
            assert serious_faults(page) == []
        act(page, trial)
        if trial.item_id:
            right = trial.shown.get("expected") or trial.item.data["truth"]
            page.evaluate(
                """(right) => document.querySelectorAll("fieldset:has([type=radio])").forEach((question) => {
                    const options = [...question.querySelectorAll("input")];
                    (options.find((option) => option.value === right) ?? options[2]).click();
                })""",
                right,
            )
        # Right after a scroll, Chromium can give a click to the frame that was in that place before.
        page.locator("#send").press("Enter")


def analysed(study):
    job = analyse_now(study, study.owner, {})
    bundle = ZipFile(io.BytesIO(jobs.download_of(job, "publication.zip")))
    measures = pd.read_csv(bundle.open("measures.csv")).set_index(["measure", "condition"])["estimate"]
    return measures, bundle.read("methods.txt").decode(), job.result["answer"]


def events_in(study, *kinds):
    table = pd.read_csv(io.StringIO("".join(exports.DOWNLOADS["events.csv"](study))), dtype=str).fillna("")
    return table[table["event"].isin(kinds)][["event", "target", "value"]].to_numpy().tolist()


def first_trial(page, live, study):
    visitor = Visitor(study).begin()
    trial = visitor.participant.trials.earliest("position")
    visitor.read_instructions_before(trial)
    page.goto(live.url + visitor.address)
    journey.trial_position(page)
    return trial


def send(page, trial):
    page.locator("#send").press("Enter")
    journey.trial_position(page, after=trial.position)
    trial.refresh_from_db()
    return trial.answer


def one_condition(live, **condition):
    cases = made_up_cases(3, explanations={"llm": "Its reasons."})
    built = Builder(live.researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    built.save("design", action="remove conditions 0").stage("test", trap_count=0)
    return built.condition("llm", **condition)


def test_cognitive_forcing(live, page):
    study = (
        building.cognitive_forcing(live.researcher, wait=1, count=2)
        .stage("test", trap_count=0)
        .remove_stages("questionnaire")
        .launch(places=5)
    )
    advice = page.locator(".case-facts")

    def act(page, trial):
        if trial.role == "task" and trial.condition == "on-request":
            expect(advice).to_have_count(0)
            if trial.display_index == 0:
                page.get_by_role("button", name="Show the model's advice").press("Enter")
                expect(advice).to_be_visible()
        elif trial.item_id:
            expect(advice).to_have_count(int(trial.role == "task" and trial.condition != "alone"))

    people = [take_part(page, live, study, act, {"on-request", "after-a-wait"}) for _ in study.conditions]

    waited = people[2].trials.filter(role="task")
    assert all(
        (each.answered_at - each.events.get(kind="started").received_at).seconds >= 1 for each in waited
    )
    assert events_in(study, "advice") == [
        ["advice", way, ""] for way in ("on request", *["after a wait"] * 2)
    ]
    measures, methods, _ = analysed(study)
    assert measures["advice_opened"].to_dict() == {"on-request": 0.5}
    assert measures["accuracy"].to_dict() == dict.fromkeys(study.condition_labels, 1)
    assert "the advice appeared after 1 s" in methods


def test_costs_and_benefits(live, page, reference_data):
    study = building.costs_and_benefits(live.researcher, reference_data, count=4).launch(places=2)

    def act(page, trial):
        if trial.condition.startswith("map"):
            page.locator(".case-explanation .enlarge").click()
            page.keyboard.press("Escape")

    people = [take_part(page, live, study, act) for _ in range(2)]

    assert [study.payments.get(participant=each).amount for each in people] == [2 * 5, 2 * 13]
    assert events_in(study, "enlarged") == [["enlarged", "explanation 1", ""]] * 2
    measures, methods, _ = analysed(study)
    assert set(measures["accuracy"].index) == set(study.condition_labels)
    assert "read instructions (only in “No explanation, hard” and “map, hard”)" in methods


def test_answers_with_sources(live, page):
    study = building.answers_with_sources(live.researcher, None).stage("test", trap_count=0).launch(places=1)
    page.context.route("https://example.org/**", lambda route: route.fulfill(body="A list"))

    def act(page, trial):
        if trial.condition == "wrong":
            with page.context.expect_page() as opened:
                page.get_by_role("link", name="this list").click()
            opened.value.close()

    take_part(page, live, study, act)

    shown = study.participants.get().trials.filter(condition="wrong").order_by("position")
    links = [each.item.explanations["wrong"].text.split("(")[1].rstrip(").") for each in shown]
    assert events_in(study, "followed") == [["followed", link, ""] for link in links]
    assert analysed(study)[0]["followed_link"].to_dict() == {"right": 0, "wrong": 1}


def test_rationales_by_keyboard_alone_raise_no_flag(live, page):
    study = building.rationales(live.researcher, count=3).launch(places=2)
    page.add_init_script(AS_A_PERSON)

    def act(page, trial):
        if trial.item_id:
            for key in ("Tab", "ArrowRight", "Space", "ArrowRight", "ArrowRight", "Shift+ArrowRight"):
                page.keyboard.press(key)

    people = [take_part(page, live, study, act, audited) for audited in ({"none"}, set())]

    assert [each.flags for each in people] == [[], []]
    ratings = pd.read_csv(io.StringIO("".join(exports.ratings_csv(study))))
    assert "The ⟦first⟧ hour ⟦is⟧ ⟦slow⟧, but the ending is worth the wait." in set(ratings["rationale"])
    assert analysed(study)[2][0].startswith("People agreed with one another at α = 1.00.")


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("one two three four five six", "⟦one⟧ two ⟦three⟧ ⟦four⟧ ⟦five⟧ six"),
        ("واحد اثنان ثلاثة أربعة خمسة ستة", "⟦واحد⟧ اثنان ⟦ثلاثة⟧ ⟦أربعة⟧ ⟦خمسة⟧ ستة"),
        ("一二三四五六。", "⟦一⟧二⟦三⟧⟦四⟧⟦五⟧六。"),
    ],
    ids=["latin", "arabic", "chinese"],
)
def test_words_are_marked_by_mouse_and_by_touch(live, browser, text, marked):
    study = Builder(live.researcher, "rationales").use_cases([{"input": text}] * 2).launch()
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        page = context.new_page()
        trial = first_trial(page, live, study)
        words = page.locator(".markable label")

        def centre(number):
            box = words.nth(number).bounding_box()
            return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

        words.nth(0).click()
        page.mouse.move(**centre(2))
        page.mouse.down()
        page.mouse.move(**centre(4), steps=4)
        page.mouse.up()
        page.reload()
        journey.trial_position(page)
        send(page, trial)

        finger = context.new_cdp_session(page)
        words.nth(0).tap()
        for kind, points in [("Start", [2]), ("Move", [3]), ("Move", [4]), ("End", [])]:
            finger.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": list(map(centre, points))}
            )
        send(page, trial.participant.trials.get(position=1))

    assert pd.read_csv(io.StringIO("".join(exports.ratings_csv(study))))["rationale"].tolist() == [marked] * 2


def test_a_reload_neither_restarts_a_wait_nor_loses_an_event(live, page):
    study = one_condition(live, advice="after a wait", wait_seconds=600).launch()
    page.route("**/events/", lambda route: route.abort())
    trial = first_trial(page, live, study)
    page.keyboard.type("12")
    page.get_by_label("bad").click()
    page.locator("#send").press("Enter")
    started = trial.events.get(kind="started")
    Event.objects.filter(pk=started.pk).update(received_at=started.received_at - pd.Timedelta(seconds=598))

    page.reload()

    expect(page.locator(".case-facts")).to_be_visible()
    page.get_by_label("good").click()
    assert send(page, trial) == {"final_answer": "good", "sureness": 2}
    assert events_in(study, "changed", "reloaded") == [
        ["reloaded", "", ""],
        ["changed", "final_answer", "bad → good"],
    ]


def test_an_event_from_before_a_reload_arrives_without_an_answer(live, page):
    study = one_condition(live).launch()
    first_trial(page, live, study)
    page.evaluate("void (fetch = () => Promise.reject(new Error('offline')))")
    for label in ("bad", "good"):
        page.get_by_label(label).click()
    assert events_in(study, "changed") == []

    with page.expect_response("**/events/"):
        page.reload()

    assert events_in(study, "changed") == [["changed", "final_answer", "bad → good"]]


def test_when_the_time_is_up_the_case_goes_and_the_page_waits(live, page):
    study = one_condition(live, least_seconds=1, most_seconds=600).launch()
    trial = first_trial(page, live, study)
    page.get_by_label("good").click()
    started = trial.events.get(kind="started")
    Event.objects.filter(pk=started.pk).update(received_at=started.received_at - pd.Timedelta(seconds=599))
    page.reload()

    expect(page.get_by_text("The time for this screen is up")).to_be_visible()
    expect(page.locator(".case")).to_be_hidden()
    page.keyboard.type("3")
    assert not trial.participant.trials.filter(answer__isnull=False).exists()
    assert send(page, trial) == {"final_answer": "good", "sureness": None}
    assert events_in(study, "timed_out") == [["timed_out", "", ""]]
    expect(page.locator(".case")).to_be_visible()


def test_copying_and_pasting_are_counted_but_their_text_is_not_sent(live, page):
    cases = made_up_cases(
        2, input="A case that is long enough for somebody to ask a chatbot about it.", explanations={}
    )
    built = Builder(live.researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    study = built.stage("test", trap_count=0).ask("test", "text", name="why", text="Why?").launch()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.add_init_script(AS_A_PERSON)

    def act(page, trial):
        if trial.item_id:
            page.locator(".case-input").select_text()
            page.keyboard.press("Control+c")
            if trial.display_index:
                page.evaluate("navigator.clipboard.writeText('As a language model, '.repeat(5))")
            page.get_by_label("Why?").last.press("Control+v")

    participant = take_part(page, live, study, act)

    assert events_in(study, "copied", "pasted") == [
        ["copied", "", "66"],
        ["copied", "", "66"],
        ["pasted", "why", "104"],
    ]
    assert {"copied the text of several cases", "pasted an answer from elsewhere"} <= set(
        review.remarks(participant)
    )
    assert participant in study.participants.usable()


def display_in(page):
    return page.frame_locator(".own-display iframe").first.frame_locator("iframe")


def test_a_new_visualisation(live, page):
    study = building.new_visualisation(live.researcher).launch(places=1)
    expected = []

    def act(page, trial):
        if trial.condition == "what-if":
            model = trial.item.explanations["linear model"].data
            values = [model["features"][0]["min"], *(each["value"] for each in model["features"][1:])]
            rent = model["intercept"] + sum(
                each["slope"] * value for each, value in zip(model["features"], values, strict=True)
            )
            display_in(page).get_by_label("Floor area").press("Home")
            display_in(page).get_by_role("button", name="Use as my answer").press("Enter")
            expect(page.locator("[name=final_answer]")).to_have_value(f"{float(f'{rent:.3g}'):.0f}")
            expected.extend(
                [
                    ["display", "Floor area (m²)", str(values[0])],
                    ["display", "used", f"{float(f'{rent:.3g}'):.0f}"],
                ]
            )
        elif trial.item_id:
            page.locator("[name=final_answer]").fill("1000")

    take_part(page, live, study, act, {"what-if"})

    assert len(expected) == 4 and events_in(study, "display", "display_failed") == expected
    assert set(analysed(study)[0]["absolute_error"].index) == {"weights", "what-if"}


WORDS = """<div id="words"></div><button>Seven</button><script>explainee.onItem((item) => {
    words.textContent = item.explanation.tokens[item.target] + " has " + item.explanation.scores[item.target];
    document.querySelector("button").onclick = () => explainee.answer("rating", 7);
})</script>"""


def test_an_own_display_works_in_the_editor_the_preview_the_ethics_pack_and_word_rating(live, page, tmp_path):
    built = Builder(live.researcher, "sentiment-en")
    task_of(built.study).template.use_sample_material(3)
    (tmp_path / "words.html").write_text(WORDS)
    live.log_in(page)
    page.goto(f"{live.url}{built.study.page_url('condition')}?index=0")
    page.get_by_label("Display").first.select_option("own")
    page.get_by_label("HTML file").set_input_files(tmp_path / "words.html")
    expect(display_in(page.frame_locator("#preview")).locator("#words")).to_contain_text(" has 0.")
    page.get_by_role("button", name="Save").click()

    page.goto(live.url + built.study.page_url("ethics-pack"))
    expect(display_in(page).locator("#words")).to_contain_text(" has 0.")
    journey.begin(page, live.url + built.study.page_url("preview"))
    expect(display_in(page).locator("#words")).to_contain_text(" has 0.")

    trial = first_trial(page, live, built.launch())
    word, score = (trial.shown[part][trial.shown["target"]] for part in ("tokens", "scores"))
    expect(display_in(page).locator("#words")).to_have_text(f"{word} has {score}")
    display_in(page).get_by_role("button").click()
    expect(page.locator("[name=rating][value='7']")).to_be_checked()
    assert send(page, trial) == {"rating": 7}


# Each attempt aims at a listener that the test has opened, or at the test's own server.
ATTEMPTS = """<button onclick="run()">Try</button><script>async function run() {
    const there = "http://127.0.0.1:PORT/";
    const add = (tag, fields) =>
        document.body.appendChild(Object.assign(document.createElement(tag), fields));
    const loaded = (element, on = "onload") =>
        new Promise((resolve, onerror) => Object.assign(element, {[on]: resolve, onerror}));
    const attempts = {
        request: () => fetch(there, {mode: "no-cors"}),
        panel: () => fetch("SERVER/admin/", {credentials: "include", mode: "no-cors"}),
        image: () => loaded(add("img", {src: there})),
        script: () => loaded(add("script", {src: there})),
        socket: () => loaded(new WebSocket("ws://127.0.0.1:PORT/"), "onopen"),
        beacon: () => void navigator.sendBeacon(there, "x"),
        form: () => add("form", {action: there, method: "post"}).submit(),
        style: () => void add("style", {textContent: `body { background: url(${there}) }`}),
        frame: () => void add("iframe", {src: there}),
        window: () => open(there),
        parent: () => parent.document.title,
        page: () => parent.parent.document.body.dataset.token,
        address: () => top.location.href,
        referrer: () => /participate/.test(document.referrer + document.baseURI + name),
        cookie: () => document.cookie,
        local: () => localStorage.length + 1,
        session: () => sessionStorage.length + 1,
        database: () => indexedDB.open("x"),
        top: () => void (top.location = there),
        wall: () => void (parent.location = there),
        back: () => history.go(-1),
    };
    const got = {};
    for (const [name, attempt] of Object.entries(attempts)) {
        try { got[name] = Boolean(await attempt()); } catch { got[name] = false; }
    }
    explainee.event("got", got);
    explainee.answer("final_answer", "<img src=x>");
    explainee.answer("step", "withdraw");
    document.body.append("All tried");
    add("button", {textContent: "Leave", onclick: () => (location = there)});
}</script>"""


def test_a_display_gets_nothing_and_the_participant_can_finish(live, page):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        html = ATTEMPTS.replace("PORT", str(listener.getsockname()[1])).replace("SERVER", live.url)
        study = one_condition(live).own_display(html, "llm").launch()
        live.log_in(page)
        trial = first_trial(page, live, study)
        address = page.url

        display_in(page).get_by_role("button", name="Try").click()
        expect(display_in(page).get_by_text("All tried")).to_be_visible()
        display_in(page).get_by_role("button", name="Leave").click()
        expect(page.get_by_text("This part could not be shown")).to_be_visible()
        expect(page.locator("#trial :checked")).to_have_count(0)
        page.locator("#trial").press("1")
        page.keyboard.type("3")
        assert send(page, trial) == {"final_answer": "bad", "sureness": 3}

        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (page.url, len(page.context.pages)) == (address, 1)
    ((_, _, got),) = events_in(study, "display")
    assert len(json.loads(got)) == 21 and not any(json.loads(got).values())


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("explainee.onItem((item) => item.nothing.there)", "Cannot read properties of undefined"),
        (
            "setInterval(() => { for (let n = 0; n < 5000; n++) explainee.event('x', n) })",
            "over 500 messages",
        ),
        (
            "for (let n = 0; n < 100000; n++) top.postMessage({type: 'height', value: n}, '*')",
            "over 500 messages",
        ),
    ],
    ids=["error", "flood of events", "flood of messages"],
)
def test_a_display_that_fails_is_reported_and_its_trial_is_marked(live, page, script, reason):
    study = one_condition(live).own_display(f"<script>{script}</script>", "llm").launch(places=2)

    def act(page, trial):
        if trial.item_id:
            expect(page.get_by_text("This part could not be shown")).to_be_visible()
            expect(page.locator("iframe")).to_have_count(0)

    participant = take_part(page, live, study, act)

    assert participant.status == "completed"
    assert pd.read_csv(io.StringIO("".join(exports.ratings_csv(study))))["display_failed"].tolist() == [
        1,
        1,
        1,
    ]
    assert Event.objects.filter(trial__participant=participant, kind="display").count() <= 3 * 200
    overview = logged_in(live.researcher).get(study.page_url("overview")).text
    assert "Your own display failed in 3 trials" in overview and reason in overview

    first_trial(page, live, study)
    page.get_by_role("link", name="Withdraw").click()
    page.get_by_role("button", name="Withdraw and delete").click()
    expect(page.get_by_text("You have withdrawn")).to_be_visible()


def test_a_display_that_keeps_freezing_the_page_is_left_out(live, page):
    study = one_condition(live).own_display("<p>Here</p>", "llm").launch()
    trial = first_trial(page, live, study)
    for _ in range(3):
        page.reload()
        expect(display_in(page).get_by_text("Here")).to_be_visible()
    assert page.locator(".own-display iframe").bounding_box()["height"] < 100

    # A page that is frozen or has crashed is never told that it is left.
    page.add_init_script("addEventListener('pagehide', (event) => event.stopImmediatePropagation())")
    for _ in range(3):
        page.reload()
        journey.trial_position(page)

    expect(page.get_by_text("This part could not be shown")).to_be_visible()
    page.keyboard.type("13")
    send(page, trial)
    assert events_in(study, "display_failed") == [["display_failed", "", "It froze the page."]]
