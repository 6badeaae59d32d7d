"""oTree's production server on loopback, from a virtual environment of its own."""

import os
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg2
from platformdirs import user_cache_path

from benchmarks.hosting.browser import Browser
from benchmarks.hosting.servers import scratch
from tests.support.services import free_port, kill_tree, wait_until

VERSION = "6.0.15"
ENVIRONMENT = user_cache_path("explainee") / f"otree-{VERSION}"


@dataclass
class OTree:
    port: int
    pids: list[int]
    folder: Path
    database_url: str | None

    def stored_ratings(self) -> int:
        url, file = self.database_url, self.folder / "db.sqlite3"
        with closing(psycopg2.connect(url) if url else sqlite3.connect(file, timeout=60)) as database:
            (cursor := database.cursor()).execute("SELECT count(rating) FROM rating_player")
            return cursor.fetchone()[0]


def install() -> None:
    if not (ENVIRONMENT / "bin" / "otree").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], check=True)
        pip = [ENVIRONMENT / "bin" / "python", "-I", "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, f"otree=={VERSION}", "psycopg2-binary"], check=True)


@contextmanager
def otree_on(database: str) -> Iterator[OTree]:
    with scratch(database) as (folder, postgres):
        shutil.copytree(Path(__file__).with_name("otree_project"), folder, dirs_exist_ok=True)
        (folder / "_static").mkdir()
        port, url = free_port(), postgres and postgres.new_database()
        env = {"PATH": f"{ENVIRONMENT / 'bin'}{os.pathsep}{os.defpath}", "OTREE_PRODUCTION": "1"}
        env |= {"DATABASE_URL": url} if url else {}
        with (log := folder / "log.txt").open("w") as out:
            command = [ENVIRONMENT / "bin" / "otree", "prodserver", f"127.0.0.1:{port}"]
            process = subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=out)

        def answers() -> bytes | None:
            assert process.poll() is None, log.read_text()
            with suppress(ConnectionError):
                return Browser(port).open("/api/otree_version")

        try:
            wait_until(answers, what="oTree")
            yield OTree(port, [process.pid, *([postgres.process.pid] if postgres else [])], folder, url)
        finally:
            kill_tree(process)
