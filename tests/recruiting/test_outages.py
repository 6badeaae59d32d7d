"""A laptop that slept costs nobody their seat or their pay, and takes only so many at once."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from recruiting.services import addresses, bonuses
from studies.models import Participant, Payment, Uptime
from studies.services import seats
from tests.support.platforms.market import REWARD, states, sync
from tests.support.studies import Visitor


def sleep_for(**duration):
    """As if the machine had slept since the last check of its address."""
    addresses.watch()
    Uptime.objects.update(up_at=F("up_at") - timedelta(**duration))
    Participant.objects.update(last_seen_at=F("last_seen_at") - timedelta(**duration))


def be_silent_for(**duration):
    Participant.objects.update(last_seen_at=F("last_seen_at") - timedelta(**duration))


def test_a_sleep_does_not_count_as_silence_but_the_time_around_it_does(make_study):
    study = make_study(places=1, idle_minutes=30)
    first = Visitor(study).begin()
    be_silent_for(minutes=20)
    sleep_for(hours=8)

    # Before the scheduler has noticed that the machine is awake, and after.
    for notice in (lambda: None, addresses.watch):
        notice()
        seats.release_all_idle()
        assert not seats.has_room(study)
    assert (first.participant.status, first.participant.interrupted) == ("active", True)
    silence = timezone.now() - first.participant.last_seen_at
    assert silence.total_seconds() / 60 == pytest.approx(20, abs=1)

    be_silent_for(minutes=11)
    seats.release_all_idle()
    assert first.participant.status == "abandoned"


@pytest.mark.parametrize("ending", ["TIMED-OUT", "RETURNED"])
@pytest.mark.parametrize("is_noticed_first", [True, False])
def test_a_reward_that_a_sleep_cost_is_proposed_once(prolific, researcher, ending, is_noticed_first):
    study = prolific.launch(researcher, places=3)
    before = prolific.arrive(study, "left-before").begin()
    prolific.give_up(before)
    sync(study)
    cut_off = prolific.arrive(study, "cut-off").begin().answer(1)
    sleep_for(hours=2)
    prolific.fake.release(cut_off.work, ending)
    for step in [addresses.watch, lambda: sync(study)][:: 1 if is_noticed_first else -1]:
        step()
    after = prolific.arrive(study, "left-after").begin()
    prolific.give_up(after)
    sync(study, 2)

    proposals = study.payments.values_list("participant__platform_id", "amount", "state")
    assert list(proposals) == [("cut-off", REWARD, "proposed")]
    bonuses.confirm(study, researcher, bonuses.quote(study).seal)
    sync(study, 2)
    assert (prolific.paid("cut-off"), states(study)) == ([("bonus", REWARD)], [("bonus", "paid")])

    # They come back after all, and no rule pays them a second time.
    cut_off.page()
    cut_off.answer()
    sync(study, 2)
    assert (prolific.paid("cut-off"), states(study)) == ([("bonus", REWARD)], [("bonus", "paid")])


def test_whoever_finishes_after_all_is_owed_the_reward_and_not_the_bonus(prolific, researcher):
    study = prolific.launch(researcher, approval="finished")
    visitor = prolific.arrive(study, "patient").begin().answer(1)
    sleep_for(hours=2)
    prolific.fake.release(visitor.work, "TIMED-OUT")
    sync(study)
    visitor.page()
    visitor.answer()
    sync(study)
    lines = dict(study.payments.values_list("purpose", "state"))
    assert (lines[Payment.INTERRUPTION_BONUS], Payment.FOR_TAKING_PART in lines) == ("withheld", True)


def test_only_so_many_come_in_at_once_by_a_link(make_study, settings, client):
    settings.MOST_AT_ONCE = 2
    study, other = make_study(), make_study()
    first, _ = Visitor(study, id="a").begin(), Visitor(other).begin()
    assert "open this link again in a few minutes" in client.get(study.link).text
    assert client.get(f"{study.link}?id=a").status_code == 302
    first.answer()
    assert client.get(study.link).status_code == 302
