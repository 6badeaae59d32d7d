import logging
from dataclasses import replace

import pytest

from recruiting.recruiters.errors import Busy, OutcomeUnknown, Refused
from recruiting.recruiters.mturk.client import MTurkClient
from recruiting.recruiters.mturk.payroll import MTurkPayroll
from recruiting.recruiters.mturk.postings import MTurkPostings
from recruiting.recruiters.platform import Audience, Availability, Bonus, Funds, Ground, Offer, WorkStatus
from tests.support.platforms.mturk import ACCESS_KEY, SECRET_KEY, FakeMTurk

OFFER = Offer("key", "Rate words", "About a model.", "https://lab.example/s/?a=1&b=2", 150, 10, 60)


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with FakeMTurk() as fake:
        yield fake


def connect(fake, access_key=ACCESS_KEY):
    return MTurkClient(endpoint=fake.origin, access_key=access_key, secret_key=SECRET_KEY, first_pause=0)


@pytest.fixture
def postings(fake):
    return MTurkPostings(connect(fake))


@pytest.fixture
def payroll(postings):
    return MTurkPayroll(postings.client)


def submit(fake, worker, hit):
    assignment = fake.accept(worker, hit)
    fake.external_submit({"assignmentId": assignment, "code": "C0DE"})
    return assignment


def test_a_hit_is_created_once_however_often_it_is_asked_for(fake, postings):
    fake.inject("CreateHIT", "5xx", "after")
    with pytest.raises(OutcomeUnknown):
        postings.create(OFFER, "token", 9)

    assert [postings.create(OFFER, "token", 9)] == list(fake.hits)
    assert next(iter(fake.hits.values()))["url"] == OFFER.url
    assert postings.funds() == Funds(100_000 - 9 * 180, "USD")
    assert postings.cost(150, 9) == 9 * 180


def test_more_assignments_are_added_once_and_never_reach_ten(fake, postings):
    hit = postings.create(OFFER, "token", 4)
    postings.raise_places(hit, 4, 6)
    postings.raise_places(hit, 4, 6)

    assert postings.inspect(hit).places == 6
    with pytest.raises(Refused, match="InvalidMaximumAssignmentsIncrease"):
        postings.raise_places(hit, 6, 10)


def test_qualifications_keep_out_those_who_do_not_fit(fake, postings):
    audience = Audience(countries=["US", "GB"], min_approval_rate=95, min_approved_tasks=100)
    offer = replace(OFFER, audience=audience)
    hit = postings.create(offer, "token", 3)
    for _ in range(2):
        postings.keep_out(offer, ["AEARLIER", "not an id"])

    assert fake.qualifies("ANEW", hit)
    assert not fake.qualifies("AEARLIER", hit)
    assert not fake.qualifies("ANEW", hit, country="DE")
    assert not fake.qualifies("ANEW", hit, approval_rate=94)
    assert not fake.qualifies("ANEW", hit, approved=99)
    assert (fake.calls["AssociateQualificationWithWorker"], fake.calls["e-mail to a worker"]) == (1, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"url": "http://lab.example/"}, "https://"),
        ({"title": "x" * 129}, "128 characters"),
        ({"audience": Audience(countries=["Germany"])}, "ISO code"),
    ],
)
def test_limits_are_checked_before_any_call(fake, postings, change, message):
    with pytest.raises(Refused, match=message):
        postings.create(replace(OFFER, **change), "token", 1)
    assert not fake.calls


def test_a_hit_pauses_by_expiring(fake, postings):
    hit = postings.create(OFFER, "token", 1)
    postings.set_availability(OFFER, hit, Availability.PAUSED)
    assert (fake.open_hits(), postings.inspect(hit).availability) == ([], Availability.PAUSED)
    postings.set_availability(OFFER, hit, Availability.OPEN)
    assert fake.open_hits() == [hit]


def test_every_page_of_assignments_is_read_despite_throttling(fake, postings, payroll):
    hit = postings.create(OFFER, "token", 205)
    submitted = [submit(fake, f"A{number}", hit) for number in range(205)]
    fake.inject("ListAssignmentsForHIT", "throttle", times=2)

    assert [(work.id, work.code) for work in payroll.all_work(hit)] == [(each, "C0DE") for each in submitted]
    assert fake.calls["ListAssignmentsForHIT"] == 2 + 3


def test_a_rejection_can_be_overridden(fake, postings, payroll):
    assignment = submit(fake, "A1", postings.create(OFFER, "token", 1))
    payroll.reject(payroll.work(assignment), Ground.NO_DATA, "No answers\x0b arrived.")
    assert payroll.work(assignment).status == WorkStatus.REJECTED

    payroll.approve(payroll.work(assignment))
    assert fake.paid == {"A1": [("reward", 150)]}


def test_a_bonus_is_not_repeated_by_boto_and_its_token_pays_once(fake, postings, payroll):
    work = payroll.work(submit(fake, "A1", postings.create(OFFER, "token", 1)))
    bonus = Bonus(work, 7, "Well done", "bonus-token")
    fake.inject("SendBonus", "5xx", "after")
    with pytest.raises(OutcomeUnknown):
        payroll.send_bonus(bonus, bonus.token)
    assert fake.calls["SendBonus"] == 1

    payroll.send_bonus(bonus, bonus.token)
    assert payroll.bonuses_received(work.id) == [7]


def test_lasting_throttling_is_reported_as_busy(fake, postings):
    fake.inject("GetAccountBalance", "throttle", times=4)
    with pytest.raises(Busy):
        postings.funds()


def test_credentials_stay_out_of_errors_and_logs(fake, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(Refused, match="security token is invalid") as refusal:
        MTurkPostings(connect(fake, "DUMMYWRONGKEY")).funds()

    for secret in ("DUMMYWRONGKEY", SECRET_KEY):
        assert secret not in str(refusal.value) + caplog.text
