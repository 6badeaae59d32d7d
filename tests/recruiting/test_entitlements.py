"""A rejection, return, refusal, withdrawal or erasure carries through to bonus, seat and data."""

import io
from importlib import import_module

import pandas as pd
import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.services import erasure
from explainee.errors import InputError
from paradigms.decision import returns
from recruiting.recruiters.platform import Ground
from recruiting.services import bonuses, lifecycle, review
from recruiting.services.payment_export import payment_csv
from studies.models import Participant, Payment, Recruitment
from studies.services import seats
from tests.recruiting.test_ledger import press, propose
from tests.support.forms import Tab
from tests.support.items import draft_of, edit_design, made_up_cases
from tests.support.platforms.market import REWARD, decide, fail_check, let_time_pass, sync
from tests.support.studies import Visitor, fill_blanks

EACH_RIGHT, SCREEN_OUT = 5, 30
# The truths are good, bad and good, and everyone answers "good".
EARNED = 2 * EACH_RIGHT
IN_FULL = [("reward", REWARD), ("bonus", EARNED)]
MESSAGE = "No effort. " * 10


def advice_study(owner, market=None, places=3, **recruitment):
    """Launch a study with a check and a bonus for right answers, on a market or else by a link."""
    study = draft_of(owner, "advice", made_up_cases(3), places=places)
    edit_design(study, lambda design: [stage.pop("traps", None) for stage in design["stages"]])
    pay = {"reward": REWARD, "right_answer_bonus": EACH_RIGHT, "screen_out_reward": SCREEN_OUT}
    offer = {"route": market.route, "description": "Decide.", "top_up_budget": 1000} if market else {}
    Recruitment.objects.create(study=fill_blanks(study), minutes=10, **pay | offer | recruitment)
    if market:
        assert sync(market.confirm(study)) == []
    else:
        lifecycle.launch(study, owner)
    return study


def finish(market, study, worker, **answering):
    return market.leave(decide(market.arrive(study, worker).begin(), **answering))


def finish_by_link(study, worker):
    return decide(Visitor(study, id=worker).begin()).participant


def pay_tab(panel, study):
    return Tab(panel, study.page_url("pay"), "form:has([name=seal])")


def press_pay(panel, study):
    if (tab := pay_tab(panel, study)).values:
        tab.send(action="confirm")
    sync(study, times=2)


def reject(study, visitor):
    ids = [visitor.participant.submission.pk]
    assert review.reject(study, ids, study.owner, Ground.LOW_EFFORT, MESSAGE).done == 1


def in_data(study):
    """Return the ids of those who are usable, after checking that exactly they hold the seats."""
    usable = sorted(study.participants.usable().values_list("platform_id", flat=True))
    seated = study.seats.exclude(participant=None).values_list("participant__platform_id", flat=True)
    assert sorted(seated) == usable
    return usable


def exported(study, state):
    table = pd.read_csv(io.StringIO("".join(payment_csv(study))))
    return sorted(table[table.state == state][["platform_id", "purpose", "amount"]].values.tolist())


@pytest.mark.parametrize("pay_is_pressed_first", [False, True])
def test_a_bonus_goes_with_a_rejection_or_a_return_and_comes_back_with_an_approval(
    prolific, researcher, panel, pay_is_pressed_first
):
    study = advice_study(researcher, prolific, approval="nobody")
    kept, rejected, returned = (finish(prolific, study, worker) for worker in ("A1", "A2", "A3"))
    sync(study)
    if pay_is_pressed_first:
        assert "It waits for your decision" in pay_tab(panel, study).text
        press_pay(panel, study)
    review.approve(study, [kept.participant.submission.pk], researcher)
    reject(study, rejected)
    review.request_return(study, [returned.participant.submission.pk], researcher, "Please return this.")
    sync(study)
    prolific.give_up(returned)
    press_pay(panel, study)

    assert (prolific.fake.paid, in_data(study)) == ({"A1": IN_FULL}, ["A1"])
    assert (prolific.places(), prolific.on_offer(study)) == (3, 2)
    page = pay_tab(panel, study).text
    assert "Their work was rejected." in page and "They returned their submission." in page
    assert not seats.reinstate(returned.participant, researcher)

    review.approve(study, [rejected.participant.submission.pk], researcher)
    sync(study)
    assert (in_data(study), prolific.on_offer(study)) == (["A1", "A2"], 1)
    press_pay(panel, study)
    assert prolific.fake.paid == {"A1": IN_FULL, "A2": IN_FULL}


@pytest.mark.parametrize("is_confirmed_first", [False, True])
def test_whoever_finishes_and_then_returns_is_out_of_the_data_and_unpaid(
    prolific, researcher, panel, is_confirmed_first
):
    study = advice_study(researcher, prolific, places=1)
    visitor = decide(prolific.arrive(study, "A1").begin())
    if is_confirmed_first:
        press_pay(panel, study)
    prolific.give_up(visitor)
    sync(study)
    press_pay(panel, study)

    assert (prolific.fake.paid, in_data(study), prolific.on_offer(study)) == ({}, [], 1)
    assert visitor.participant.exclusion_reason == "returned the submission"
    assert not study.payments.filter(state__in=Payment.OWED).exists()
    assert "without a reward" not in pay_tab(panel, study).text


def test_whoever_returns_and_finishes_all_the_same_takes_no_seat(prolific, researcher, panel):
    study = advice_study(researcher, prolific, places=1)
    visitor = prolific.arrive(study, "A1").begin()
    prolific.give_up(visitor)
    sync(study)
    visitor.page()
    decide(visitor)
    press_pay(panel, study)
    assert (visitor.participant.status, in_data(study), prolific.fake.paid) == ("completed", [], {})


def test_a_rejection_on_the_website_counts_like_ours(prolific, researcher, panel):
    study = advice_study(researcher, prolific, places=1)
    visitor = finish(prolific, study, "A1")
    prolific.fake.transition_submission(visitor.work, "REJECT", MESSAGE, "OTHER")
    press_pay(panel, study)
    assert (prolific.fake.paid, in_data(study), prolific.on_offer(study)) == ({}, [], 1)


def test_a_bonus_by_hand_goes_with_a_later_rejection_but_not_with_an_earlier_one(prolific, researcher, panel):
    study = prolific.launch(researcher, approval="nobody")
    visitor = prolific.complete(study, "A1")
    sync(study)
    propose(panel, study, "0.50", "all")
    reject(study, visitor)
    press_pay(panel, study)
    assert prolific.fake.paid == {}

    assert propose(panel, study, "0.20", "sorry", people="A1") == [("A1", 20)]
    press_pay(panel, study)
    assert prolific.fake.paid == {"A1": [("bonus", 20)]}


def test_a_rejected_winner_loses_the_ranking_bonus_and_their_rank(prolific, researcher, panel):
    study = prolific.launch(researcher, study={"template": "decision", "items": 4}, approval="nobody")
    visitors = {each.participant: each for each in (prolific.complete(study, name) for name in ("A1", "A2"))}
    lifecycle.close(study, researcher)
    sync(study)
    winner, other = (standing.participant for standing in returns.ranking(study))
    returns.propose_top_bonuses(study, 1, 40, researcher)
    reject(study, visitors[winner])
    review.approve(study, [other.submission.pk], researcher)
    assert [(each.rank, each.participant) for each in returns.ranking(study)] == [(1, other)]
    returns.propose_top_bonuses(study, 1, 40, researcher)
    assert "Ranking bonus" in pay_tab(panel, study).text
    press_pay(panel, study)
    assert prolific.fake.paid == {other.platform_id: [("reward", REWARD), ("bonus", 40)]}


@pytest.mark.parametrize("how", ["refuse", "cancel"])
def test_refusing_a_links_reward_carries_through_and_can_be_undone(researcher, panel, how):
    study = advice_study(researcher, approval="nobody" if how == "refuse" else "finished")
    person = finish_by_link(study, "P1")
    press_pay(panel, study)
    if how == "refuse":
        panel.post(study.page_url("pay"), {"action": "refuse", "participant": person.pk})
    else:
        press(panel, person.payments.get(kind="reward"), "cancel")
    press_pay(panel, study)
    assert (exported(study, "due"), in_data(study)) == ([], [])

    press(panel, person.payments.get(kind="reward"), "undo")
    press_pay(panel, study)
    assert exported(study, "due") == [["P1", "Bonus for right answers", 0.1], ["P1", "Reward", 1.5]]
    assert in_data(study) == ["P1"]


def test_the_data_of_someone_who_gets_no_reward_by_link_can_be_kept(researcher, panel):
    study = advice_study(researcher)
    person = finish_by_link(study, "P1")
    press(panel, person.payments.get(kind="reward"), "cancel")
    assert seats.reinstate(person, researcher)
    sync(study)
    assert in_data(study) == ["P1"]


def test_discard_removes_only_what_the_researcher_entered(researcher, panel):
    study = advice_study(researcher)
    person = finish_by_link(study, "P1")
    fail_check(Visitor(study, id="P2").begin())
    propose(panel, study, "5.00", "slip")
    tab = pay_tab(panel, study)
    for label in ("Bonus for right answers", "Screen-out pay", "Bonus entered by a researcher"):
        assert label in tab.text
    tab.send(action="discard")

    # One line can still be taken out, and that is not for good.
    earned = person.payments.get(kind="bonus")
    tab.send(action="remove", proposal=earned.pk)
    assert [each.amount for each in bonuses.quote(study).payments] == [SCREEN_OUT]
    press(panel, earned, "undo")
    press_pay(panel, study)
    assert exported(study, "due") == [
        ["P1", "Bonus for right answers", 0.1],
        ["P1", "Reward", 1.5],
        ["P2", "Screen-out pay", 0.3],
    ]


def test_no_place_is_bought_that_a_decision_would_free(prolific, researcher, panel):
    study = prolific.launch(researcher, places=4, study={"traps": 3, "items": 6})
    visitors = [prolific.arrive(study, f"A{number}").begin() for number in range(4)]
    for number, visitor in enumerate(visitors):
        for trial in visitor.participant.trials.order_by("position"):
            rating = trial.shown["expected"] if trial.is_trap else 4
            visitor.send(trial.position, {"rating": rating % 7 + 1 if number < 2 else rating})
        prolific.leave(visitor)
    sync(study, times=2)
    assert (in_data(study), prolific.places()) == (["A2", "A3"], 4)
    assert "2 places cannot be offered again until" in panel.get(study.page_url("overview")).text

    reject(study, visitors[0])
    review.request_return(study, [visitors[1].participant.submission.pk], researcher, "Please return this.")
    sync(study)
    let_time_pass(study, days=2)
    assert (sync(study), prolific.on_offer(study)) == ([], 1)
    prolific.give_up(visitors[1])
    assert (sync(study), prolific.on_offer(study), prolific.places()) == ([], 2, 4)


def test_work_that_was_submitted_unfinished_is_not_replaced_before_it_is_rejected(prolific, researcher):
    study = prolific.launch(researcher, places=1)
    visitor = prolific.arrive(study, "A1").begin().answer(1)
    prolific.fake.complete(visitor.work, "GUESS")
    sync(study)
    reject(study, visitor)
    sync(study)
    assert (prolific.places(), prolific.on_offer(study), study.seats.get().participant) == (1, 1, None)


def test_a_place_too_many_is_not_offered(prolific, researcher):
    study = prolific.launch(researcher, places=3)
    person = prolific.complete(study, "A1").participant
    sync(study)
    seats.exclude(person, "A slip.", researcher)
    sync(study)
    seats.reinstate(person, researcher)
    sync(study)
    assert (prolific.places(), prolific.on_offer(study)) == (4, 2)
    seats.exclude(person, "No slip after all.", researcher)
    sync(study)
    assert (prolific.places(), prolific.on_offer(study)) == (4, 3)


@pytest.mark.parametrize("paid_as", ["reward", "bonus"])
def test_whoever_fails_the_check_and_withdraws_is_paid_as_promised(prolific, researcher, panel, paid_as):
    prolific.fake.pays_screen_outs = paid_as == "reward"
    study = advice_study(researcher, prolific)
    visitor = fail_check(prolific.arrive(study, "A1").begin())
    assert "You will be paid \u2066£0.30" in visitor.page()
    visitor.press("withdraw")
    prolific.leave(visitor)
    sync(study)
    press_pay(panel, study)
    assert prolific.fake.paid == {"A1": [(paid_as, SCREEN_OUT)]}
    assert (prolific.fake.messages == []) == (paid_as == "reward")


def test_whoever_fails_the_check_and_never_enters_the_code_is_paid_too(prolific, researcher, panel):
    study = advice_study(researcher, prolific)
    visitor = fail_check(prolific.arrive(study, "A1").begin())
    press_pay(panel, study)
    assert not study.payments.exists()
    prolific.fake.release(visitor.work, "TIMED-OUT")
    sync(study)
    press_pay(panel, study)
    assert prolific.fake.paid == {"A1": [("bonus", SCREEN_OUT)]}


def test_screen_out_slots_are_raised_from_the_budget_and_then_the_study_is_started(prolific, researcher):
    study = advice_study(researcher, prolific, places=1, top_up_budget=79)
    prolific.leave(fail_check(prolific.arrive(study, "A1").begin()))
    assert not prolific.is_on_offer(study)
    prolific.fake.inject(prolific.top_up, "5xx", "after")
    sync(study)
    assert (sync(study), prolific.on_offer(study)) == ([], 1)

    # A slot costs £0.30 and a third in fees, so £0.79 buys one and no second.
    prolific.leave(fail_check(prolific.arrive(study, "A2").begin()))
    (problem,) = sync(study)
    assert "paid screen-outs (2) are used up" in problem and "£0.80 pays for 1 more" in problem
    lifecycle.pause(study, researcher)
    lifecycle.resume(study, researcher)
    assert (sync(study), prolific.on_offer(study)) == ([problem], 0)

    Recruitment.objects.update(top_up_budget=80)
    assert (sync(study), prolific.on_offer(study)) == ([], 1)
    assert prolific.fake.balance == 100_000 - 200 - 2 * 40


def test_erasure_by_link_waits_for_every_payment_and_then_lets_none_arise(researcher, panel):
    study = advice_study(researcher, approval="nobody")
    person = finish_by_link(study, "P1")

    def erase():
        return panel.post(study.page_url("erase"), {"identifier": "P1"}, follow=True).text

    assert "Settle that first" in erase()
    panel.post(study.page_url("pay"), {"action": "approve", "participant": person.pk})
    press(panel, person.payments.get(kind="reward"), "paid")
    assert "Settle that first" in erase() and study.participants.get().platform_id == "P1"
    press_pay(panel, study)
    press(panel, person.payments.get(kind="bonus"), "paid")
    assert "are erased" in erase()

    press(panel, person.payments.get(kind="bonus"), "undo")
    assert (
        propose(panel, study, "0.50", "all") == propose(panel, study, "0.50", "one", person.pseudonym) == []
    )
    assert set(study.payments.values_list("state", flat=True)) == {"paid"}


def test_erasure_on_a_platform_waits_for_an_unconfirmed_bonus(prolific, researcher, panel):
    study = advice_study(researcher, prolific)
    finish(prolific, study, "A1")
    with pytest.raises(InputError, match="Settle that first"):
        erasure.erase(study, "A1", researcher)
    press_pay(panel, study)
    erasure.erase(study, "A1", researcher)
    assert prolific.fake.paid == {"A1": IN_FULL}


def test_an_erased_person_gets_no_second_reward_by_link_nor_into_a_later_study(
    make_study, take_part, researcher, panel
):
    study, later = make_study(items=2, traps=0), make_study(items=2, traps=0)
    later.excluded_studies.add(study)
    Recruitment.objects.create(study=study, reward=REWARD)
    press(panel, take_part(study, "Ab12").payments.get(), "paid")
    erasure.erase(study, "Ab12", researcher)

    assert "Your data has been deleted." in Visitor(study, id="aB12").page()
    assert Visitor(later, id="Ab12").address is None
    assert (Participant.objects.count(), study.payments.count()) == (1, 1)
    assert "'ab12'" not in str(list(Participant.objects.values())).lower()


@pytest.mark.parametrize("erased_by", ["this release", "an earlier release"])
def test_an_erased_id_does_not_come_back_from_prolific(prolific, researcher, erased_by):
    study = prolific.launch(researcher)
    work = prolific.complete(study, "AERASED").work
    sync(study)
    erasure.erase(study, "AERASED", researcher)
    if erased_by == "an earlier release":
        study.participants.update(erased_id="")
    assert "Your data has been deleted." in prolific.visit(study, work).page()
    sync(study)
    everything = f"{list(study.participants.values())} {''.join(payment_csv(study))}"
    assert "AERASED" not in everything and work not in everything
    assert (study.participants.count(), prolific.paid("AERASED")) == (1, [("reward", REWARD)])


def test_an_erased_workers_second_submission_is_a_repeat_without_an_id(mturk, researcher):
    study = mturk.launch(researcher, places=10)
    mturk.complete(study, "AERASED")
    second = mturk.fake.accept("AERASED", list(mturk.fake.hits)[1])
    sync(study)
    erasure.erase(study, "AERASED", researcher)
    mturk.fake.external_submit({"assignmentId": second, "code": "AGAIN"})
    sync(study)
    assert list(study.submissions.values_list("platform_id", "is_repeat")) == [("", False), ("", True)]
    assert mturk.paid("AERASED") == [("reward", REWARD)]


def test_the_queries_of_pay_do_not_grow_with_the_bonuses(prolific, researcher, panel):
    def queries(count):
        study = prolific.launch(researcher)
        for number in range(count):
            person = study.participants.create(platform_id=f"A{number}", status="abandoned")
            study.submissions.create(participant=person, digest=str(number), status="returned")
        propose(panel, study, "0.50", "all", people=" ".join(f"A{number}" for number in range(count)))
        tab = pay_tab(panel, study)
        with CaptureQueriesContext(connection) as captured:
            tab.send(action="confirm")
        assert tab.text.count("Bonus entered by a researcher") == count
        assert study.payments.filter(state="due").count() == count
        return len(captured)

    # SQLite takes a long insert or update in a few batches.
    assert queries(200) <= queries(2) + 5


def test_the_payments_of_an_earlier_release_follow_the_decisions_that_were_made(prolific, researcher, panel):
    study = advice_study(researcher, prolific, approval="nobody")
    rejected, screened_out = finish(prolific, study, "A1"), fail_check(prolific.arrive(study, "A2").begin())
    screened_out.press("withdraw")
    prolific.give_up(screened_out)
    sync(study)
    reject(study, rejected)
    propose(panel, study, "0.20", "sorry", people="A1")
    # As the earlier release left them: every bonus proposed, and the screen-out in the log alone.
    study.payments.filter(participant=screened_out.participant).delete()
    study.payments.update(state="proposed", follows_reward=False, withheld_from="")
    study.participants.update(screened_out_at=None, turned_down="", exclusion_reason="")

    upgrade = import_module("studies.migrations.0011_claims_to_pay")
    upgrade.note_screen_outs(apps, None)
    upgrade.tie_bonuses_to_rewards(apps, None)
    press_pay(panel, study)
    assert prolific.fake.paid == {"A1": [("bonus", 20)], "A2": [("bonus", SCREEN_OUT)]}
    assert in_data(study) == []
