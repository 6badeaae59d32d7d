"""What a participant can and cannot learn, change or earn in the stages of an own study."""

import csv
import re

import pytest

from annotation.services import exports
from recruiting.services import lifecycle
from studies.models import Recruitment
from tests.recruiting.conftest import mturk, prolific, use_market  # noqa: F401
from tests.support.items import draft_of, edit_design, made_up_cases, stage_named
from tests.support.platforms.market import sync
from tests.support.studies import Visitor, fill_blanks, questions_in

RIGHT, WRONG = {"check_model": "sometimes"}, {"check_model": "always"}


def launched(owner, template, cases, change=None, **fields):
    study = draft_of(owner, template, cases, **fields)
    if change:
        edit_design(study, change)
    lifecycle.launch(fill_blanks(study), owner)
    return study


def all_screens(study):
    """Everything that one participant's browser is sent, with the role of each trial."""
    visitor, screens = Visitor(study, id="P").begin(), []
    while visitor.participant.status == "active":
        page = re.sub(r"/(join|participate|participation)/[^/]+|data-token=\S+", "", visitor.page())
        if "data-position" not in page:
            screens.append(("instructions", page))
            visitor.press("start", page=visitor.participant.instructions_read)
            continue
        trial = visitor.participant.trials.filter(answer__isnull=True).earliest("position")
        screens.append((f"{trial.stage} {trial.role}", page + visitor.client.get(visitor.api).text))
        # The same answers, whatever is right.
        questions = questions_in(study, trial)
        answer = {
            each.name: getattr(each, "right_answer", None) or getattr(each, "values", [20])[0]
            for each in questions
        }
        assert visitor.send(trial.position, answer).status_code == 200
    return screens


def swapped(cases, *parts):
    other = {"good": "bad", "bad": "good"}
    changes = [{part: other.get(case[part], 0.123) for part in parts} for case in cases]
    return [
        case | (change if case.get("stage") != "learning" else {})
        for case, change in zip(cases, changes, strict=True)
    ]


def one_condition(key, **changes):
    def change(design):
        design["conditions"] = [each | changes for each in design["conditions"] if each["key"] == key]

    return change


def roles_that_differ(owner, template, cases, parts, change):
    """Studies that differ only in these parts of their items must look the same where those are hidden."""
    first, second = (
        all_screens(launched(owner, template, each, change)) for each in (cases, swapped(cases, *parts))
    )
    assert len(first) == len(second) > 6
    return {role.split()[-1] for (role, one), (_, other) in zip(first, second, strict=True) if one != other}


@pytest.mark.parametrize("template", ["advice", "forward-simulation", "preference"])
def test_no_truth_reaches_the_browser(researcher, template):
    assert roles_that_differ(researcher, template, made_up_cases(6), ["truth"], None) == set()


def test_a_forward_simulations_tests_give_no_prediction_away(researcher):
    cases = made_up_cases(6)
    for case in cases[:2]:
        case["stage"] = "learning"
    change = one_condition("lime", shows_confidence=True)
    assert (
        roles_that_differ(researcher, "forward-simulation", cases, ["prediction", "confidence"], change)
        == set()
    )


@pytest.mark.parametrize(
    ("shows", "parts", "differing"),
    [
        ({}, ["prediction"], {"task"}),
        ({}, ["confidence"], set()),
        ({"shows_confidence": True}, ["confidence"], {"task"}),
        ({"shows_prediction": False, "shows_confidence": True}, ["prediction", "confidence"], set()),
    ],
)
def test_advice_appears_only_after_the_first_answer_and_never_in_a_trap(researcher, shows, parts, differing):
    assert (
        roles_that_differ(researcher, "advice", made_up_cases(4), parts, one_condition("lime", **shows))
        == differing
    )


def past_the_check(study, **query):
    visitor = Visitor(study, **query).begin()
    visitor.send(0, RIGHT)
    visitor.press("start", page=1)
    return visitor


def without_traps(design):
    stage_named(design, "test")["traps"] = None


def test_a_first_answer_cannot_change_once_advice_is_shown(researcher):
    visitor = past_the_check(launched(researcher, "advice", made_up_cases(3), without_traps))
    first = visitor.client.get(visitor.api).json()
    assert "prediction" not in first["html"]
    final = {"final_answer": "good", "sureness": 3}
    assert visitor.send(first["position"] + 1, final).status_code == 409
    advised = visitor.send(first["position"], {"first_answer": "bad"}).json()
    assert (
        "The model&#x27;s prediction" in advised["html"]
        and "Your first answer: <b><bdi>bad" in advised["html"]
    )
    assert visitor.send(first["position"], {"first_answer": "good"}).json() == advised
    visitor.send(advised["position"], final | {"first_answer": "good"})
    [cells] = csv.DictReader("".join(exports.ratings_csv(visitor.participant.study)).splitlines())
    assert (cells["first_answer"], cells["final_answer"]) == ("bad", "good")


@pytest.mark.parametrize(("given", "verdict"), [("good", "That was right."), ("bad", "That was not right.")])
def test_practice_tells_the_right_answer_afterwards_and_is_not_exported(researcher, given, verdict):
    cases = made_up_cases(4)
    cases[0]["stage"] = "practice"
    study = launched(researcher, "advice", cases)
    visitor = Visitor(study).begin()
    position = visitor.send(0, RIGHT).json()["position"]
    assert "right answer" not in visitor.send(position, {"first_answer": "bad"}).json()["html"]
    feedback = visitor.send(position + 1, {"final_answer": given, "sureness": 1}).json()["html"]
    assert verdict in feedback and "The right answer: <b><bdi>good" in feedback
    visitor.answer()
    assert visitor.participant.status == "completed" and ",r0," not in "".join(exports.ratings_csv(study))


def test_a_check_can_be_retried_and_a_repeated_request_uses_no_attempt(researcher):
    visitor = Visitor(launched(researcher, "advice", made_up_cases(3))).begin()
    assert "Attempt 1 of 2" in visitor.page() and "right_answer" not in visitor.page()
    for _ in range(3):
        again = visitor.send(0, WRONG).json()
    assert "Attempt 2 of 2" in again["html"] and "The model is sometimes wrong." in again["html"]
    visitor.send(1, RIGHT)
    assert visitor.answer().participant.status == "completed"


def paid_draft(market, owner, **recruitment):
    study = draft_of(owner, "advice", made_up_cases(3), places=1)
    edit_design(study, without_traps)
    values = {"description": "Decide.", "reward": 150, "minutes": 10, "top_up_budget": 1000} | recruitment
    Recruitment.objects.create(study=study, route=market.route, currency=market.currency, **values)
    return fill_blanks(study)


def confirm_bonuses(panel, study):
    seal = re.search(r'name="seal" value="(\w+)"', panel.get(study.page_url("pay")).text)[1]
    panel.post(study.page_url("pay"), {"action": "confirm", "seal": seal})


@pytest.mark.parametrize("paid_as", ["reward", "bonus"])
def test_whoever_fails_the_check_frees_their_seat_and_is_paid_once(prolific, researcher, panel, paid_as):  # noqa: F811
    prolific.fake.pays_screen_outs = paid_as == "reward"
    study = prolific.confirm(paid_draft(prolific, researcher, screen_out_reward=30))
    sync(study)
    visitor = prolific.arrive(study, "A1").begin()
    for position in (0, 1, 1):
        visitor.send(position, WRONG)
    assert "so the study ends here" in visitor.page() and "You will be paid \u2066£0.30" in visitor.page()
    assert (visitor.participant.status, study.seats.get().participant) == ("screened_out", None)
    assert visitor.send(2, {"first_answer": "good"}).json()["position"] is None
    prolific.leave(visitor)
    sync(study)
    if paid_as == "bonus":
        confirm_bonuses(panel, study)
    sync(study), sync(study)
    assert prolific.fake.paid == {"A1": [(paid_as, 30)]}
    assert list(study.payments.values_list("state", "amount")) == [("paid", 30)]


def test_each_right_final_answer_earns_the_bonus(prolific, researcher, panel):  # noqa: F811
    study = prolific.confirm(paid_draft(prolific, researcher, screen_out_reward=30, right_answer_bonus=5))
    sync(study)
    visitor = prolific.arrive(study, "A1")
    visitor.press("agree", version=1)
    assert "a bonus of \u2066£0.05\u2069 for each right answer" in visitor.page()
    visitor.press("start"), visitor.send(0, RIGHT), visitor.press("start", page=1)
    # The truths are good, bad and good. First answers earn nothing.
    for trial in visitor.participant.trials.filter(answer__isnull=True).order_by("position"):
        for _ in range(2):
            visitor.send(trial.position, {"first_answer": "bad", "final_answer": "good", "sureness": 2})
    prolific.leave(visitor)
    confirm_bonuses(panel, study)
    sync(study), sync(study)
    assert sorted(prolific.fake.paid["A1"]) == [("bonus", 10), ("reward", 150)]


def test_a_paid_study_with_a_check_needs_a_way_to_pay_its_screen_outs(prolific, mturk, researcher):  # noqa: F811
    assert "are paid for their time" in lifecycle.launch_problems(paid_draft(prolific, researcher))[0]
    assert (
        "MTurk cannot pay"
        in lifecycle.launch_problems(paid_draft(mturk, researcher, screen_out_reward=30))[0]
    )
