"""From launch to a closed and paid study, through the real clients."""

from datetime import timedelta

import pytest
from django.utils import timezone

from explainee.errors import InputError
from recruiting.recruiters.places import spread_places
from recruiting.services import lifecycle, review, sync_schedule
from recruiting.services.spending import spend
from studies.models import Participant, Recruitment
from studies.services import seats
from tests.support.platforms.market import REWARD, give_bonus, let_time_pass, states, sync


def test_a_whole_study(market, researcher):
    study = market.launch(researcher, places=3)
    assert (market.places(), market.is_on_offer(study)) == (3, True)

    first = market.complete(study, "A1")
    dropout = market.arrive(study, "A2").begin().answer(1)
    market.give_up(dropout)
    lifecycle.pause(study, researcher)
    sync(study)
    assert not market.is_on_offer(study)
    lifecycle.resume(study, researcher)
    sync(study)
    market.complete_carelessly(study, "A3")
    market.complete(study, "A4")
    assert not market.is_on_offer(study)

    sync(study)
    review.approve(study, review.undecided(study).values("pk"), researcher)
    sync(study)
    assert market.places() == 4
    market.complete(study, "A5")
    sync(study)
    # MTurk does not report a return, so there the seat is free only once its holder has been idle.
    assert market.places() == 4
    study.participants.filter(pk=dropout.participant.pk).update(
        last_seen_at=timezone.now() - timedelta(hours=1)
    )
    seats.release_all_idle()
    give_bonus(study, first.participant, 30)
    lifecycle.close(study, researcher)
    assert sync(study, times=2) == []

    reward = ("reward", REWARD)
    assert market.fake.paid == {"A1": [reward, ("bonus", 30)], "A3": [reward], "A4": [reward], "A5": [reward]}
    assert study.participants.usable().count() == 3
    assert (spend(study).paid, spend(study).owed) == (100_000 - market.fake.balance, 0)
    assert not market.is_on_offer(study)


def test_hits_hold_at_most_nine_so_the_fee_stays_a_fifth(mturk, researcher):
    study = mturk.launch(researcher, places=17)
    for worker in ("A1", "A2", "A3"):
        mturk.complete_carelessly(study, worker)
    sync(study)

    assert [hit["MaxAssignments"] for hit in mturk.fake.hits.values()] == [9, 9, 2]
    assert mturk.fake.balance == 100_000 - 20 * 180


@pytest.mark.parametrize(
    ("current", "total", "most", "expected"),
    [
        ([], 54, None, [54]),
        ([54], 56, None, [56]),
        ([], 18, 9, [9, 9]),
        ([9, 9], 19, 9, [9, 9, 1]),
        ([5], 3, 9, [5]),
    ],
)
def test_places_are_spread_over_postings(current, total, most, expected):
    assert spread_places(current, total, most) == expected


def test_replacements_stop_at_the_budget_and_resume_when_it_is_raised(prolific, researcher, panel):
    place = REWARD + prolific.fee
    study = prolific.launch(researcher, places=1, top_up_budget=2 * place - 1, approval="finished")
    for worker in ("A1", "A2"):
        prolific.complete_carelessly(study, worker)
        problems = sync(study)
    assert prolific.places() == 2
    assert "a budget of £4.00" in problems[0]

    higher = {"top_up_budget": f"{2 * place / 100:.2f}", "approval": "unremarkable"}
    assert "Please confirm it" in panel.post(study.page_url("recruiting"), higher).text
    sync(study)
    assert prolific.places() == 2
    panel.post(study.page_url("recruiting"), higher | {"confirmed": "on"})
    assert (sync(study), prolific.places()) == ([], 3)


def test_excluding_someone_who_was_paid_buys_a_place_and_undoing_it_withdraws_the_offer(market, researcher):
    study = market.launch(researcher, places=1)
    participant = market.complete(study, "A1").participant
    sync(study)
    seats.exclude(participant, "answered in another language", researcher)
    sync(study)
    assert (market.places(), market.is_on_offer(study), states(study)) == (2, True, [("reward", "paid")])

    seats.reinstate(participant, researcher)
    sync(study)
    assert (market.places(), market.is_on_offer(study)) == (2, False)


def test_an_order_that_failed_is_dropped_when_the_budget_is_lowered(market, researcher):
    # Nine, so that MTurk's replacement is a HIT of its own.
    study = market.launch(researcher, places=9, approval="finished")
    market.complete_carelessly(study, "A1")
    market.fake.balance = 0
    assert "insufficient funds" in sync(study)[0]

    Recruitment.objects.update(top_up_budget=0)
    market.fake.balance = 1000
    assert "budget for replacements is used up" in sync(study)[0]
    assert (market.places(), market.fake.balance) == (9, 1000)
    Recruitment.objects.update(top_up_budget=1000)
    assert (sync(study), market.places()) == ([], 10)


def test_a_top_up_that_arrives_after_a_larger_one_buys_nothing(mturk, researcher):
    study = mturk.launch(researcher)
    mturk.fake.inject(mturk.top_up, "5xx", "late")
    for worker in ("A1", "A2"):
        mturk.complete_carelessly(study, worker)
        sync(study)
    mturk.fake.catch_up()
    assert mturk.places() == 4


def test_a_deleted_hit_holds_up_neither_the_pay_nor_the_closing_of_the_others(mturk, researcher):
    study = mturk.launch(researcher, places=11)
    del mturk.fake.hits[study.postings.first().remote_id]
    mturk.complete(study, "A1")
    lifecycle.close(study, researcher)

    assert "does not exist" in sync(study)[0]
    assert (mturk.paid("A1"), mturk.fake.open_hits()) == ([("reward", REWARD)], [])


def test_a_hit_whose_creation_went_unanswered_is_still_withdrawn_at_closing(mturk, researcher):
    mturk.fake.inject("CreateHIT", "disconnect", "after")
    study = mturk.draft(researcher, places=1)
    mturk.confirm(study)
    sync(study)
    lifecycle.close(study, researcher)
    sync(study)
    assert (len(mturk.fake.hits), mturk.fake.open_hits()) == (1, [])


def test_a_study_stopped_on_prolific_itself_is_not_reopened(prolific, researcher):
    study = prolific.launch(researcher, approval="finished")
    prolific.complete_carelessly(study, "A1")
    prolific.fake.transition_study(prolific.posting(study)["id"], "PAUSE")

    assert "halted on the platform" in sync(study)[0]
    assert (prolific.places(), prolific.is_on_offer(study)) == (2, False)
    lifecycle.pause(study, researcher)
    lifecycle.resume(study, researcher)
    assert (sync(study), prolific.places(), prolific.is_on_offer(study)) == ([], 3, True)


def test_whoever_declines_is_asked_to_return_and_is_replaced_only_if_they_are_paid(prolific, researcher):
    study = prolific.launch(researcher, places=1)
    visitor = prolific.arrive(study, "A1")
    visitor.press("decline")
    prolific.leave(visitor)
    sync(study)
    assert prolific.fake.messages == [("A1", "RETURN", "You did not consent to take part.")]
    assert prolific.places() == 1

    let_time_pass(study, days=1)
    sync(study)
    assert (prolific.places(), prolific.fake.paid) == (1, {})
    review.approve(study, review.undecided(study).values("pk"), researcher)
    sync(study)
    assert (prolific.places(), prolific.on_offer(study)) == (2, 1)


def test_a_returned_submission_frees_its_seat_at_once(prolific, researcher):
    study = prolific.launch(researcher, places=1)
    visitor = prolific.arrive(study, "A1").begin().answer(1)
    prolific.give_up(visitor)
    sync(study)
    assert (visitor.participant.status, study.seats.get().participant) == (Participant.Status.ABANDONED, None)


def test_participants_of_earlier_studies_are_blocked_on_the_platform(
    market, researcher, make_study, take_part
):
    earlier, by_link = market.launch(researcher), make_study()
    market.complete(earlier, "A1")
    linked_worker = "A2" if market.route == "mturk" else "0123456789abcdef0123abcd"
    take_part(by_link, linked_worker, answers=1)
    study = market.draft(researcher)
    study.excluded_studies.set([earlier, by_link])
    market.confirm(study)
    sync(study)

    for worker in ("A1", linked_worker):
        with pytest.raises(AssertionError, match=r"not (qualified|eligible)"):
            market.accept(study, worker)
    assert market.complete(study, "A3").participant.status == Participant.Status.COMPLETED


def test_nothing_is_posted_without_the_confirmed_total(prolific, researcher):
    study = prolific.draft(researcher, top_up_budget=5000)
    # The last is what a page showed before someone raised the budget.
    for total in (None, 2 * (REWARD + prolific.fee), 2 * (REWARD + prolific.fee) + 1000):
        with pytest.raises(InputError, match="Confirm the total"):
            lifecycle.launch(study, researcher, confirmed_total=total)
    sync(study)
    assert (prolific.fake.calls[prolific.creation], prolific.fake.balance) == (0, 100_000)


def test_a_sandbox_study_does_not_follow_the_server_to_another_endpoint(mturk, researcher, settings):
    study = mturk.launch(researcher)
    calls = mturk.fake.calls.total()
    settings.MTURK_ENDPOINT = f"{mturk.fake.origin}/live"

    assert "was launched on" in sync(study)[0]
    assert mturk.fake.calls.total() == calls


def test_a_closed_study_is_watched_for_a_month(prolific, researcher):
    study = prolific.launch(researcher)
    lifecycle.close(study, researcher)
    let_time_pass(study, days=2)
    assert sync_schedule.due().get().study == study
    sync(study)
    assert not sync_schedule.due().exists()
    assert Recruitment.objects.get().next_sync_at is not None

    let_time_pass(study, days=30)
    sync(study)
    assert Recruitment.objects.get().next_sync_at is None
