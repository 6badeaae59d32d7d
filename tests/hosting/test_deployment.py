"""The hosted installation: the compose file's processes on a real PostgreSQL and Redis, and their deaths."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import httpx
import pytest
from django.db import connection
from django.db.models import Count
from rest_framework.authtoken.models import Token

from annotation.models import Trial
from annotation.services.rehearsal import rehearse
from annotation.services.simulation import fill_with_simulated
from studies.models import Job
from studies.services import jobs, seats
from tests.hosting.contents import downloads
from tests.hosting.deployment import DOMAIN, INHERITED, ROOT, Deployment
from tests.support import needs
from tests.support.commands import explainee
from tests.support.live import Server, attached
from tests.support.services import Postgres, Redis, wait_until

pytestmark = needs.postgres
LASTING = ["web", "web-2", "worker-short", "worker-long", "beat"]


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    with Postgres(durable=True) as postgres, Redis() as redis:
        deployment = Deployment(tmp_path_factory.mktemp("deployment"), postgres.new_database(), redis.url)
        deployment.postgres, deployment.redis = postgres, redis
        try:
            assert deployment.start("migrate").wait() == 0, deployment.log("migrate")
            for name in LASTING:
                deployment.start(name)
            for name in LASTING:
                deployment.wait_until_healthy(name)
            yield deployment
        finally:
            for name in list(deployment.processes):
                deployment.kill(name)


@pytest.fixture
def hosted(deployment, outside_database, settings):
    environment = deployment.environment("web")
    settings.SECRET_KEY = environment["EXPLAINEE_SECRET_KEY"]
    with attached(Server(deployment.folder, environment)) as server:
        yield server


def start_rehearsal(study):
    return jobs.start("rehearsal", "Rehearsal", study=study, arguments={"dropout": 0.2})


def start_fit(web, study, **options):
    token, _ = Token.objects.get_or_create(user=study.owner)
    web.headers["Authorization"] = f"Token {token.key}"
    return Job.objects.get(pk=web.post(f"/api/v1/studies/{study.pk}/fits/", json=options).json()["id"])


class Crowd:
    """A rehearsal in this process, which remembers every acknowledged answer."""

    def __init__(self, study):
        self.study, self.pause = study, 0.5

    @contextmanager
    def rehearsing(self, address):
        send = httpx.Client.send

        def paced(*arguments, **options):
            time.sleep(self.pause)
            return send(*arguments, **options)

        with mock.patch.object(httpx.Client, "send", paced), ThreadPoolExecutor(1) as pool:
            self.rehearsal = pool.submit(rehearse, self.study, address, 0.2)
            try:
                yield
            finally:
                self.study.places, self.pause = 12, 0
            self.outcome = self.rehearsal.result()

    @contextmanager
    def at_full_speed(self):
        """So that answers are in flight during the block."""
        self.pause, before = 0, answered(self.study).count()
        wait_until(lambda: self.rehearsal.done() or answered(self.study).count() > before + 20)
        assert not self.rehearsal.done(), self.rehearsal.result()
        yield
        self.pause = 0.5


def answered(study):
    return Trial.objects.filter(participant__study=study, answered_at__isnull=False)


def test_djangos_deployment_check_is_clean(deployment):
    check = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    result = subprocess.run(
        check, env=INHERITED | deployment.environment("web"), capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "no issues (0 silenced)" in result.stdout


def test_plain_http_and_other_host_names_are_not_served(deployment):
    with deployment.client("web") as web:
        plain = web.get("/admin/login/", headers={"X-Forwarded-Proto": "http"})
        assert (plain.status_code, plain.headers["Location"]) == (301, f"https://{DOMAIN}/admin/login/")
        assert web.get("/admin/login/", headers={"Host": "other.example.org"}).status_code == 400
        answers = "/api/v1/participation/unknown/answers/"
        assert web.get(answers).status_code == 404
        assert web.get(answers, headers={"Host": "other.example.org"}).status_code == 400
        login = web.get("/admin/login/")
    assert "max-age=31536000" in login.headers["Strict-Transport-Security"]
    assert "Secure" in login.headers["Set-Cookie"]


def test_a_second_web_server_cannot_share_the_port(deployment):
    address = f"127.0.0.1:{deployment.ports['web']}"
    result = explainee("web", "--bind", address, env=deployment.environment("web"), timeout=60)
    assert result.returncode == 2
    assert f"Cannot listen on {address}" in result.stderr


def test_a_participant_can_meet_another_web_server_at_every_step(deployment, hosted):
    study = hosted.make_study(traps=0, min_median_seconds=0)
    with deployment.client("web") as one, deployment.client("web-2") as other:
        page = one.get(f"/join/{study.key}/").headers["Location"]
        other.post(page, data={"step": "agree", "version": 1})
        one.post(page, data={"step": "start"})
        for position in range(6):
            answer = {"position": position, "answer": {"rating": position + 1}, "time_ms": 3000}
            (other, one)[position % 2].post(
                f"/api/v1/participation/{page.split('/')[2]}/answers/", json=answer
            )
        participant = study.participants.get()
        assert participant.completion_code in other.get(page).text
    ratings = participant.trials.order_by("position").values_list("answer__rating", flat=True)
    assert list(ratings) == [1, 2, 3, 4, 5, 6]


@needs.mgcv
def test_a_fit_in_r_reaches_every_web_server_and_leaves_nothing_local(deployment, hosted):
    study = hosted.make_study(items=20, simulated=True)
    fill_with_simulated(study)
    with deployment.client("web") as one, deployment.client("web-2") as other:
        fit = hosted.wait_for(start_fit(one, study, engine="mgcv"))
        assert (fit.error, fit.result["engine"]) == ("", "mgcv")
        terms = other.get(f"/api/v1/jobs/{fit.pk}/files/terms.csv", headers=one.headers)
    assert terms.content == fit.read("terms.csv")
    assert terms.text.startswith("term,")
    assert not list(deployment.folder.glob("*/home/*"))


def test_a_short_job_does_not_wait_behind_long_ones(hosted):
    long = [start_rehearsal(hosted.make_study(places=5000, simulated=True)) for _ in range(3)]
    states = Job.objects.filter(pk__in=[job.pk for job in long]).values_list("state", flat=True)
    try:
        wait_until(lambda: sorted(states.all()) == ["queued", "running", "running"])
        assert hosted.wait_for(jobs.start("probe-short", "Probe")).state == Job.State.FINISHED
        assert sorted(states.all()) == ["queued", "running", "running"]
    finally:
        for job in long:
            jobs.cancel(job)


def test_killing_each_part_in_turn_loses_and_repeats_nothing(deployment, hosted, tmp_path):
    ours, workers = (hosted.make_study(items=12, places=n, simulated=True) for n in (5000, 24))
    fill_with_simulated(finished := hosted.make_study(items=12, simulated=True))
    crowd = Crowd(ours)
    with crowd.rehearsing(deployment.address("web")), deployment.client("web-2") as other_web:
        with crowd.at_full_speed():
            deployment.kill("web")
        deployment.start("web")

        with crowd.at_full_speed():
            started = [rerun := start_rehearsal(workers)]
            wait_until(answered(workers).exists)
            deployment.kill("worker-long")
            deployment.kill("worker-short")
        started.append(jobs.start("probe-short", "Sent to no worker"))
        for name in ("worker-long", "worker-short"):
            deployment.start(name)
        wait_until(Job.objects.filter(pk=rerun.pk, run=2).exists)

        with crowd.at_full_speed():
            deployment.redis.kill()
        with crowd.at_full_speed():
            started.append(start_fit(other_web, finished, engine="builtin"))
        deployment.redis.start()
        wait_until(Job.objects.filter(pk=started[-1].pk, run=1).exists)

        with crowd.at_full_speed():
            deployment.postgres.kill()
        assert other_web.get("/health/").status_code == 503
        deployment.postgres.start()
        connection.close()
        started += [jobs.start(f"probe-{queue}", "Sent after the outages") for queue in ("short", "long")]

    outcome = crowd.outcome
    assert outcome.ratings_sent == outcome.ratings_stored >= 12 * 12
    assert outcome.ratings_altered == 0
    assert [(hosted.wait_for(job).state, job.error) for job in started] == [(Job.State.FINISHED, "")] * 5
    assert (rerun.result["ratings_altered"], workers.participants.usable().count()) == (0, 24)
    for study in (ours, workers):
        ratings = Trial.objects.filter(participant__study=study, display_index__isnull=False)
        assert set(ratings.values("participant", "item").annotate(n=Count("pk")).values_list("n")) == {(1,)}
        assert study.participants.count() == study.participants.values("platform_id").distinct().count()
    for name in LASTING:
        deployment.wait_until_healthy(name)

    # What survived is backed up beside the running servers, and restored to a new PostgreSQL database.
    environment, file = deployment.environment("web"), tmp_path / "backup.zip"
    # Or the scheduler could mark a dropout as abandoned between this snapshot and the backup.
    seats.release_all_idle()
    before = downloads(ours.pk)
    assert explainee("backup", file, env=environment).returncode == 0
    environment["DATABASE_URL"] = deployment.postgres.new_database()
    assert explainee("restore", file, env=environment).returncode == 0
    with attached(Server(tmp_path, environment)):
        assert downloads(ours.pk) == before
    assert before["ratings.csv"].count("\r\n") == 1 + outcome.ratings_stored
