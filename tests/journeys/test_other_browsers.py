"""A participant's whole journey in Firefox and in WebKit."""

import pytest
from django.db import connection

from tests.release import pages
from tests.release.installation import trials_of
from tests.support import other_browsers
from tests.support.building import Builder
from tests.support.items import made_up_cases
from tests.support.studies import Visitor

ITEMS, TRAPS = 4, 2
COMMENT = "Hard to say: 3 or 4, größer?"
# Selenium's own WebKitGTK class causes it.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def tab(request, tmp_path_factory):
    start = getattr(other_browsers, request.param)
    with start(tmp_path_factory.mktemp(request.param)) as driver:
        driver.set_window_size(other_browsers.WIDTH, other_browsers.HEIGHT)
        yield other_browsers.Tab(driver)


class Journey:
    """The steps of one participant. It remembers what they entered, to compare it with what is stored."""

    def __init__(self, tab, study):
        self.tab, self.study = tab, study
        self.answers, self.comments = [], {}

    @property
    def position(self):
        return len(self.answers)

    def agree_and_start(self):
        self.tab.open(self.study.link)
        self.tab.click("button[value=agree]")
        self.tab.click("button[value=start]")
        assert self.tab.trial_position() == 0

    def answer_by_keys(self):
        self._answer(self.tab.answer_by_keys)

    def answer_by_mouse(self):
        self._answer(self.tab.answer_by_mouse)

    def write_comment(self):
        self.tab.write_comment(COMMENT)
        self.comments[self.position] = COMMENT

    def reload(self):
        self.comes_back_to_the_same_trial(self.tab.reload)

    def comes_back_to_the_same_trial(self, leave):
        before = pages.read_trial(self.tab.trial_html())
        leave()
        assert self.tab.trial_position() == self.position
        assert pages.read_trial(self.tab.trial_html()) == before

    def _answer(self, enter):
        assert self.tab.find("#trial").is_displayed()
        answer = pages.scripted_answer(pages.read_trial(self.tab.trial_html()), self.position)
        following = enter(answer)
        self.answers.append(answer)
        assert following == (self.position if self.position < ITEMS + TRAPS else None)


@pytest.mark.parametrize("template", ["three-displays", "decision"])
def test_from_the_link_to_the_completion_code(live, tab, template):
    study = live.make_study(template, items=ITEMS, traps=TRAPS, simulated=True)
    journey = Journey(tab, study)

    journey.agree_and_start()
    journey.answer_by_keys()
    journey.answer_by_mouse()
    journey.write_comment()
    journey.answer_by_mouse()
    journey.reload()
    journey.answer_by_keys()
    journey.comes_back_to_the_same_trial(lambda: tab.open(study.link))
    journey.answer_by_mouse()
    journey.answer_by_keys()

    participant = study.participants.get()
    assert tab.text("#completion-code") == participant.completion_code
    assert (participant.status, participant.failed_traps) == ("completed", 0)
    with connection.cursor() as cursor:
        trials = trials_of(cursor, participant.pseudonym)
    stored = [{name: str(value) for name, value in trial["answer"].items()} for trial in trials]
    assert stored == journey.answers
    assert {trial["position"]: trial["comment"] for trial in trials if trial["comment"]} == journey.comments
    assert sum(trial["display_index"] is None for trial in trials) == TRAPS
    assert all(trial["time_ms"] > 0 for trial in trials)


def test_an_own_display_runs_without_the_page_and_words_can_be_marked(live, tab):
    html = """<script>explainee.onItem((item) => {
        let token = "nothing";
        try { token = parent.parent.document.body.dataset.token } catch {}
        explainee.answer("why", `${item.explanation} It read ${token}.`);
        explainee.answer("final_answer", item.prediction);
    })</script>"""
    cases = made_up_cases(2, explanations={"llm": "Because."})
    built = Builder(live.researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    built.save("design", action="remove conditions 0").stage("test", trap_count=0, fixed_order="on")
    built.ask("test", "text", name="why", text="Why?").ask("test", "highlight", name="words", text="Where?")
    visitor = Visitor(built.own_display(html, "llm").launch()).begin()
    visitor.read_instructions_before(trial := visitor.participant.trials.get(position=0))

    tab.open(live.url + visitor.address)
    tab.trial_position()
    tab.click("[name=sureness][value='2']")
    tab.click(".markable label:nth-child(2)")
    tab.click("#send")
    tab.trial_position(after=0)

    trial.refresh_from_db()
    assert trial.answer == {
        "final_answer": "bad",
        "sureness": 2,
        "why": "Because. It read nothing.",
        "words": ["4-8"],
    }
