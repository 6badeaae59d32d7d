import re
import runpy
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.contrib.admin import site
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from explainee.errors import InputError
from recruiting.admin.pay import spending_card
from recruiting.services import bonuses, recruiting
from server.settings import recruiting as platform_settings
from studies.admin.pages import PAGES as STUDY_PAGES
from studies.models import Recruitment, Study
from studies.models.recruitment import STALLED
from studies.services import drafts
from tests.support.forms import Tab
from tests.support.platforms.market import REWARD, let_time_pass, states, sync
from tests.support.studies import logged_in, run_queued_jobs

PAGES = ("recruiting", "review", "pay", "payments-csv")


def facts(response):
    terms = BeautifulSoup(response.text, "html.parser")("dt")
    return {term.text: term.find_next_sibling("dd").text for term in terms}


def priced(panel, study):
    """The launch page, once a worker has asked the platform."""
    panel.post(study.page_url("launch"), {"ask_again": ""}, follow=True)
    run_queued_jobs()
    return panel.get(study.page_url("launch"))


def test_the_launch_page_shows_the_total_with_fees_and_the_hourly_rate(prolific, researcher, panel):
    study = prolific.draft(researcher, places=54)
    shown = facts(priced(panel, study))

    assert shown["Rewards"] == "£81.00 (54 × £1.50)"
    assert (shown["Fees and tax"], shown["Total now"]) == ("£27.00", "£108.00")
    assert shown["Replacements"] == "up to £10.00 more, which buys 5"
    assert shown["Hourly pay"] == "£9.00, by your estimate of 10 minutes, with no pilot"
    panel.post(study.page_url("launch"), {"confirmed_total": 11800})
    sync(study)
    assert (prolific.places(), prolific.fake.balance) == (54, 100_000 - 10800)


def test_a_pilot_gives_the_hourly_rate_of_its_clone(prolific, researcher, panel):
    pilot = prolific.launch(researcher, places=3)
    for worker, minutes in (("A1", 12), ("A2", 18), ("A3", 60)):
        prolific.complete(pilot, worker)
        pilot.participants.filter(platform_id=worker).update(
            arrived_at=F("finished_at") - timedelta(minutes=minutes)
        )
    page = priced(panel, drafts.clone(pilot, researcher))

    assert facts(page)["Hourly pay"] == "£5.00, by the median of 18.0 minutes among 3 in the pilot"
    assert "below Prolific&#x27;s minimum of £6.00" in page.text
    assert "£5.00 at the median time" in spending_card(pilot)


def test_mturks_closure_is_on_the_launch_page_even_without_credentials(mturk, researcher, panel, monkeypatch):
    study = mturk.draft(researcher)
    ready = priced(panel, study)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    unready = priced(panel, study)

    assert facts(ready)["Platform"] == "Mechanical Turk", "only the sandbox's address is called the sandbox"
    assert "needs AWS_ACCESS_KEY_ID" in unready.text
    for page in (ready, unready):
        assert re.search("30 September 2026.*published contract only", page.text)


def test_mturk_is_offered_only_with_credentials_or_to_a_study_that_uses_it(
    mturk, researcher, panel, make_study, monkeypatch
):
    new, old = make_study(launch=False, items=2), mturk.draft(researcher)
    assert "Mechanical Turk" in panel.get(new.page_url("recruiting")).text
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "Mechanical Turk" not in panel.get(new.page_url("recruiting")).text
    settings = {
        "description": "Rate.",
        "reward": "1.50",
        "minutes": 10,
        "top_up_budget": 0,
        "approval": "nobody",
    }
    panel.post(f"{new.page_url('recruiting')}?route=mturk", settings)
    assert not Recruitment.objects.filter(study=new).exists()
    assert "Amazon closed Mechanical Turk on 30 September 2026" in panel.get(old.page_url("recruiting")).text


def test_a_shared_clone_does_not_show_the_title_of_its_unshared_pilot(prolific, researcher, colleague, panel):
    pilot = prolific.launch(researcher, study={"title": "Secret pilot"})
    prolific.complete(pilot, "A1")
    clone = drafts.clone(pilot, researcher)
    Study.objects.filter(pk=clone.pk).update(title="Main study")
    clone.shared_with.add(colleague)
    other = logged_in(colleague)

    assert "Secret pilot" in panel.get(clone.page_url("recruiting")).text
    tab = Tab(other, clone.page_url("recruiting"))
    pages = [tab.text, priced(other, clone).text, other.get(clone.page_url("log")).text]
    assert "not shared with you" in tab.text and "Secret pilot" not in "".join(pages)
    assert (
        "The settings were saved" in tab.send(minutes=9).text and Recruitment.objects.get(study=clone).pilot
    )


@pytest.mark.parametrize(
    ("account", "recruitment", "message"),
    [
        ({"balance": 399}, {}, "costs £4.00, but the account holds £3.99"),
        ({"currency": "USD"}, {}, "pays in USD"),
        ({}, {"minutes": 16}, "£5.62 an hour is below"),
        ({}, {"countries": ["Germny"]}, "Did you mean “Germany”"),
    ],
)
def test_what_would_make_a_launch_fail_is_said_first(prolific, researcher, account, recruitment, message):
    vars(prolific.fake).update(account)
    study = prolific.draft(researcher, **recruitment)
    assert message in recruiting.problems(study, recruiting.fresh_price(study))[0]


def test_bulk_review_and_a_bonus_clicked_twice_pay_once(prolific, researcher, panel):
    study = prolific.launch(researcher, approval="nobody")
    for worker in ("A1", "A2"):
        prolific.complete(study, worker)
    sync(study)
    ticked = re.findall(r'name="submission" value="(\d+)"', panel.get(study.page_url("review")).text)
    proposal = {"action": "propose", "people": "A2", "amount": "0.30", "reason": "Thanks", "key": "form"}
    for _ in range(2):
        panel.post(study.page_url("review"), {"action": "approve", "submission": ticked})
        panel.post(study.page_url("pay"), proposal)
    seal = re.search(r'name="seal" value="(\w+)"', panel.get(study.page_url("pay")).text)[1]
    for _ in range(2):
        panel.post(study.page_url("pay"), {"action": "confirm", "seal": seal})
        sync(study)

    assert prolific.fake.paid == {"A1": [("reward", REWARD)], "A2": [("reward", REWARD), ("bonus", 30)]}
    log = list(study.audit_entries.values_list("action", "actor__username"))
    assert (log.count(("approved", "owner")), log.count(("payment paid", None))) == (2, 3)


@pytest.mark.parametrize("address", ["https://me:dummy-password@lab.example/", "http://lab.example/"])
def test_an_endpoint_that_would_expose_credentials_is_refused_unquoted(monkeypatch, address):
    monkeypatch.setenv("PROLIFIC_ENDPOINT", address)
    with pytest.raises(InputError, match="PROLIFIC_ENDPOINT must look like") as refusal:
        runpy.run_path(platform_settings.__file__)
    assert "lab.example" not in str(refusal.value)


def test_the_dashboard_says_when_no_worker_synchronises(prolific, researcher, panel):
    study = prolific.confirm(prolific.draft(researcher))
    assert STALLED not in spending_card(study)
    let_time_pass(study, minutes=11)
    assert STALLED in panel.get(study.page_url("overview")).text


def test_pay_is_frozen_at_launch(prolific, researcher, panel):
    study = prolific.launch(researcher)
    changes = {"reward": "9.00", "top_up_budget": "2.00", "approval": "nobody"}
    panel.post(f"{study.page_url('recruiting')}?route=mturk", changes)
    panel.post(study.page_url("recruiting"), changes)
    assert Recruitment.objects.values_list("route", "reward", "top_up_budget").get() == (
        "prolific",
        REWARD,
        200,
    )


def test_another_researcher_can_neither_see_nor_decide(prolific, researcher, colleague):
    study, own = prolific.launch(researcher, approval="nobody"), prolific.launch(colleague)
    prolific.complete(study, "A1")
    sync(study)
    other, approval = logged_in(colleague), {"action": "approve", "submission": study.submissions.get().pk}

    assert {other.get(study.page_url(page)).status_code for page in PAGES} == {404}
    for page in (study.page_url("review"), own.page_url("review")):
        other.post(page, approval)
    assert states(study) == []
    study.shared_with.add(colleague)
    other.post(study.page_url("review"), approval)
    assert states(study) == [("reward", "due")]


def test_ids_are_only_in_the_payment_export_and_credentials_nowhere(
    market, researcher, panel, monkeypatch, caplog
):
    study = market.launch(researcher)
    work = market.complete(study, "AWORKER").work
    sync(study)
    for name in market.credentials:
        monkeypatch.setenv(name, "DUMMYWRONGSECRET")
    assert "[hidden]" in sync(study)[0]

    texts = {
        page: panel.get(study.page_url(page)).getvalue().decode() for page in (*PAGES, "overview", "log")
    }
    assert [page for page, text in texts.items() if "AWORKER" in text or work in text] == ["payments-csv"]
    for secret in ("DUMMYWRONGSECRET", *market.credentials.values()):
        assert secret not in "".join(texts.values()) + caplog.text


def test_no_admin_page_calls_a_platform_that_hangs(market, researcher, panel, monkeypatch):
    launched, draft = market.launch(researcher), market.draft(researcher)
    person = market.complete(launched, "A1").participant
    sync(launched)
    bonuses.propose_bonuses(launched, {person: 25}, key="thanks", reason="Thank you.")
    calls = []
    monkeypatch.setattr(market.fake, "answer", lambda request: calls.append(request.path) or "timeout")
    addresses = [study.page_url(slug) for study in (launched, draft) for slug in STUDY_PAGES]
    for model in site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        addresses += [reverse(f"{name}_changelist"), reverse(f"{name}_add")]

    statuses = {address: panel.get(address, follow=True).status_code for address in ["/admin/", *addresses]}
    assert max(statuses.values()) < 500 and calls == []
    assert "Bonuses to confirm" in panel.get(launched.page_url("pay")).text
    assert "A worker is asking" in panel.get(draft.page_url("launch")).text


def test_the_pages_queries_do_not_grow_with_the_participants(prolific, researcher, panel):
    study, counts = prolific.launch(researcher, places=4), []
    panel.get(study.page_url("overview"))
    for workers in (["A1"], ["A2", "A3", "A4"]):
        for worker in workers:
            prolific.complete(study, worker)
        sync(study)
        with CaptureQueriesContext(connection) as queries:
            for page in ("overview", "review", "pay"):
                panel.get(study.page_url(page), {"show": "all"})
        counts.append(len(queries))
    assert counts[1] <= counts[0]
