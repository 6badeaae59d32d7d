"""`explainee serve` as a program that runs for weeks and is then stopped."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from studies.models import Job
from studies.services import jobs
from tests.support.commands import explainee
from tests.support.live import Server, attached
from tests.support.services import free_port, wait_until


@contextmanager
def served_from_a_terminal(server):
    """In a process group of its own, as a shell starts it."""
    (scratch := server.folder / "tmp").mkdir(exist_ok=True)
    with server.log.open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "explainee", "serve", "--port", str(server.port)],
            env=os.environ | server.env | {"TMPDIR": str(scratch)},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        wait_until(lambda: "Stop with Ctrl-C." in server.log.read_text() or process.poll() is not None)
        yield process
    finally:
        process.kill()
        process.wait()


def family_of(process):
    return psutil.Process(process.pid).children(recursive=True)


def alive(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return list(filter(lives, processes))


def run_probes(server, count=1):
    probes = [jobs.start(f"probe-{queue}", "Probe") for queue in ("short", "long") * count]
    assert {server.wait_for(probe).state for probe in probes} == {Job.State.FINISHED}


def start_long_job(server):
    study = server.make_study(places=5000, simulated=True)
    job = jobs.start("rehearsal", "Rehearsal", study=study, arguments={"dropout": 0})
    wait_until(lambda: study.participants.exists())
    return job


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return Server(tmp_path_factory.mktemp("serve"), {})


def test_ctrl_c_ends_everything_quietly_and_the_next_start_resumes_the_job(server, outside_database):
    with served_from_a_terminal(server) as process, attached(server):
        run_probes(server)
        job, family = start_long_job(server), family_of(process)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 0
        wait_until(lambda: not alive(family), 10)
    assert server.log.read_text().endswith("Stop with Ctrl-C.\n")
    assert "Warning" not in server.log.read_text()
    assert not list((server.folder / "tmp").iterdir())

    with served_from_a_terminal(server) as process, attached(server):
        # Sooner than the minute after which a silent job is given to another worker.
        resumed = Job.objects.filter(pk=job.pk, run=2, interruptions=0)
        wait_until(resumed.exists)
        jobs.cancel(job)
        run_probes(server)
        family = family_of(process)
        process.terminate()
        assert process.wait(60) == 0
        wait_until(lambda: not alive(family), 10)
    assert server.log.read_text().endswith("Stop with Ctrl-C.\n")


def test_a_dead_worker_is_replaced_and_nothing_outlives_a_killed_server(server, outside_database):
    with served_from_a_terminal(server) as process, attached(server):
        run_probes(server)
        before = family_of(process)
        workers = [child for child in psutil.Process(process.pid).children() if "worker" in child.cmdline()]
        assert len(workers) == 2
        for worker in workers:
            worker.kill()
        run_probes(server)
        family = before + family_of(process)
        process.kill()
        wait_until(lambda: not alive(family), 30)


def test_the_embedded_broker_keeps_no_delivered_message(live):
    def in_broker(query):
        with closing(sqlite3.connect(live.folder / "broker.sqlite3", timeout=30)) as broker:
            return broker.execute(query).fetchone()[0]

    run_probes(live, count=3)
    assert in_broker("SELECT seq FROM sqlite_sequence WHERE name = 'kombu_message'") >= 6
    wait_until(lambda: in_broker("SELECT count(*) FROM kombu_message") == 0, 30)


def test_a_second_server_on_one_home_is_refused(live):
    result = explainee("serve", "--port", free_port(), env=live.env, timeout=60)
    assert result.returncode == 2 and "already" in result.stderr
