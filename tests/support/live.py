"""A real `explainee serve`, with its real workers."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import environ
from celery import Celery
from django.db import connections
from django.test import override_settings

from studies.services import jobs
from tests.support.services import Redis, free_port, kill_tree, wait_until
from tests.support.studies import new_researcher, new_study, session_of


class Server:
    def __init__(self, folder, env):
        self.folder, self.port = Path(folder), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            "EXPLAINEE_HOME": str(folder),
            "EXPLAINEE_PUBLIC_URL": self.url,
            "OMP_NUM_THREADS": "1",
        } | env
        self.log = self.folder / "log.txt"
        self.researcher = None

    def spawn(self, *arguments):
        with self.log.open("a") as log:
            command = [sys.executable, "-P", "-m", "explainee", *map(str, arguments)]
            return subprocess.Popen(command, env=os.environ | self.env, stdout=log, stderr=log)

    def log_in(self, page, user=None):
        session = session_of(user or self.researcher)
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": self.url}])

    def make_study(self, *args, **kwargs):
        return new_study(self.researcher, *args, **kwargs)

    def wait_for(self, job, seconds=300):
        wait_until(lambda: job.refresh_from_db() or not job.is_pending, seconds, f"the job {job}")
        return job


@contextmanager
def running_server(folder, env=None, postgres=None, options=()):
    """On SQLite with the embedded broker or, given a `Postgres`, on that and a Redis of its own."""
    with ExitStack() as stack:
        env = dict(env or {})
        if postgres:
            env |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": stack.enter_context(Redis()).url}
        server = Server(folder, env)
        server.process = server.spawn("serve", "--port", server.port, *options)
        stack.callback(kill_tree, server.process)
        wait_until(lambda: "Admin panel" in server.log.read_text() or server.process.poll() is not None)
        assert server.process.poll() is None, server.log.read_text()
        yield server


@contextmanager
def attached(server):
    """Point this process's ORM and broker at the server's. Needs the database unblocked."""
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": server.folder / "explainee.sqlite3"}
    database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 60}
    if url := server.env.get("DATABASE_URL"):
        database = environ.Env.db_url_config(url)
    broker = server.env.get("REDIS_URL") or f"sqla+sqlite:///{server.folder}/broker.sqlite3?timeout=30"
    with (
        pointed_at(database),
        Celery(broker=broker, set_as_current=False) as app,
        mock.patch.object(jobs, "current_app", app),
        override_settings(PUBLIC_URL=server.url, INTERNAL_URL=server.url),
    ):
        server.researcher = new_researcher()
        yield server


@contextmanager
def pointed_at(database):
    before = connections.settings["default"], connections["default"]
    connections.settings["default"] = connections.configure_settings({"default": database})["default"]
    connections["default"] = connections.create_connection("default")
    try:
        yield
    finally:
        connections["default"].close()
        connections.settings["default"], connections["default"] = before
