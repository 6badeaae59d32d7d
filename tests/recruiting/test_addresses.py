"""A study is offered only at an address that the platform's participants can reach."""

import pytest

from explainee.errors import InputError
from recruiting.services import addresses, lifecycle, recruiting
from studies.models import Recruitment, Study
from tests.support.forms import Tab
from tests.support.platforms.market import PUBLIC_URL, sync

# All addresses here are only read as text. Nothing connects to them.
NOT_PUBLIC = """127.0.0.1:8000 127.8.8.8 127.1 2130706433 0.0.0.0 [::1] [::ffff:127.0.0.1] LOCALHOST
localhost. app.localhost 10.0.0.5 172.16.3.4 192.168.1.20 100.64.0.1 169.254.10.10 224.0.0.1 [fe80::1]
[fd00::1] [::ffff:192.168.1.20] laptop laptop.local lab.internal box.home.arpa nas.lan"""
PUBLIC = "studies.example.org studies.example.org.:8443 local.example.org 172.32.0.1 [2a00::1]"
LOOPBACK, MOVED = "http://127.0.0.1:8000", "https://moved.example"


def test_an_address_is_judged_by_its_text():
    hosts = [*NOT_PUBLIC.split(), *PUBLIC.split()]
    assert [host for host in hosts if addresses.is_public(f"https://{host}")] == PUBLIC.split()


@pytest.mark.parametrize(
    ("route", "is_refused"),
    [("prolific", True), ("mturk", True), ("sona", True), ("prolific_link", True), ("link", False)],
)
def test_a_plain_server_cannot_launch_on_a_real_platform(make_study, settings, route, is_refused):
    settings.PUBLIC_URL = LOOPBACK
    settings.PROLIFIC_ENDPOINT = settings.MTURK_ENDPOINT = "https://platform.example/"
    study = make_study(launch=False, items=2)
    Recruitment.objects.create(study=study, route=route, completion_url="https://platform.example/?cc=1")
    problems = recruiting.problems(study, None)
    assert [f"{LOOPBACK} is not a public address" in each for each in problems] == [True] * is_refused


def test_a_platform_on_loopback_reaches_loopback_but_no_private_network(
    prolific, researcher, settings, panel
):
    settings.PUBLIC_URL = "http://192.168.1.20:8000"
    study = prolific.draft(researcher)
    with pytest.raises(InputError, match="cannot reach this study"):
        prolific.confirm(study)
    assert "cannot reach this study" in panel.get(study.page_url("recruiting")).text
    assert (Study.objects.get().is_draft, prolific.fake.calls.total()) == (True, 0)

    settings.PUBLIC_URL = LOOPBACK
    assert (sync(prolific.confirm(study)), prolific.is_on_offer(study)) == ([], True)


def test_a_changed_address_pauses_the_offer_but_not_the_pay(market, researcher, settings, panel):
    study = market.launch(researcher)
    market.complete(study, "A1")
    settings.PUBLIC_URL = MOVED
    assert f"is now {MOVED}, but" in panel.get(study.page_url("overview")).text
    (problem,) = sync(study)
    assert f"sends people to {PUBLIC_URL}. So the offer is paused" in problem
    assert (market.is_on_offer(study), len(market.paid("A1"))) == (False, 1)
    lifecycle.pause(study, researcher)
    lifecycle.resume(study, researcher)
    assert (sync(study), market.is_on_offer(study)) == ([problem], False)

    settings.PUBLIC_URL = PUBLIC_URL
    assert (sync(study), market.is_on_offer(study)) == ([], True)


def test_the_address_of_an_earlier_releases_study_is_read_from_prolific(prolific, researcher, settings):
    study = prolific.launch(researcher)
    Recruitment.objects.update(public_url="")
    settings.PUBLIC_URL = MOVED
    assert f"sends people to {PUBLIC_URL}" in sync(study)[0] and not prolific.is_on_offer(study)


def test_a_site_that_was_given_the_link_by_hand_must_be_given_the_new_one(
    make_study, researcher, settings, panel
):
    settings.PUBLIC_URL = PUBLIC_URL
    study = make_study(launch=False, items=2)
    Recruitment.objects.create(
        study=study, route="sona", completion_url="https://s.example/?survey_code={id}"
    )
    lifecycle.launch(study, researcher)
    settings.PUBLIC_URL = MOVED
    assert "Give SONA the new link" in panel.get(study.page_url("overview")).text
    Tab(panel, study.page_url("recruiting")).send()
    assert "Give SONA the new link" not in panel.get(study.page_url("overview")).text
