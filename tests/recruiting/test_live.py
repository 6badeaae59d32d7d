"""A real server, scheduler and worker on PostgreSQL and Redis, and a real browser."""

import os
import threading
from unittest import mock

import psutil
import pytest
from django.test import override_settings
from django.utils import timezone

from annotation.services import erasure
from recruiting.services import lifecycle, settling
from recruiting.services.payment_export import payment_csv
from recruiting.services.sync_schedule import request_sync
from studies.models import Recruitment
from tests.recruiting.test_entitlements import advice_study
from tests.support import journey
from tests.support.live import attached, running_server
from tests.support.platforms.market import (
    PUBLIC_URL,
    REWARD,
    MTurkMarket,
    ProlificMarket,
    give_bonus,
    let_time_pass,
    states,
)
from tests.support.platforms.mturk import FakeMTurk
from tests.support.platforms.prolific import FakeProlific
from tests.support.services import kill_tree, wait_until


@pytest.fixture(scope="module")
def _installation(tmp_path_factory, postgres):
    with FakeMTurk() as mturk, FakeProlific() as prolific:
        markets = {"mturk": MTurkMarket(mturk), "prolific": ProlificMarket(prolific)}
        settings = markets["mturk"].settings | markets["prolific"].settings
        credentials = markets["mturk"].credentials | markets["prolific"].credentials
        env = settings | credentials | {"MTURK_FRAME_ORIGINS": mturk.origin, "PLATFORM_SYNC_SECONDS": "1"}
        with (
            running_server(tmp_path_factory.mktemp("recruiting"), env, postgres) as server,
            override_settings(**settings, PLATFORM_SYNC_SECONDS=1),
            mock.patch.dict(os.environ, credentials),
        ):
            server.markets = markets
            yield server


@pytest.fixture
def server(_installation, django_db_blocker):
    with django_db_blocker.unblock(), attached(_installation) as server:
        yield server
        Recruitment.objects.update(next_sync_at=None)


@pytest.fixture
def loopback_page(page):
    page.context.route(
        lambda url: not url.startswith(("http://127.0.0.1:", "http://localhost:")), lambda r: r.abort()
    )
    return page


def launch(server, market):
    """Posted from here, under the HTTPS address that MTurk demands. The server's worker does the rest."""
    with override_settings(PUBLIC_URL=PUBLIC_URL), mock.patch("recruiting.services.recruiting.request_sync"):
        study = market.launch(server.researcher, places=1, approval="finished")
    rest(study)
    return study


def rest(study):
    """Spare the worker a synchronisation every second while the test has nothing for it."""
    Recruitment.objects.filter(study=study).update(next_sync_at=None)


def make_due(study):
    """Nobody wakes the worker, so what follows is the scheduler's doing."""
    Recruitment.objects.filter(study=study).update(next_sync_at=timezone.now())


def test_the_mturk_journey_in_a_cross_site_frame_without_cookies(server, whole_browser):
    market = server.markets["mturk"]
    study = launch(server, market)
    hit = study.postings.get().remote_id
    # To a browser, localhost and 127.0.0.1 are different sites.
    market.fake.hosts[PUBLIC_URL] = server.url.replace("127.0.0.1", "localhost")
    with whole_browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        context.new_cdp_session(page).send(
            "Network.setCookieControls",
            {
                "enableThirdPartyCookieRestriction": True,
                "disableThirdPartyCookieMetadata": True,
                "disableThirdPartyCookieHeuristics": True,
            },
        )
        page.goto(f"{market.fake.origin}/worker?hit={hit}")
        frame = page.frame_locator("iframe")
        assert study.title in frame.locator("body").inner_text()
        assert (frame.locator("button").count(), study.participants.count()) == (0, 0)

        page.goto(f"{market.fake.origin}/worker?hit={hit}&assignment={market.fake.accept('AFRAMED', hit)}")
        journey.begin(frame)
        assert (
            frame.locator("body").evaluate(
                "() => (document.cookie = 'a=1; SameSite=None; Secure', document.cookie)"
            )
            == ""
        )
        journey.rate_all(frame)
        frame.locator("form[action$=externalSubmit] button").click()
        frame.get_by_text("HIT submitted").wait_for()
        assert context.cookies() == []

    make_due(study)
    wait_until(lambda: states(study) == [("reward", "paid")])
    assert market.paid("AFRAMED") == [("reward", REWARD)]
    assert study.submissions.get().code == study.participants.get().completion_code


def test_a_researcher_sets_up_launches_reviews_and_pays_on_prolific(server, loopback_page):
    page, market = loopback_page, server.markets["prolific"]
    study = server.make_study(launch=False, items=2, traps=0, places=1, consent="Agreed?")
    server.log_in(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(server.url + study.page_url("recruiting"))
    page.get_by_role("link", name="Prolific", exact=True).click()
    for label, value in {"Description": "Rate words.", "Reward": "3.00", "Countries": "Germany"}.items():
        page.get_by_label(label).fill(value)
    page.get_by_label("Approve without review").select_option("nobody")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Launch").click()
    page.get_by_label("I confirm this spending").check()
    page.get_by_role("button", name="Launch the study").click()
    wait_until(lambda: study.postings.filter(availability="open").exists())
    rest(study)

    submission = market.accept(study, "ABROWSER")
    journey.begin(page, market.entry_url(submission))
    journey.rate_all(page)
    page.locator(".actions a").click()
    page.get_by_text("Back on Prolific").wait_for()
    market.fake.complete(submission, page.url.partition("cc=")[2])
    page.goto(server.url + study.page_url("review"))
    page.get_by_role("button", name="Synchronise").click()
    wait_until(study.submissions.filter(status="submitted").exists)
    rest(study)

    page.wait_for_load_state()
    page.goto(server.url + study.page_url("review"))
    page.get_by_label("Tick all").check()
    page.get_by_role("button", name="Approve and pay").click()
    page.get_by_role("link", name="Pay", exact=True).click()
    page.get_by_label("Amount").press_sequentially("0,75")
    page.get_by_label("Reason").fill("Thank you")
    page.get_by_role("button", name="See the total").click()
    page.get_by_role("button", name="Pay £1.00").click()
    wait_until(lambda: states(study) == [("reward", "paid"), ("bonus", "paid")])
    assert market.paid("ABROWSER") == [("reward", 300), ("bonus", 75)]
    lifecycle.close(study, server.researcher)


def test_whoever_fails_the_check_and_withdraws_is_paid_and_once_erased_stays_erased(server, loopback_page):
    page, market = loopback_page, server.markets["prolific"]
    with mock.patch("recruiting.services.recruiting.request_sync"):
        study = advice_study(server.researcher, market, places=1)
    rest(study)
    submission = market.accept(study, "ASCREENED")
    position = journey.begin(page, market.entry_url(submission))
    while position is not None:
        page.locator("label:has(input[value=always])").click()
        page.locator("#send").click()
        position = journey.trial_position(page, after=position)
    assert "You will be paid \u2066£0.30" in page.locator(".sheet-end").inner_text()
    page.get_by_role("link", name="Withdraw from the study").click()
    page.locator("button[value=withdraw]").click()
    page.get_by_text("You have withdrawn").wait_for()
    page.locator(".actions a").click()
    page.get_by_text("Back on Prolific").wait_for()
    market.fake.complete(submission, page.url.partition("cc=")[2])
    assert market.paid("ASCREENED") == [("reward", 30)]

    erasure.erase(study, "ASCREENED", server.researcher)
    page.goto(market.entry_url(submission))
    page.get_by_text("Your data has been deleted.").wait_for()
    make_due(study)
    wait_until(lambda: states(study) == [("reward", "paid")])
    assert study.participants.count() == 1 and "ASCREENED" not in "".join(payment_csv(study))


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("call", ["approval", "bonus"])
def test_a_worker_killed_during_a_paying_call_on_each_platform(server, call, when):
    worker, markets = f"A{call}{when}".upper(), list(server.markets.values())
    studies = [launch(server, market) for market in markets]
    # Both platforms hold their call open, so that one kill serves both.
    both_calling, killed = threading.Barrier(3), threading.Event()
    for market, study in zip(markets, studies, strict=True):
        market.fake.inject(getattr(market, call), lambda: (both_calling.wait(), killed.wait()), when)
        give_bonus(study, market.complete(study, worker).participant)
    both_calling.wait(120)
    kill_tree(
        next(child for child in psutil.Process(server.process.pid).children() if "short" in child.cmdline())
    )
    killed.set()

    for study in studies:
        assert "sending" in dict(states(study)).values()
        let_time_pass(study, minutes=10)
        request_sync(study)
    on_prolific = studies[1]
    if (call, when) == ("bonus", "before"):
        doubtful = wait_until(on_prolific.payments.filter(state="unknown").first)
        assert markets[1].paid(worker) == [("reward", REWARD)]
        let_time_pass(on_prolific, hours=3)
        settling.settle(on_prolific, {doubtful.pk: doubtful.attempts}, "send", server.researcher)
    for market, study in zip(markets, studies, strict=True):
        wait_until(lambda study=study: study.payments.filter(state="paid").count() == 2)
        assert sorted(market.paid(worker)) == [("bonus", 25), ("reward", REWARD)]
