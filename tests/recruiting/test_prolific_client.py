import logging
from dataclasses import replace

import pytest

from recruiting.recruiters.errors import OutcomeUnknown, Refused
from recruiting.recruiters.platform import Audience, Availability, Bonus, Ground, Offer, WorkStatus
from recruiting.recruiters.prolific.client import ProlificClient
from recruiting.recruiters.prolific.payroll import ProlificPayroll
from recruiting.recruiters.prolific.postings import ProlificPostings
from tests.support.platforms.prolific import TOKEN, WORKSPACE, FakeProlific

CODES = {"completed": "DONE", "declined": "NO", "screened_out": "SCREEN", "turned_away": "FULL"}
OFFER = Offer(
    "key", "Rate words", "A <unk> model.\n\nThanks.", "https://lab.example/s/", 150, 10, 12, codes=CODES
)


@pytest.fixture
def fake():
    with FakeProlific() as fake:
        yield fake


@pytest.fixture
def postings(fake):
    return ProlificPostings(ProlificClient(endpoint=fake.endpoint, token=TOKEN, first_pause=0), WORKSPACE)


@pytest.fixture
def payroll(postings):
    return ProlificPayroll(postings.client)


def publish(postings, places=1):
    study = postings.create(OFFER, "token", places)
    postings.set_availability(OFFER, study, Availability.OPEN)
    return study


def test_a_draft_carries_the_offer_and_costs_nothing(fake, postings):
    audience = Audience(countries=["germany"], languages=["German"], min_age=18, blocked_postings=["abc"])
    draft = fake.studies[postings.create(replace(OFFER, audience=audience), "token", 5)]

    assert (draft["status"], fake.balance, postings.find("token")) == ("UNPUBLISHED", 100_000, draft["id"])
    assert draft["description"] == "<p>A &lt;unk&gt; model.</p><p>Thanks.</p>"
    assert draft["maximum_allowed_time"] == 29  # 2 + 2 × 10 + 2 × √10 = 28.3
    assert {code["code"]: code["actions"][0]["action"] for code in draft["completion_codes"]} == {
        "DONE": "MANUALLY_REVIEW",
        **dict.fromkeys(["NO", "SCREEN", "FULL"], "REQUEST_RETURN"),
    }
    assert draft["filters"] == [
        {"filter_id": "current-country-of-residence", "selected_values": ["3"]},
        {"filter_id": "fluent-languages", "selected_values": ["28"]},
        {"filter_id": "age", "selected_range": {"lower": 18}},
        {"filter_id": "previous_studies_blocklist", "selected_values": ["abc"]},
    ]


def test_a_misspelt_country_gets_a_suggestion(postings):
    with pytest.raises(Refused, match="Did you mean “Germany”"):
        postings.check(replace(OFFER, audience=Audience(countries=["Germny"])))


def test_a_study_is_paused_resumed_and_stopped_however_often_it_is_asked(fake, postings):
    study = publish(postings, 3)
    for wanted in (Availability.OPEN, Availability.PAUSED, Availability.OPEN, Availability.STOPPED):
        for _ in range(2):
            postings.set_availability(OFFER, study, wanted)
        assert postings.inspect(study).availability == wanted
    assert fake.balance == 100_000 - 3 * 200


@pytest.mark.parametrize(("links_past_the_end", "pages"), [(False, 2), (True, 3)])
def test_paging_ends_at_the_last_link_or_the_404_after_it(fake, postings, payroll, links_past_the_end, pages):
    study = publish(postings, 200)
    started = [fake.start(f"p{number}", study) for number in range(200)]
    fake.links_past_the_end = links_past_the_end
    fake.inject("list_submissions", "throttle")

    assert [work.id for work in payroll.all_work(study)] == started
    assert fake.calls["list_submissions"] == pages + 1


def test_an_unheard_of_status_is_tolerated(fake, postings, payroll):
    submission = fake.start("p1", publish(postings))
    fake.submissions[submission]["status"] = "PROCESSING"
    assert payroll.work(submission).status == WorkStatus.OTHER


def test_a_rejection_needs_a_hundred_characters(fake, postings, payroll):
    submission = fake.start("p1", publish(postings))
    fake.complete(submission, "DONE")
    with pytest.raises(Refused, match="at least 100 characters"):
        payroll.reject(payroll.work(submission), Ground.NO_DATA, "No data.")


def test_prolific_pays_twice_when_asked_twice_so_the_client_asks_once(fake, postings, payroll):
    bonus = Bonus(payroll.work(fake.start("p1", publish(postings))), 30, "Well done", "token")
    reference, fee = payroll.prepare_bonus(bonus)
    assert (fee, fake.paid) == (10, {})

    fake.inject("pay_bonuses", "5xx", "after")
    with pytest.raises(OutcomeUnknown):
        payroll.send_bonus(bonus, reference)
    assert payroll.bonuses_received(bonus.work.id) == [30]

    payroll.send_bonus(bonus, reference)
    assert payroll.bonuses_received(bonus.work.id) == [30, 30]


def test_the_token_stays_out_of_errors_and_logs(fake, caplog):
    caplog.set_level(logging.DEBUG)
    client = ProlificClient(endpoint=fake.endpoint, token="dummy-wrong-token")
    with pytest.raises(Refused, match=r"Invalid credentials: Token \[hidden\]"):
        ProlificPostings(client, WORKSPACE).funds()
    assert "dummy-wrong-token" not in caplog.text
