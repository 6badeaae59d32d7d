"""Who is paid, who is not, and the cases in which other tools got it wrong."""

import pytest

from annotation.services import erasure
from explainee.errors import InputError
from recruiting.recruiters.platform import Ground
from recruiting.recruiters.policy import Conduct, fastest_plausible, objection
from recruiting.services import bonuses, review, settling
from recruiting.services.payment_export import payment_csv
from recruiting.services.spending import spend
from studies.models import Participant, Payment, Submission
from studies.money import to_minor
from tests.support.platforms.market import REWARD, give_bonus, let_time_pass, states, sync

PAID = [("reward", REWARD)]
MESSAGE = (
    "We hold no answers from you for this study, so we cannot accept the submission. Write to us if we erred."
)


def everyone(study):
    return list(study.submissions.values_list("pk", flat=True))


def test_approval_waits_until_the_platform_shows_the_submission(market, researcher):
    study = market.launch(researcher)
    visitor = market.arrive(study, "A1").begin().answer()
    sync(study, times=2)
    assert (states(study), market.fake.calls[market.approval]) == ([("reward", "due")], 0)

    market.leave(visitor)
    sync(study, times=2)
    assert (market.paid("A1"), market.fake.calls[market.approval]) == (PAID, 1)


def test_a_returned_assignment_pays_only_the_worker_who_submitted_it(mturk, researcher):
    study = mturk.launch(researcher, places=1)
    first = mturk.arrive(study, "A1").begin().answer()
    mturk.give_up(first)
    second = mturk.visit(study, mturk.fake.accept("A2", assignment_id=first.work))
    mturk.leave(second.begin().answer())
    for visitor in (first, second):
        give_bonus(study, visitor.participant)
    sync(study)

    assert first.participant != second.participant
    assert mturk.fake.paid == {"A2": [*PAID, ("bonus", 25)]}
    assert set(first.participant.payments.values_list("state", flat=True)) == {"due"}


def test_a_second_hit_of_the_batch_earns_no_second_reward(mturk, researcher):
    study = mturk.launch(researcher, places=10)
    first_hit, second_hit = mturk.fake.hits
    mturk.complete(study, "A1")
    again = mturk.leave(mturk.visit(study, mturk.fake.accept("A1", second_hit)))
    sync(study)

    assert mturk.paid("A1") == PAID
    repeat = review.undecided(study).get()
    assert review.findings(repeat, study.recruitment) == ["a second submission by the same person"]
    assert "externalSubmit" not in again.page()
    assert not mturk.fake.qualifies("A1", first_hit)


def test_a_submission_without_our_record_waits_is_rejected_and_can_be_overridden(market, researcher):
    study = market.launch(researcher)
    market.submit_without_visiting(study, "A1")
    sync(study)
    assert review.findings(review.undecided(study).get(), study.recruitment) == ["never opened the study"]

    review.reject(study, everyone(study), researcher, Ground.NO_DATA, MESSAGE)
    sync(study, times=2)
    assert (study.submissions.get().status, market.paid("A1")) == ("rejected", [])

    review.approve(study, everyone(study), researcher)
    sync(study, times=2)
    assert (study.submissions.get().status, market.paid("A1")) == ("approved", PAID)


@pytest.mark.parametrize(
    ("approval", "paid"), [("unremarkable", {"A1"}), ("finished", {"A1", "A2", "A3"}), ("nobody", set())]
)
def test_the_approval_rule_never_rejects_and_leaves_the_rest_for_review(prolific, researcher, approval, paid):
    study = prolific.launch(researcher, places=3, approval=approval)
    prolific.complete(study, "A1")
    prolific.complete_carelessly(study, "A2")
    prolific.complete(study, "A3", away_ms=600_000)
    sync(study)
    assert (set(prolific.fake.paid), review.undecided(study).count()) == (paid, 3 - len(paid))


def test_work_that_the_platform_approved_by_itself_enters_the_ledger_once(prolific, researcher):
    study = prolific.launch(researcher, approval="nobody")
    prolific.approve_there(prolific.complete(study, "A1"))
    sync(study, times=2)
    assert (states(study), spend(study).paid) == ([("reward", "paid")], REWARD + prolific.fee)
    assert prolific.fake.calls[prolific.approval] == 0


def test_rejections_outside_the_policy_are_not_sent(prolific, researcher):
    study = prolific.launch(researcher, approval="nobody")
    prolific.complete(study, "A1")
    sync(study)
    with pytest.raises(InputError, match="100 to 2,000 characters"):
        review.reject(study, everyone(study), researcher, Ground.LOW_EFFORT, "Bad.")
    outcome = review.reject(study, everyone(study), researcher, Ground.FAILED_CHECKS, MESSAGE)
    sync(study)

    assert "failed 0 attention check(s)" in outcome.skipped[0]
    assert prolific.fake.messages == []


@pytest.mark.parametrize(
    ("ground", "conduct", "minutes", "allowed"),
    [
        (Ground.FAILED_CHECKS, Conduct(failed_checks=1), 4, True),
        (Ground.FAILED_CHECKS, Conduct(failed_checks=1), 5, False),
        (Ground.FAILED_CHECKS, Conduct(failed_checks=2), 5, True),
        (Ground.TOO_FAST, Conduct(seconds=299), 10, True),
        (Ground.TOO_FAST, Conduct(seconds=300), 10, False),
        (Ground.NO_DATA, Conduct(finished=True), 10, False),
        (Ground.NO_DATA, Conduct(sent_away=True), 10, False),
    ],
)
def test_prolifics_grounds_for_rejection(ground, conduct, minutes, allowed):
    fastest = fastest_plausible([500, 600, 700])  # 600 − 3 × 100
    assert (objection(ground, conduct, minutes=minutes, fastest=fastest) is None) == allowed


def test_asking_for_a_return_cancels_an_unsent_reward_but_not_a_paid_one(prolific, researcher):
    study = prolific.launch(researcher)
    prolific.complete(study, "A1")
    second = prolific.arrive(study, "A2").begin().answer()
    sync(study)
    outcome = review.request_return(study, everyone(study), researcher, "Please return this.")
    prolific.leave(second)
    sync(study, times=2)

    assert outcome.skipped[0].endswith("the work is approved")
    assert prolific.fake.messages == [("A2", "RETURN", "Please return this.")]
    assert states(study) == [("reward", "paid"), ("reward", "cancelled")]


def test_someone_who_finishes_after_timing_out_is_put_to_the_researcher_and_paid_by_bonus(
    prolific, researcher
):
    study = prolific.launch(researcher)
    prolific.fake.release(prolific.arrive(study, "A1").begin().answer().work, "TIMED-OUT")
    sync(study)
    payment = study.payments.get(state="failed")
    assert (settling.remedies(payment, True), spend(study).to_settle) == (["paid", "as_bonus", "cancel"], 1)

    settling.settle(study, {payment.pk: 0}, "as_bonus", researcher)
    sync(study, times=2)
    assert (prolific.paid("A1"), states(study)) == ([("bonus", REWARD)], [("bonus", "paid")])


def test_a_flagged_finisher_who_never_submits_is_not_overlooked(mturk, researcher):
    study = mturk.launch(researcher)
    participant = mturk.arrive(study, "A1").begin().answer(time_ms=100).participant
    sync(study)
    assert (list(settling.finished_without_reward(study)), spend(study).to_settle) == ([participant], 1)


def test_a_reward_that_waits_in_vain_is_put_to_the_researcher_who_is_warned_of_paying_twice(
    mturk, researcher
):
    study = mturk.launch(researcher)
    visitor = mturk.arrive(study, "A1").begin().answer()
    sync(study)
    assert spend(study).to_settle == 0
    let_time_pass(study, hours=25)
    assert spend(study).to_settle == 1

    settling.settle(study, {study.payments.get().pk: 0}, "paid", researcher)
    mturk.leave(visitor)
    sync(study)
    assert (mturk.fake.paid, spend(study).to_review) == ({}, 1)
    mturk.approve_there(visitor)
    sync(study, times=2)
    assert spend(study).paid == 2 * REWARD + mturk.fee


def test_a_bonus_of_four_decimals_is_whole_minor_units_everywhere(market, researcher):
    study = market.launch(researcher)
    participant = market.complete(study, "A1").participant
    with pytest.raises(InputError, match="whole minor units"):
        bonuses.propose_bonuses(study, {participant: 123.45}, key="share", reason="Your share.")
    give_bonus(study, participant, to_minor(1.2345))
    sync(study)

    assert market.paid("A1") == [*PAID, ("bonus", 123)]
    assert ",bonus,paid,1.23," in "".join(payment_csv(study))


def test_proposals_pay_nothing_are_replaced_and_are_given_once_a_key(prolific, researcher):
    study = prolific.launch(researcher)
    participant = prolific.complete(study, "A1").participant

    def propose(amount):
        return bonuses.propose_bonuses(study, {participant: amount}, key="top", reason="Well done.")

    propose(30)
    shown = bonuses.quote(study)
    propose(60)
    sync(study)
    assert (shown.total, prolific.paid("A1")) == (40, PAID)
    with pytest.raises(InputError, match="changed since you looked"):
        bonuses.confirm(study, researcher, shown.seal)

    bonuses.confirm(study, researcher, bonuses.quote(study).seal)
    assert propose(90) == []
    sync(study)
    assert prolific.paid("A1") == [*PAID, ("bonus", 60)]


def test_previews_and_simulated_participants_are_never_paid(prolific, researcher, make_study, take_part):
    study, simulated = prolific.launch(researcher, approval="finished"), make_study(simulated=True)
    preview = prolific.complete(study, "A1").participant
    study.participants.update(is_preview=True)
    sync(study)

    for each, participant in ((study, preview), (simulated, take_part(simulated))):
        assert bonuses.propose_bonuses(each, {participant: 50}, key="all", reason="Thanks.") == []
        assert participant.completion_code not in "".join(payment_csv(each))
    assert (Payment.objects.count(), prolific.fake.paid) == (0, {})


@pytest.mark.parametrize(
    ("market", "synchronised_first"), [("prolific", True), ("mturk", False)], indirect=["market"]
)
def test_erasure_keeps_the_amounts_and_the_pay_but_not_the_ids(market, researcher, synchronised_first):
    study = market.launch(researcher)
    visitor = market.complete(study, "AERASED")
    sync(study, times=synchronised_first)
    erasure.erase(study, "AERASED", researcher)
    sync(study, times=2)

    assert (market.paid("AERASED"), spend(study).paid) == (PAID, REWARD + market.fee)
    stored = [list(model.objects.values()) for model in (Participant, Submission, Payment)]
    everything = f"{stored} {list(study.audit_entries.values())} {''.join(payment_csv(study))}"
    assert "AERASED" not in everything
    assert visitor.work not in everything
    assert study.submissions.get().participant == visitor.participant
