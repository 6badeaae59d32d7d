"""Whatever goes wrong around a paying call, nobody is paid twice and nobody is silently unpaid."""

import pytest

from recruiting.recruiters.platform import Ground
from recruiting.services import review, settling
from recruiting.services.spending import spend
from studies.models import Payment
from tests.support.platforms.market import REWARD, give_bonus, let_time_pass, states, sync

PAID_REWARD, PAID_BONUS = ("reward", REWARD), ("bonus", 25)
FAULTS = [
    ("timeout", "before"),
    ("timeout", "after"),
    ("timeout", "late"),
    ("5xx", "before"),
    ("5xx", "after"),
]


@pytest.fixture
def spoil(settings):
    def inject(market, study, operation, fault, when):
        """Run one synchronisation in which the first such call goes wrong."""
        market.fake.inject(operation, fault, when)
        usual = settings.PLATFORM_TIMEOUT_SECONDS
        settings.PLATFORM_TIMEOUT_SECONDS = 0.5 if fault == "timeout" else usual
        # On a busy machine, an earlier call may run into the short limit first.
        while market.fake.has_faults():
            sync(study)
        settings.PLATFORM_TIMEOUT_SECONDS = usual

    return inject


def bonus_due(market, researcher):
    study = market.launch(researcher, places=1)
    participant = market.complete(study, "A1").participant
    sync(study)
    give_bonus(study, participant)
    return study


def resolve(study, remedy):
    payment = study.payments.get(state__in=["unknown", "failed"])
    return settling.settle(study, {payment.pk: payment.attempts}, remedy, study.owner)


@pytest.mark.parametrize(("fault", "when"), FAULTS)
def test_a_reward_and_a_bonus_are_each_paid_once(market, researcher, spoil, fault, when):
    study = market.launch(researcher, places=1)
    participant = market.complete(study, "A1").participant
    spoil(market, study, market.approval, fault, when)
    assert (states(study), spend(study).to_settle) == ([("reward", "unknown")], 1)

    give_bonus(study, participant)
    spoil(market, study, market.bonus, fault, when)
    assert states(study)[1] == ("bonus", "unknown")

    sync(study)
    market.fake.catch_up()
    sync(study)
    if market.route == "prolific":
        assert market.fake.calls[market.bonus] == 1
        if when == "before":
            assert (market.paid("A1"), spend(study).to_settle) == ([PAID_REWARD], 1)
            let_time_pass(study, hours=3)
            resolve(study, "send")
            sync(study)
    assert sorted(market.paid("A1")) == [PAID_BONUS, PAID_REWARD]
    assert states(study) == [("reward", "paid"), ("bonus", "paid")]
    assert market.fake.calls[market.approval] == (1 if when == "after" else 2)


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("fault", ["timeout", "5xx"])
def test_places_are_bought_once_and_an_override_pays_once(market, researcher, spoil, fault, when):
    study = market.confirm(market.draft(researcher, places=1))
    spoil(market, study, market.creation, fault, when)
    if market.route == "prolific":
        spoil(market, study, "transition_study", fault, when)
    sync(study)
    market.complete_carelessly(study, "A1")
    if market.route == "mturk":
        spoil(market, study, market.top_up, fault, when)
    sync(study)
    ids = [study.submissions.get().pk]
    review.reject(study, ids, researcher, Ground.LOW_EFFORT, "No effort. " * 10)
    sync(study)
    review.approve(study, ids, researcher)
    spoil(market, study, market.approval, fault, when)
    if market.route == "prolific":
        # Only the approval uses the place up there, since a rejection frees it.
        spoil(market, study, market.top_up, fault, when)

    assert sync(study, times=2) == []
    assert (market.paid("A1"), states(study)) == ([PAID_REWARD], [("reward", "paid")])
    assert (market.places(), market.is_on_offer(study)) == (2, True)
    assert market.fake.balance == 100_000 - 2 * (REWARD + market.fee)


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_fault_while_prolific_sets_a_bonus_up_pays_nothing_and_is_repeated(
    prolific, researcher, spoil, when
):
    study = bonus_due(prolific, researcher)
    spoil(prolific, study, "set_up_bonuses", "5xx", when)
    assert (prolific.paid("A1"), states(study)[1]) == ([PAID_REWARD], ("bonus", "due"))
    sync(study)
    assert prolific.paid("A1") == [PAID_REWARD, PAID_BONUS]


def test_once_mturk_has_forgotten_the_token_a_doubtful_bonus_is_put_to_the_researcher(
    mturk, researcher, spoil
):
    study = bonus_due(mturk, researcher)
    spoil(mturk, study, "SendBonus", "5xx", "before")
    let_time_pass(study, hours=24)
    sync(study)
    assert (mturk.fake.calls["SendBonus"], states(study)[1]) == (1, ("bonus", "unknown"))


def test_a_bonus_that_arrives_after_the_researcher_gave_up_on_it_is_not_sent_again(
    prolific, researcher, spoil
):
    study = bonus_due(prolific, researcher)
    spoil(prolific, study, "pay_bonuses", "5xx", "late")
    let_time_pass(study, hours=3)
    assert resolve(study, "send").done == 1
    prolific.fake.catch_up()
    sync(study)
    assert (prolific.paid("A1"), states(study)[1]) == ([PAID_REWARD, PAID_BONUS], ("bonus", "paid"))


def test_a_stale_page_cannot_authorise_a_further_send(prolific, researcher, spoil):
    study = bonus_due(prolific, researcher)
    spoil(prolific, study, "pay_bonuses", "5xx", "before")
    seen = {study.payments.get(kind="bonus").pk: 1}
    let_time_pass(study, hours=3)
    settling.settle(study, seen, "send", researcher)
    spoil(prolific, study, "pay_bonuses", "5xx", "late")
    let_time_pass(study, hours=3)

    assert settling.settle(study, seen, "send", researcher).done == 0
    sync(study)
    assert prolific.fake.calls["pay_bonuses"] == 2


def test_an_earlier_bonus_of_the_same_size_is_not_mistaken_for_a_lost_one(prolific, researcher, spoil):
    study = bonus_due(prolific, researcher)
    sync(study)
    give_bonus(study, study.participants.get(), key="again")
    spoil(prolific, study, "pay_bonuses", "5xx", "before")
    sync(study)
    assert states(study)[1:] == [("bonus", "paid"), ("bonus", "unknown")]


def test_an_accepted_bonus_counts_as_paid_only_once_prolific_shows_it(prolific, researcher):
    study = bonus_due(prolific, researcher)
    give_bonus(study, study.participants.get(), key="again")
    prolific.fake.slow_bonuses = True
    sync(study, times=2)
    assert states(study)[1:] == [("bonus", "sent"), ("bonus", "due")]

    let_time_pass(study, hours=3)
    sync(study)
    assert states(study)[1:] == [("bonus", "unknown"), ("bonus", "due")]
    for _ in range(3):
        prolific.fake.catch_up()
        sync(study)
    assert states(study)[1:] == [("bonus", "paid")] * 2
    assert prolific.paid("A1") == [PAID_REWARD, PAID_BONUS, PAID_BONUS]


def test_a_throttled_bonus_is_not_in_doubt_nor_mistaken_for_an_equal_one_that_overtakes_it(
    prolific, researcher
):
    study = bonus_due(prolific, researcher)
    prolific.fake.inject(prolific.bonus, "throttle", times=4)
    assert "limiting our requests" in sync(study)[0]
    assert states(study)[1] == ("bonus", "due")

    give_bonus(study, study.participants.get(), key="again")
    assert (sync(study), prolific.paid("A1")) == ([], [PAID_REWARD, PAID_BONUS, PAID_BONUS])


def test_a_refused_bonus_says_why_and_can_be_sent_again_after_an_equal_one(mturk, researcher):
    study = bonus_due(mturk, researcher)
    mturk.fake.balance = 0
    sync(study)
    assert "insufficient funds" in Payment.objects.get(state="failed").note

    mturk.fake.balance = 100
    give_bonus(study, study.participants.get(), key="again")
    sync(study)
    assert mturk.paid("A1") == [PAID_REWARD, PAID_BONUS]
    resolve(study, "send")
    sync(study)
    assert mturk.paid("A1") == [PAID_REWARD, PAID_BONUS, PAID_BONUS]


def test_a_bonus_paid_by_hand_does_not_put_a_later_equal_one_in_doubt(prolific, researcher):
    study = bonus_due(prolific, researcher)
    prolific.fake.balance = 0
    sync(study)
    resolve(study, "paid")
    prolific.fake.balance = 100
    give_bonus(study, study.participants.get(), key="again")
    sync(study)
    assert (prolific.paid("A1"), states(study)[1:]) == ([PAID_REWARD, PAID_BONUS], [("bonus", "paid")] * 2)


def test_a_record_that_the_platform_cannot_read_holds_up_nobody_else(prolific, researcher):
    study = prolific.launch(researcher)
    for worker in ("A1", "A2"):
        give_bonus(study, prolific.complete(study, worker).participant, key=worker)
    prolific.fake.inject("get_submission", "5xx", times=4)

    assert "a fault of its own" in sync(study)[0]
    assert prolific.fake.paid == {"A1": [PAID_REWARD], "A2": [PAID_REWARD, PAID_BONUS]}


def test_a_bonus_that_the_platform_shows_and_the_ledger_lacks_is_put_to_the_researcher(prolific, researcher):
    study = bonus_due(prolific, researcher)
    prolific.fake.submissions[study.submissions.get().work_id]["bonus_payments"].append(25)
    sync(study, times=2)
    assert (prolific.paid("A1"), states(study)[1]) == ([PAID_REWARD], ("bonus", "failed"))

    resolve(study, "send")
    sync(study)
    assert (prolific.paid("A1"), states(study)[1]) == ([PAID_REWARD, PAID_BONUS], ("bonus", "paid"))
