"""The workers and the scheduler. The same ones run on a laptop and in containers."""

from pathlib import Path
from typing import Any

from server import broker

SECONDS_BETWEEN_SIGNS_OF_LIFE = 10


def run_worker(queue: str, concurrency: int, *, with_beat: bool, alive_file: Path | None) -> None:
    from server.celery import app

    broker.prepare()
    if alive_file:
        app.steps["consumer"].add(_touching_while_connected(alive_file))
    # Long jobs get processes, which can die alone and give their memory back. Short ones mostly wait.
    pool = ["--pool=prefork", "--max-memory-per-child=1000000"] if queue == "long" else ["--pool=threads"]
    options = [f"--queues={queue}", f"--hostname={queue}@%h", f"--concurrency={concurrency}", *pool]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    if with_beat:
        options.append("--beat")
    app.start(["--quiet", "worker", "--loglevel=WARNING", *options, *alone])


def run_beat(alive_file: Path | None) -> None:
    from celery.signals import after_task_publish

    from server.celery import app

    if alive_file:
        after_task_publish.connect(lambda **_: alive_file.touch(), weak=False)
    app.start(["--quiet", "beat", "--loglevel=WARNING"])


def _touching_while_connected(path: Path) -> type:
    from celery.bootsteps import StartStopStep

    class SignOfLife(StartStopStep):
        """Celery stops a consumer's steps when it loses the broker, and starts them when it is back."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer = None

        def start(self, consumer: Any) -> None:
            path.touch()
            self.timer = consumer.timer.call_repeatedly(SECONDS_BETWEEN_SIGNS_OF_LIFE, path.touch)

        def stop(self, consumer: Any) -> None:
            if self.timer:
                self.timer.cancel()

    return SignOfLife
