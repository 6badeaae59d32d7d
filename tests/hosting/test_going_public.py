"""`serve --public`, with a stand-in for Tailscale and a real HTTPS proxy on loopback."""

import os
import re
import signal
import socket
import threading
from datetime import timedelta
from unittest import mock

import httpx
import pytest
from django.contrib.auth.models import User
from django.test import override_settings
from django.urls import URLResolver, get_resolver
from django.utils import timezone
from rest_framework.authtoken.models import Token

import explainee
from annotation.models import Trial
from annotation.services import journey as visits
from annotation.services import tokens
from explainee.client import Study
from explainee.home import RunningServer
from server import tailscale
from studies.models import Uptime
from tests.support import journey
from tests.support.commands import explainee as run
from tests.support.live import attached, running_server
from tests.support.platforms.market import REWARD, ProlificMarket
from tests.support.platforms.prolific import FakeProlific
from tests.support.services import free_port, wait_until
from tests.support.studies import session_of
from tests.support.tunnel import StandIn


@pytest.fixture(scope="module")
def _laptop(tmp_path_factory):
    tunnel, listener = StandIn(tmp_path_factory.mktemp("tailscale"), free_port()), free_port()
    with FakeProlific() as fake:
        market = ProlificMarket(fake)
        env = market.settings | market.credentials | tunnel.environment(os.environ["PATH"])
        # A shorter limit would take a check that is late on a busy machine for an outage.
        env |= {"EXPLAINEE_OUTAGE_SECONDS": "9", "PLATFORM_SYNC_SECONDS": "1"}
        options = ["--public", "--public-port", listener, "--at-once", 2]
        with (
            running_server(tmp_path_factory.mktemp("laptop"), env, options=options) as server,
            override_settings(**market.settings),
        ):
            server.tunnel, server.market, server.listener = tunnel, market, listener
            with httpx.Client(verify=False, trust_env=False) as http:
                wait_until(lambda: _status(http, f"{tunnel.url}/display.css") == 200, what="the tunnel")
            yield server


def _status(http, address):
    try:
        return http.get(address).status_code
    except httpx.TransportError:
        return None


@pytest.fixture
def laptop(_laptop, django_db_blocker):
    with django_db_blocker.unblock(), attached(_laptop) as server:
        yield server


def routes(patterns=None, prefix=""):
    """One address for every route that the whole product has."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        text = prefix + str(each.pattern).lstrip("^").removesuffix("$").removesuffix(r"\Z")
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, text)
        else:
            yield "/" + re.sub(r"\(\?P<app_label>(\w+)[^)]*\)", r"\1", text).replace("(?P<url>.*)", "")


def test_every_route_through_the_public_listener_is_a_participants_or_none(laptop):
    administrator = User.objects.get(is_superuser=True)
    study = laptop.make_study(launch=False, items=2)
    local = RunningServer.model_validate_json((laptop.folder / "server.json").read_text())
    logins = {"Cookie": f"sessionid={session_of(administrator)}", "Authorization": f"Token {local.token}"}
    disguises = [
        {},
        {"Host": f"127.0.0.1:{laptop.port}", "X-Forwarded-For": "127.0.0.1", "X-Real-IP": "127.0.0.1"},
        {"X-Forwarded-Host": "127.0.0.1", "X-Forwarded-Proto": "http", "Forwarded": "for=127.0.0.1"},
        {"X-Original-URL": "/admin/", "X-Rewrite-URL": "/admin/", "X-Forwarded-Prefix": "/admin"},
        {"Authorization": f"Token {Token.objects.create(user=administrator).key}", "SCRIPT_NAME": "/admin"},
    ]
    for_participants = ("/join/", "/participate/", "/pictures/", "/display", "/api/v1/participation/")
    paths = {re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]*>", str(study.pk), each) for each in routes()}
    private = {path for path in paths if not path.startswith(for_participants)}
    private |= {
        study.page_url("overview"),
        "/health/",
        "/static/admin/css/base.css",
        "/static/editor/editor.js",
    }
    private |= {"//admin/", "/join/../admin/", "/static/annotation/../editor/editor.js", "/%61dmin/"}
    assert len(private) > 80

    with httpx.Client(base_url=laptop.url, headers=logins, trust_env=False) as panel:
        assert [panel.get(path).status_code for path in ("/admin/", "/api/v1/studies/")] == [200, 200]
        # As if the tunnel had been pointed at the panel's port.
        assert panel.get("/admin/", headers={"X-Forwarded-For": "203.0.113.7"}).status_code == 403
        assert panel.get("/admin/", headers={"Host": "laptop.example"}).status_code == 400
    base = f"http://127.0.0.1:{laptop.listener}"
    with httpx.Client(headers=logins, trust_env=False) as public:
        answered = {
            (method, path, reply.status_code)
            for path in private
            for headers in disguises
            for method in ("GET", "POST")
            if (reply := public.request(method, base, headers=headers, extensions={"target": path.encode()}))
            and reply.status_code not in (400, 404)
        }
        assert answered == set()
        assert public.get(f"{base}/static/annotation/participant.js").status_code == 200
        assert public.get(base + tokens.page_of(visits.start_preview(study))).status_code == 404
    for port in (laptop.port, laptop.listener):
        with socket.socket() as other:
            # Free on another address of this machine, so it was bound to 127.0.0.1 alone.
            other.bind(("127.0.0.2", port))


def test_a_paid_participant_finishes_across_a_dropped_tunnel(laptop, browser):
    tunnel, market = laptop.tunnel, laptop.market
    owner = User.objects.get(is_superuser=True)
    draft = market.draft(owner, places=3, study={"items": 3, "min_median_seconds": 0}, approval="finished")
    with mock.patch.dict(os.environ, EXPLAINEE_HOME=str(laptop.folder)):
        study = Study(explainee.connect(), draft.pk)
    total = (3 * (REWARD + market.fee) + 1000) / 100

    tunnel.drop()
    with pytest.raises(explainee.InputError, match=rf"cannot reach {tunnel.url}.*Nothing was launched"):
        study.launch(confirm_total=total)
    tunnel.mend()
    study.launch(confirm_total=total)
    wait_until(lambda: draft.postings.exclude(remote_id="").exists() and market.is_on_offer(draft))
    assert market.posting(draft)["submissions_config"]["max_concurrent_submissions"] == 2

    with browser.new_context(ignore_https_errors=True) as context:
        page, work = context.new_page(), market.accept(draft, "worker-1")
        assert market.entry_url(work).startswith(tunnel.url)
        journey.begin(page, market.entry_url(work))
        journey.rate(page, 2)

        tunnel.drop()
        page.locator("#trial").press("5")
        page.locator("#trial").press("Enter")
        page.locator("#offline").wait_for()
        wait_until(lambda: not market.is_on_offer(draft), what="the pause")
        # The running panel sees an outage at once. This process sees only what the worker stores later.
        with httpx.Client(cookies={"sessionid": session_of(owner)}, trust_env=False, timeout=60) as panel:
            assert "Participants cannot reach" in panel.get(laptop.url + draft.page_url("review")).text
        # As if that had lasted for two hours, where half an hour of silence costs a seat.
        ago = timezone.now() - timedelta(hours=2)
        Uptime.objects.update(up_at=ago)
        draft.participants.update(last_seen_at=ago)
        tunnel.mend()

        journey.trial_position(page, after=1)
        journey.rate(page, 7)
        code = page.locator(f"a[href^='{market.fake.origin}']").get_attribute("href").partition("cc=")[2]
        market.fake.complete(work, code)
    wait_until(lambda: market.paid("worker-1") and market.is_on_offer(draft), what="the pay and the offer")
    person = draft.participants.get()
    assert (person.status, person.exclusion_reason, person.interrupted) == ("completed", "", True)
    ratings = Trial.objects.filter(participant=person).order_by("position")
    assert [trial.answer["rating"] for trial in ratings] == [2, 5, 7]
    assert market.paid("worker-1") == [("reward", REWARD)]

    laptop.process.send_signal(signal.SIGINT)
    assert laptop.process.wait(60) == 0
    assert "is paused until you run this again" in laptop.log.read_text()
    assert not market.is_on_offer(draft)
    assert not (laptop.folder / "server.json").exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", tunnel.port))


def test_what_is_missing_for_a_public_address_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.setattr(tailscale, "PROGRAMS", ["tailscale"])
    with pytest.raises(explainee.InputError, match=r"Install it from https://tailscale\.com/download"):
        tailscale.public_url()
    monkeypatch.undo()
    tunnel = StandIn(tmp_path, free_port())
    monkeypatch.setenv("PATH", tunnel.environment(os.environ["PATH"])["PATH"])
    assert tailscale.public_url() == tunnel.url
    (tmp_path / "signed-out").touch()
    with pytest.raises(explainee.InputError, match="not signed in"):
        tailscale.public_url()

    home, port = {"EXPLAINEE_HOME": str(tmp_path / "home")}, free_port()
    plain = run(
        "serve", "--port", port, "--public-port", free_port(), "--public", "http://a.example", env=home
    )
    same = run("serve", "--port", port, "--public-port", port, "--public", tunnel.url, env=home)
    assert ("takes an HTTPS address" in plain.stderr, "must differ" in same.stderr) == (True, True)


def test_the_funnel_closes_while_the_machine_is_offline(tmp_path, monkeypatch):
    tunnel = StandIn(tmp_path, free_port())
    monkeypatch.setenv("PATH", tunnel.environment(os.environ["PATH"])["PATH"])
    monkeypatch.setattr(tailscale, "SECONDS_BETWEEN_LOOKS", 0.1)
    (funnel := threading.Thread(target=tailscale.run_funnel, args=[free_port()], daemon=True)).start()
    with httpx.Client(verify=False, trust_env=False) as http:
        wait_until(lambda: _status(http, tunnel.url) == 502)
        (tmp_path / "offline").touch()
        funnel.join(60)
        assert (funnel.is_alive(), _status(http, tunnel.url)) == (False, None)
