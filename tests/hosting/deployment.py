"""The compose file's services, started without containers."""

import os
import re
import secrets
import subprocess
import sys
from pathlib import Path

import httpx
import yaml

from tests.support.services import free_port, kill_tree, wait_until

ROOT = Path(__file__).resolve().parents[2]
COMPOSE_TEXT = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(COMPOSE_TEXT)["services"]
DOMAIN = "studies.example.org"
FROM_THE_PROXY = {"Host": DOMAIN, "X-Forwarded-Proto": "https"}
# A container would not have the test run's settings for Django.
INHERITED = {name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")}


class Deployment:
    """Each process has its service's command and settings, and an empty folder of its own.

    Only addresses differ: host names become loopback ports, and /tmp becomes the process's folder.
    """

    def __init__(self, folder, database_url, redis_url):
        self.folder, self.ports, self.processes = folder, {"web": free_port(), "web-2": free_port()}, {}
        given = {
            "EXPLAINEE_DOMAIN": DOMAIN,
            "EXPLAINEE_SECRET_KEY": secrets.token_hex(32),
            "POSTGRES_PASSWORD": "unused",
        }
        self.local = {
            "postgres://explainee:unused@postgres:5432/explainee": database_url,
            "redis://redis:6379/0": redis_url,
            "http://web:8000": self.address("web"),
        }
        self.filled = lambda text: re.sub(r"\$\{(\w+)[^}]*\}", lambda match: given[match[1]], text)

    def address(self, name):
        return f"http://127.0.0.1:{self.ports[name]}"

    def environment(self, name):
        settings = {key: self.filled(value) for key, value in self._service(name)["environment"].items()}
        (self.folder / name).mkdir(exist_ok=True)
        own = {"EXPLAINEE_HOME": str(self.folder / name / "home"), "OMP_NUM_THREADS": "1"}
        # So that the test need not wait a minute for a dead worker to be noticed.
        own["EXPLAINEE_JOB_SILENCE_SECONDS"] = "8"
        return {key: self.local.get(value, value) for key, value in settings.items()} | own

    def start(self, name):
        command = [sys.executable, "-P", "-m", "explainee", *self._here(name, self._service(name)["command"])]
        environment = INHERITED | self.environment(name)
        with (self.folder / name / "log.txt").open("a") as log:
            self.processes[name] = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        return self.processes[name]

    def kill(self, name):
        kill_tree(self.processes.pop(name))

    def is_healthy(self, name):
        form, *command = self._here(name, self._service(name)["healthcheck"]["test"])
        command = ["sh", "-c", *command] if form == "CMD-SHELL" else [sys.executable, *command[1:]]
        return subprocess.run(command, capture_output=True, env={"PATH": os.environ["PATH"]}).returncode == 0

    def wait_until_healthy(self, name):
        wait_until(lambda: self.processes[name].poll() is not None or self.is_healthy(name), what=name)
        assert self.processes[name].poll() is None, self.log(name)

    def log(self, name):
        return (self.folder / name / "log.txt").read_text()

    def client(self, name):
        return httpx.Client(base_url=self.address(name), headers=FROM_THE_PROXY, trust_env=False, timeout=60)

    def _service(self, name):
        return SERVICES[name.removesuffix("-2")]

    def _here(self, name, words):
        address = f"127.0.0.1:{self.ports.get(name)}"
        return [
            re.sub(r"[\d.]+:8000", address, word).replace("/tmp/", f"{self.folder / name}/") for word in words
        ]
