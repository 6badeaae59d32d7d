"""The ledger beside the platform's records, and the ways out of a doubt or a slip."""

import io
import re
from importlib import import_module

import pandas as pd
import pytest
from django.apps import apps

from annotation.services import erasure
from explainee.errors import InputError
from recruiting.recruiters.platform import Ground
from recruiting.services import bonuses, lifecycle, reconciling, review, settling
from recruiting.services.spending import spend
from studies.models import Recruitment
from tests.recruiting.test_faults import PAID_BONUS, PAID_REWARD, bonus_due
from tests.support.forms import Tab
from tests.support.platforms.market import REWARD, give_bonus, let_time_pass, states, sync
from tests.support.studies import Visitor


def press(panel, payment, action):
    payment.refresh_from_db()
    ticked = {"action": action, "payment": f"{payment.pk}:{payment.attempts}"}
    return panel.post(payment.study.page_url("pay"), ticked, follow=True).text


def accept_differences(panel, study):
    keys = re.findall(r'name="difference" value="([^"]+)"', panel.get(study.page_url("pay")).text)
    for _ in range(2):
        panel.post(study.page_url("pay"), {"action": "accept", "difference": keys})


def propose(panel, study, amount, key, people=""):
    proposal = {"action": "propose", "people": people, "amount": amount, "reason": "Thanks", "key": key}
    panel.post(study.page_url("pay"), proposal)
    return sorted((each.participant.platform_id, each.amount) for each in bonuses.quote(study).payments)


def doubtful_bonus(prolific, researcher, when):
    study = bonus_due(prolific, researcher)
    prolific.fake.inject(prolific.bonus, "5xx", when)
    sync(study)
    return study, study.payments.get(kind="bonus", state="unknown")


@pytest.fixture
def by_link(make_study):
    def launch(approval="finished"):
        study = make_study(items=2, traps=0)
        Recruitment.objects.update_or_create(study=study, defaults={"reward": REWARD, "approval": approval})
        study.refresh_from_db()
        return study

    return launch


def test_a_hung_bonus_waits_before_it_is_sent_again_and_a_double_payment_is_flagged(
    prolific, researcher, panel
):
    study, bonus = doubtful_bonus(prolific, researcher, "late")
    assert "It may still arrive" in press(panel, bonus, "send")
    sync(study)
    assert prolific.fake.calls[prolific.bonus] == 1

    let_time_pass(study, hours=3)
    press(panel, bonus, "send")
    sync(study)
    prolific.fake.catch_up()
    sync(study)
    assert prolific.paid("A1") == [PAID_REWARD, PAID_BONUS, PAID_BONUS]
    assert "was paid twice" in panel.get(study.page_url("pay")).text and spend(study).to_settle == 1

    accept_differences(panel, study)
    assert (states(study)[1:], spend(study).to_settle) == ([("bonus", "paid")] * 2, 0)


def test_a_wrong_mark_as_paid_is_flagged_and_does_not_put_an_equal_bonus_in_doubt(
    prolific, researcher, panel
):
    study, lost = doubtful_bonus(prolific, researcher, "before")
    press(panel, lost, "paid")
    give_bonus(study, lost.participant, key="again")
    sync(study, times=2)
    assert (prolific.paid("A1"), states(study)[2]) == ([PAID_REWARD, PAID_BONUS], ("bonus", "paid"))
    assert [(each.kind, each.payment) for each in reconciling.differences(study)] == [("missing", lost)]

    accept_differences(panel, study)
    let_time_pass(study, hours=3)
    press(panel, lost, "send")
    sync(study, times=2)
    assert (prolific.paid("A1"), spend(study).to_settle) == ([PAID_REWARD, PAID_BONUS, PAID_BONUS], 0)


def test_after_the_upgrade_an_earlier_equal_bonus_does_not_pass_for_the_one_in_doubt(prolific, researcher):
    study = bonus_due(prolific, researcher)
    sync(study)
    give_bonus(study, study.participants.get(), key="again")
    prolific.fake.inject(prolific.bonus, "5xx", "before")
    sync(study)
    study.payments.update(listed_before=0)
    import_module("studies.migrations.0007_private_notes").count_earlier_bonuses(apps, None)
    sync(study)
    assert states(study)[1:] == [("bonus", "paid"), ("bonus", "unknown")]


def test_a_bonus_given_on_the_platform_is_shown_until_it_is_in_the_ledger(market, researcher, panel):
    study = market.launch(researcher, places=1)
    visitor = market.complete(study, "A1")
    sync(study)
    market.give_bonus_there(visitor, 70)
    let_time_pass(study, hours=2)
    sync(study, times=2)
    assert "0.70 that the ledger lacks" in panel.get(study.page_url("pay")).text

    accept_differences(panel, study)
    assert list(study.payments.values_list("amount", "state")) == [(REWARD, "paid"), (70, "paid")]
    assert reconciling.differences(study) == []


@pytest.mark.parametrize("leaves", ["withdraws", "is erased"])
def test_whoever_fails_every_trap_and_then_leaves_still_waits_for_review(market, researcher, leaves):
    study = market.confirm(market.draft(researcher, study={"traps": 3, "items": 6}))
    sync(study)
    visitor = market.arrive(study, "A1").begin()
    for trial in visitor.participant.trials.order_by("position"):
        visitor.send(trial.position, {"rating": trial.shown["expected"] % 7 + 1 if trial.is_trap else 4})
    market.leave(visitor)
    assert "traps" in visitor.participant.broken_rules
    if leaves == "withdraws":
        visitor.press("withdraw")
    else:
        erasure.erase(study, "A1", researcher)
    sync(study, times=2)
    assert (market.paid("A1"), review.undecided(study).count()) == ([], 1)


def test_an_outage_leaves_three_bonuses_in_doubt_which_can_be_cancelled(prolific, researcher, panel):
    study = prolific.launch(researcher, places=6)
    people = [prolific.complete(study, f"A{number}").participant for number in range(6)]
    sync(study)
    for person in people:
        give_bonus(study, person)
    prolific.fake.inject(prolific.bonus, "5xx", times=6)
    assert "The others are held" in " ".join(sync(study, times=2))
    assert [state for _, state in states(study)[6:]] == ["unknown"] * 3 + ["due"] * 3

    prolific.fake.recover()
    give_bonus(study, people[0], key="later")
    first = study.payments.filter(state="unknown").first()
    assert f"It waits for payment {first.pk}" in panel.get(study.page_url("pay")).text
    press(panel, first, "cancel")
    let_time_pass(study, hours=3)
    sync(study)
    assert [len(prolific.paid(f"A{number}")) - 1 for number in range(6)] == [1, 0, 0, 1, 1, 1]


def test_a_return_that_never_comes_is_put_to_the_researcher_again(prolific, researcher):
    study = prolific.launch(researcher, approval="nobody")
    prolific.complete(study, "A1")
    sync(study)
    review.request_return(study, [study.submissions.get().pk], researcher, "Please return this.")
    sync(study)
    assert spend(study).to_review == 0
    let_time_pass(study, days=4)
    sync(study)
    assert spend(study).to_review == 1


def test_a_reward_sent_as_a_bonus_and_then_approved_on_the_website_is_flagged(prolific, researcher, panel):
    study = prolific.launch(researcher)
    visitor = prolific.arrive(study, "A1").begin().answer()
    prolific.fake.release(visitor.work, "TIMED-OUT")
    sync(study)
    assert "You can approve it on the platform" in panel.get(study.page_url("pay")).text
    press(panel, study.payments.get(), "as_bonus")
    sync(study)
    prolific.approve_there(visitor)
    sync(study)
    assert [each.kind for each in reconciling.differences(study)] == ["twice"]
    accept_differences(panel, study)
    sync(study)
    assert (spend(study).to_settle, states(study)) == (0, [("bonus", "paid"), ("reward", "paid")])


def test_by_link_the_reward_is_due_on_finishing(by_link, take_part, panel):
    study = by_link()
    take_part(study, "P1")
    export = pd.read_csv(io.BytesIO(panel.get(study.page_url("payments-csv")).getvalue()))
    assert export[["state", "amount"]].values.tolist() == [["due", 1.5]]


@pytest.mark.parametrize("slip", ["cancel", "paid"])
def test_a_slip_by_hand_is_undone_with_a_line_in_the_log(by_link, take_part, panel, slip):
    study = by_link()
    reward = take_part(study, "P1").payments.get()
    press(panel, reward, slip)
    assert spend(study).owed == 0
    press(panel, reward, "undo")
    assert (spend(study).owed, spend(study).paid) == (REWARD, 0)
    assert "A researcher undid its mark" in panel.get(study.page_url("log")).text


def test_a_finisher_by_link_can_be_refused(by_link, take_part, panel):
    study = by_link(approval="nobody")
    person = take_part(study, "P1")
    assert spend(study).to_settle == 1
    panel.post(study.page_url("pay"), {"action": "refuse", "participant": person.pk})
    assert (spend(study).to_settle, spend(study).owed) == (0, 0)
    assert settling.remedies(study.payments.get(), on_platform=False) == ["undo"]


def test_a_corrected_bonus_replaces_the_proposal_and_a_line_can_be_removed(by_link, take_part, panel):
    study = by_link()
    first, _ = take_part(study, "P1"), take_part(study, "P2")
    propose(panel, study, "5.00", "slip")
    assert propose(panel, study, "0.50", "correction") == [("P1", 50), ("P2", 50)]
    panel.post(study.page_url("pay"), {"action": "remove", "proposal": first.payments.get(kind="bonus").pk})
    assert [each.participant.platform_id for each in bonuses.quote(study).payments] == ["P2"]


def test_an_amount_takes_either_decimal_mark_and_no_ambiguous_one(by_link, take_part, panel):
    study = by_link()
    take_part(study, "P1")
    for refused in ("1,000", "1.005", "-1", "1e2", "nan", "0,0000001", "500.01"):
        assert propose(panel, study, refused, "key") == []
    for typed, minor in {"1,50": 150, "0.07": 7, "٢٫٥": 250, "12": 1200}.items():
        assert propose(panel, study, typed, "key") == [("P1", minor)]


def test_all_who_finished_leaves_out_rejected_work(prolific, researcher, panel):
    study = prolific.launch(researcher)
    prolific.complete(study, "A1")
    careless = prolific.complete_carelessly(study, "A2").participant
    sync(study)
    review.reject(study, [careless.submission.pk], researcher, Ground.LOW_EFFORT, "No effort. " * 10)
    sync(study)
    assert propose(panel, study, "0.50", "all") == [("A1", 50)]


def test_ids_that_differ_in_letter_case_are_one_person(by_link, take_part):
    study = by_link()
    person = take_part(study, "ab12")
    assert (Visitor(study, id="AB12").participant, states(study)) == (person, [("reward", "due")])


def test_a_total_is_named_as_money(prolific, researcher):
    with pytest.raises(InputError, match=r"Confirm the total of £14\.00"):
        lifecycle.launch(prolific.draft(researcher), researcher, confirmed_total=1)


def test_the_log_says_what_a_setting_changed_to(prolific, researcher, panel):
    study = prolific.launch(researcher)
    Tab(panel, study.page_url("recruiting")).send(approval="nobody")
    Tab(panel, study.page_url("settings")).send(title="Renamed")
    log = panel.get(study.page_url("log")).text
    assert "approval: nobody" in log and "Title: Renamed" in log
