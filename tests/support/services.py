"""A real PostgreSQL and a real Redis on loopback, which a test can also kill and start again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import psutil


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


def kill_tree(process):
    """As a power cut would: no process gets to tidy up."""
    with suppress(psutil.NoSuchProcess):
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
        psutil.wait_procs(family, timeout=3)


class Service:
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="explainee-service-")), free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def kill(self):
        kill_tree(self.process)


class Postgres(Service):
    stop_signal = signal.SIGQUIT
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None

    def __init__(self, durable=False):
        self.durable = durable

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["--username=explainee", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(
            ["initdb", *options, "data"], user=self.user, cwd=self.folder, check=True, capture_output=True
        )

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", *([] if self.durable else ["-F"])]
        (self.folder / "data" / "postmaster.pid").unlink(missing_ok=True)
        self.process = subprocess.Popen(
            ["postgres", "-D", "data", *options], user=self.user, cwd=self.folder, stderr=subprocess.DEVNULL
        )
        ready = [
            "pg_isready",
            "-q",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-U",
            "explainee",
            "-d",
            "postgres",
        ]
        wait_until(lambda: subprocess.run(ready).returncode == 0, what="PostgreSQL")

    def url(self, database="postgres"):
        return f"postgres://explainee@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg2

        name = f"explainee_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(self.url())) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Service):
    options = ()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", *self.options]
        self.process = subprocess.Popen(
            ["redis-server", *options], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        ping = ["redis-cli", "-h", "127.0.0.1", "-p", str(self.port), "ping"]
        wait_until(lambda: b"PONG" in subprocess.run(ping, capture_output=True).stdout, what="Redis")

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"
