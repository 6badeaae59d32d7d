"""The web server, the workers and the scheduler. The same ones run on a laptop and in containers."""

import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from explainee.errors import InputError

THREADS_A_WEB_PROCESS = 8
START_SECONDS, STOP_SECONDS = 120, 5


def run_web(address: str, processes: int) -> None:
    from django.core.wsgi import get_wsgi_application
    from django.db import connections
    from django.urls import get_resolver
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": address,
        "workers": processes,
        "worker_class": "gthread",
        "threads": THREADS_A_WEB_PROCESS,
        "worker_connections": 2000,
        "keepalive": 75,
        "timeout": 120,
        "graceful_timeout": STOP_SECONDS - 1,
        "loglevel": "warning",
        "control_socket_disable": True,
    }
    # Loaded before the processes fork, so that they share the memory and are ready at once.
    application = get_wsgi_application()
    get_resolver().url_patterns  # noqa: B018
    connections.close_all()

    class Server(BaseApplication):
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            return application

    Server().run()


def run_worker(queue: str, concurrency: int, *, with_beat: bool) -> None:
    from server.celery import app

    # Long jobs get processes, which can die alone and give their memory back. Short ones mostly wait.
    pool = ["--pool=prefork", "--max-memory-per-child=1000000"] if queue == "long" else ["--pool=threads"]
    options = [f"--queues={queue}", f"--hostname={queue}@%h", f"--concurrency={concurrency}", *pool]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    with TemporaryDirectory() as folder:
        beat = ["--beat", f"--schedule={folder}/schedule"] if with_beat else []
        app.start(["--quiet", "worker", "--loglevel=WARNING", *options, *alone, *beat])


def run_beat() -> None:
    from server.celery import app

    # Every periodic task is safe to repeat, so the schedule need not outlast the process.
    with TemporaryDirectory() as folder:
        app.start(["--quiet", "beat", "--loglevel=WARNING", f"--schedule={folder}/schedule"])


def free_port(wanted: int = 0) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", wanted))
        except OSError as error:
            raise InputError(
                f"Port {wanted} cannot be used ({error.strerror}). Choose another with --port."
            ) from error
        return probe.getsockname()[1]


class Supervisor:
    """Runs `explainee` commands as child processes."""

    def __init__(self, commands: Sequence[Sequence[str]]) -> None:
        self.children = {tuple(command): self._start(command) for command in commands}

    @staticmethod
    def _start(command: Sequence[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen([sys.executable, "-P", "-m", "explainee", *command], stdin=subprocess.DEVNULL)

    def wait_until_ready(self, port: int) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and all(child.poll() is None for child in self.children.values()):
            with suppress(httpx.TransportError):
                if httpx.get(f"http://127.0.0.1:{port}/health/", trust_env=False, verify=False).is_success:
                    return
            time.sleep(0.2)
        raise InputError("The server did not start. The messages above say why.")

    def keep_running(self) -> None:
        """Start again whichever child dies, until interrupted."""
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(2)
                for command, child in self.children.items():
                    if child.poll() is not None:
                        self.children[command] = self._start(command)

    def stop(self) -> None:
        # Celery takes SIGQUIT to mean that it need not finish its job, which is run again at the next start.
        for command, child in self.children.items():
            child.send_signal(signal.SIGQUIT if command[0] == "worker" else signal.SIGTERM)
        deadline = time.monotonic() + STOP_SECONDS
        for child in self.children.values():
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()


@contextmanager
def local_server(port: int, *, with_workers: bool = True) -> Iterator[Supervisor]:
    """The web server on loopback and its workers, for the length of the block."""
    from django.conf import settings

    commands = [["web", "--bind", f"127.0.0.1:{port}"]]
    if with_workers:
        commands += [["worker", "short", "--beat"], ["worker", "long"]]
        if not settings.REDIS_URL:
            _renew_embedded_broker()
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    supervisor = Supervisor(commands)
    try:
        supervisor.wait_until_ready(port)
        yield supervisor
    finally:
        supervisor.stop()


def _renew_embedded_broker() -> None:
    """Its table never shrinks, and two workers that both create it collide. Queued jobs are sent again."""
    from server.celery import app
    from studies.models import Job
    from studies.services import jobs

    with app.connection_for_write() as broker:
        for queue in ("short", "long"):
            broker.default_channel.queue_declare(queue)
            broker.default_channel.queue_purge(queue)
    jobs.requeue(Job.objects.filter(state=Job.State.QUEUED))
