from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import Trial
from annotation.services import exports, tokens
from annotation.services.progress import progress_of
from explainee.errors import InputError
from recruiting.services import lifecycle
from studies.services import seats
from tests.support.races import at_once
from tests.support.studies import Visitor


def fall_silent(visitor):
    participant = visitor.participant
    participant.last_seen_at = timezone.now() - timedelta(minutes=31)
    participant.save()


@pytest.mark.django_db(transaction=True)
def test_concurrent_arrivals_fill_the_orders_evenly_and_no_further(make_study):
    study = make_study("three-displays", places=12)
    visitors = [Visitor(study) for _ in range(16)]
    at_once(*(lambda visitor=visitor: visitor.press("agree", version=1) for visitor in visitors))
    assert Counter(study.participants.values_list("status", "order")) == {
        **{("active", order): 2 for order in range(6)},
        ("turned_away", None): 4,
    }
    assert Trial.objects.count() == 12 * 9


@pytest.mark.django_db(transaction=True)
def test_one_worker_in_two_browsers_at_once_is_one_participant_in_one_seat(make_study):
    study = make_study()

    def open_and_agree():
        visitor = Visitor(study, id="SAME")
        visitor.press("agree", version=1)
        return visitor.address

    assert len(set(at_once(*[open_and_agree] * 6))) == 1
    assert (study.participants.count(), study.seats.exclude(participant=None).count()) == (1, 1)
    assert Trial.objects.count() == 9


@pytest.mark.django_db(transaction=True)
def test_the_same_answer_racing_itself_is_stored_once_and_finishes_once(make_study):
    study = make_study(min_median_seconds=5)
    browsers = [Visitor(study, id="SAME") for _ in range(5)]
    browsers[0].begin().answer(8)
    sent = at_once(*(lambda n=n, b=b: b.send(8, {"rating": n}) for n, b in enumerate(browsers, start=1)))
    assert [response.json()["position"] for response in sent] == [None] * 5
    assert Trial.objects.filter(answered_at__isnull=False).count() == 9
    assert study.audit_entries.filter(action="excluded").count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_double_click_on_launch_makes_one_set_of_seats(make_study, researcher):
    study = make_study(launch=False, places=20)

    def launch():
        try:
            lifecycle.launch(type(study).objects.get(pk=study.pk), researcher)
        except InputError:
            return "refused"
        return "launched"

    assert sorted(at_once(launch, launch)) == ["launched", "refused"]
    assert (study.seats.count(), study.consent_versions.count()) == (20, 1)


@pytest.mark.parametrize("claimed", ["", " ", "{{%PROLIFIC_PID%}}"])
def test_people_at_one_address_with_no_id_are_never_merged(make_study, claimed):
    study = make_study()
    first, second = Visitor(study, id=claimed).begin(), Visitor(study, id=claimed).begin()
    assert first.participant != second.participant
    assert {first.participant.status, second.participant.status} == {"active"}


def test_an_abandoned_seat_returns_to_its_order(make_study):
    study = make_study("three-displays")
    visitors = [Visitor(study).begin() for _ in range(6)]
    assert "All places" in Visitor(study).arrival.text
    fall_silent(visitors[4].answer(2))
    newcomer = Visitor(study).begin()
    assert (newcomer.participant.order, visitors[4].participant.status) == (4, "abandoned")
    blocks = [
        [*visitor.participant.trials.exclude(display_index=None).values_list("item", "condition")]
        for visitor in (newcomer, visitors[4])
    ]
    assert sorted(blocks[0]) == sorted(blocks[1])


def test_a_late_returner_gets_their_seat_back_if_it_is_free(make_study):
    study = make_study(places=1)
    late = Visitor(study).begin().answer(3)
    fall_silent(late)
    seats.release_all_idle()
    assert study.seats.get().participant is None
    assert late.answer().participant == study.participants.usable().get() == study.seats.get().participant


def test_a_late_returner_whose_seat_is_taken_finishes_and_is_next_in_line(make_study, researcher):
    study = make_study(places=1)
    late = Visitor(study).begin().answer(3)
    fall_silent(late)
    replacement = Visitor(study).begin()
    late.answer()
    assert late.participant.completion_code in late.page()
    assert late.participant.exclusion_reason == seats.SURPLUS
    fall_silent(replacement)
    seats.release_all_idle()
    assert study.participants.usable().get() == late.participant == study.seats.get().participant


def test_excluding_a_finished_participant_reopens_a_seat_in_their_order(make_study, take_part, panel):
    study = make_study("three-displays")
    people = [take_part(study) for _ in range(6)]
    chosen = {"participant": people[2].pseudonym}
    refused = panel.post(study.page_url("participants"), chosen | {"exclude": "", "reason": " "}, follow=True)
    assert "An exclusion needs a reason." in refused.text
    panel.post(study.page_url("participants"), chosen | {"exclude": "", "reason": "wrote nonsense"})
    people[2].refresh_from_db()
    assert (people[2].exclusion_reason, people[2].status) == ("excluded by the researcher", "completed")
    assert people[2].exclusion_note == "wrote nonsense"
    assert take_part(study).order == 2
    panel.post(study.page_url("participants"), chosen | {"reinstate": ""})
    assert list(progress_of(study).usable_per_order.values()) == [1, 1, 2, 1, 1, 1]
    assert "wrote nonsense" in panel.get(study.page_url("log")).text


def test_previews_change_neither_quotas_nor_exports(make_study, take_part, panel):
    study = make_study(places=1)
    take_part(study)
    before = [progress_of(study), *("".join(table(study)) for table in exports.TABLES.values())]
    preview = Visitor(study)
    preview.address = panel.get(study.page_url("preview"))["Location"]
    assert "Nothing that you enter counts" in preview.begin().page()
    assert preview.answer(comment="only a preview").participant.status == "completed"
    assert preview.address == tokens.page_of(study.participants.get(is_preview=True))
    assert [progress_of(study), *("".join(table(study)) for table in exports.TABLES.values())] == before
