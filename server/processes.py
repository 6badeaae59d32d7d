"""Runs the web server and the workers together on one machine, and ends them together."""

import fcntl
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

import httpx
from django.conf import settings

from explainee.errors import InputError
from explainee.home import RunningServer, announcing, home
from server import broker

START_SECONDS, STOP_SECONDS = 120, 5
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

Command = tuple[str, ...]
LONG_WORKER = ("worker", "long")


def free_port(wanted: int = 0, option: str = "--port") -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", wanted))
        except OSError as error:
            raise InputError(
                f"Port {wanted} cannot be used ({error.strerror}). Choose another with {option}."
            ) from error
        return probe.getsockname()[1]


class Supervisor:
    """Runs `explainee` commands, each in a process group of its own, so that Ctrl-C reaches only us."""

    def __init__(self, scratch: str) -> None:
        self.children: dict[Command, subprocess.Popen[bytes]] = {}
        self.token = secrets.token_hex(20)
        # One folder for their temporary files, which a killed child cannot remove itself.
        self._environment = os.environ | {"TMPDIR": scratch, "EXPLAINEE_LOCAL_TOKEN": self.token}
        self._environment.setdefault("PYTHONWARNINGS", "ignore:You're running the worker with superuser")

    def start(self, command: Command) -> None:
        self.children[command] = subprocess.Popen(
            [sys.executable, "-P", "-m", "explainee", *command, "--supervised"],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def wait_until_ready(self, port: int) -> None:
        deadline = time.monotonic() + START_SECONDS
        with httpx.Client(trust_env=False, verify=False) as http:
            while time.monotonic() < deadline and all(c.poll() is None for c in self.children.values()):
                with suppress(httpx.TransportError):
                    if http.get(f"http://127.0.0.1:{port}/health/").is_success:
                        return
                time.sleep(0.1)
        raise InputError("The server did not start. The messages above say why.")

    def keep_running(self) -> None:
        """Start again whichever child dies, until interrupted."""
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(2)
                for command, child in self.children.items():
                    if child.poll() is not None:
                        _kill_group(child)
                        self.start(command)

    def stop(self) -> None:
        """Requests and payments get a moment to end. A fit does not: it is run again at the next start."""
        for command, child in self.children.items():
            if command == LONG_WORKER:
                _kill_group(child)
            child.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for child in self.children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            _kill_group(child)


def _kill_group(child: subprocess.Popen[bytes]) -> None:
    # macOS denies permission where the group holds only processes that have ended.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.communicate()


def end_with_supervisor() -> None:
    """For a child: its input closes when the supervisor ends, even by kill -9."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local_server(port: int, *, with_workers: bool = True) -> Iterator[Supervisor]:
    """The web server on loopback and its workers, for the length of the block."""
    commands: list[Command] = [("web", "--bind", f"127.0.0.1:{port}")]
    if with_workers:
        commands += [("worker", "short", "--beat"), LONG_WORKER]
    # Under nohup a hang-up stays ignored.
    endings = [ending for ending in ENDINGS if signal.getsignal(ending) != signal.SIG_IGN]
    with ExitStack() as stack:
        if with_workers:
            stack.enter_context(_home_to_ourselves())
            broker.renew()
        stack.enter_context(_handling(endings, signal.default_int_handler))
        supervisor = Supervisor(stack.enter_context(TemporaryDirectory(prefix="explainee-")))
        try:
            for command in commands:
                supervisor.start(command)
            supervisor.wait_until_ready(port)
            if with_workers:
                stack.enter_context(announcing(RunningServer(url=settings.PANEL_URL, token=supervisor.token)))
            yield supervisor
        finally:
            with _handling(endings, signal.SIG_IGN):
                supervisor.stop()


@contextmanager
def _home_to_ourselves() -> Iterator[None]:
    """A second server would take the first one's running job for an interrupted one."""
    # The system releases the lock when this process ends, however it does.
    with (home() / "server.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Explainee is running on {home()} already. Stop it, or choose another EXPLAINEE_HOME."
            ) from None
        yield


@contextmanager
def _handling(signals: Sequence[signal.Signals], handler: "signal._HANDLER") -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in signals}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
